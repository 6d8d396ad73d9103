"""Whether two results of one call differ by more than the rounding of that one call."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from mscompat.judge.arrays import Band, Gap, Tolerance, measure, spread_of
from mscompat.probe.capture.steering import RESOLUTION
from mscompat.protocol.calls import StoredArray
from mscompat.protocol.sketch import Array, numbers_of

_LONG = 1 << 14  # elements. A longer array is first judged by its widest gap alone, which is far quicker
# No rounding moves a result by this share of its size, unless it cancels; then the inputs' size tells.
_PLAIN_SHARE, _PLAIN_SHARE_OF_INPUTS = 1e-2, 1e-4
_ROUNDINGS = 30  # units in the last place, which are more than those shares in half precision
_WILD = 1e15  # its square is near the end of a float32


@dataclass(frozen=True)
class ArrayGap:
    before: StoredArray
    after: StoredArray
    misfit: str = ""  # how they differ, if their elements cannot be subtracted
    gap: Gap | None = None
    start: StoredArray | None = None  # of a weight whose move differs: what it was before

    @property
    def share(self) -> float:
        """The widest gap, as a share of the largest element."""
        return self.gap.size / self.gap.scale if self.gap and self.gap.scale else math.inf


@dataclass
class ArrayJudge:
    tolerance: Tolerance
    _gaps: dict[tuple[object, ...], ArrayGap | None] = field(default_factory=dict)

    def apart(
        self, before: StoredArray | None, after: StoredArray | None, start: StoredArray | None = None
    ) -> ArrayGap | None:
        """With `start`, they are weights after an update, and their moves from it are compared."""
        if not (before and after) or before.content == after.content:
            return None
        key = before.content, after.content, start and start.content
        if key not in self._gaps:
            self._gaps[key] = self._apart(before, after, start)
        return self._gaps[key]

    def is_plain(self, found: ArrayGap, inputs: Iterable[StoredArray | None]) -> bool:
        """Whether it is too large for rounding, so that no nudged run is needed."""
        if not found.gap or not math.isfinite(found.gap.size):
            return True
        if "float" not in found.after.dtype:  # as when a rank or a class falls the other way
            return not any(each and "float" in each.dtype for each in inputs) or found.gap.beyond > 1
        rounding = _ROUNDINGS * RESOLUTION.get(found.after.dtype, 0)
        if found.share <= max(_PLAIN_SHARE, rounding):
            return False
        largest = max((largest_in(each) for each in inputs if each and "float" in each.dtype), default=0)
        return found.gap.size > max(_PLAIN_SHARE_OF_INPUTS, rounding) * largest

    def beyond_nudge(self, found: ArrayGap, side: int, nudged: StoredArray) -> Gap | None:
        """What is left of a gap, given how far one side's result moves when its inputs are nudged."""
        if nudged.shape != found.after.shape:
            return None
        spread = spread_of(_numbers((found.before, found.after)[side]), [_numbers(nudged)])
        gap = self._measure(found.before, found.after, found.start, Band(spread))
        return gap if gap and gap.beyond else None

    def _apart(self, before: StoredArray, after: StoredArray, start: StoredArray | None) -> ArrayGap | None:
        if before.dtype != after.dtype:
            return ArrayGap(before, after, f"dtype {before.dtype} became {after.dtype}")
        if before.shape != after.shape:
            return ArrayGap(before, after, f"shape {before.shape} became {after.shape}")
        if before.dtype in ("str", "bytes"):
            return ArrayGap(before, after, "other text")
        start = start if start and start.shape == after.shape else None
        gap = self._measure(before, after, start, None)
        return ArrayGap(before, after, "", gap, start) if gap and gap.beyond else None

    def _measure(
        self, before: StoredArray, after: StoredArray, start: StoredArray | None, band: Band | None
    ) -> Gap | None:
        old, new, slack = _numbers(before), _numbers(after), None
        is_float = old.dtype.kind == "f"
        # A nudge moves a function's result by its slope alone, so it cannot show how one near zero rounds.
        tolerance = self.tolerance.of(after.dtype).unmeasured if is_float else Tolerance(0, 0)
        with np.errstate(all="ignore"):
            if start and is_float:
                base = _numbers(start)
                last_digit = 2 * RESOLUTION.get(after.dtype, RESOLUTION["float32"])
                old, new, slack = old - base, new - base, last_digit * np.nan_to_num(abs(base), posinf=0)
            if is_float and len(old) > _LONG:
                gaps = abs(old - new) if slack is None else abs(old - new) - slack
                if gaps.max() <= tolerance.rtol * abs(old).max() < math.inf:
                    return None
        return measure(old, new, tolerance, band, slack)


def largest_in(array: StoredArray) -> float:
    """NaN counts as infinite."""
    largest = float(abs(_numbers(array)).max(initial=0))
    return math.inf if math.isnan(largest) else largest


def is_wild(array: StoredArray | None) -> bool:
    return bool(array and "float" in array.dtype and largest_in(array) > _WILD)


def _numbers(array: StoredArray) -> Array:
    return numbers_of(array.load())
