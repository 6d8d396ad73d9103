"""How far apart two captured values are: by their numbers, and for a weight by its update as well."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mscompat.judge.arrays import LEAST_RESULT, LEAST_WEIGHT, Band, Gap, Tolerance, measure, spread_of
from mscompat.probe.capture.steering import RESOLUTION
from mscompat.probe.capture.writer import RESULTS
from mscompat.protocol.sketch import WHOLE, Array, level_for, sketch
from mscompat.records.observation import CapturedValue
from mscompat.targets.captures.records import numbers_of
from mscompat.targets.captures.values import Seen

_OF_STEPS = ("forward", "gradients", "weights")
_OF_DATA = ("batch", "inputs", "init")


class NotKept(Exception):
    """Two values differ, and the numbers of one were dropped to save room."""


class Apart(NamedTuple):
    gap: Gap
    before: float  # the worst element
    after: float
    is_whole: bool  # or else these are sums of elements
    is_update: bool = False


def is_float(value: CapturedValue) -> bool:
    return value.dtype.startswith(("float", "bfloat", "complex"))


@dataclass
class Gauge:
    """Measures the gap between two captured values. It must be given the pairs in the order of the run.

    It remembers how far nudges have moved each value of a training step, and allows as much at later steps.
    """

    tolerance: Tolerance
    computes_in_half: bool = False
    least_result: float = LEAST_RESULT

    def __post_init__(self) -> None:
        self._widest: dict[tuple[object, ...], Array] = {}

    def apart(self, ours: Seen, theirs: Seen, base: Seen | None, twins: Sequence[Seen]) -> Apart | None:
        """None if the two are identical. They are of one size, and `twins` are nudged runs of `base`."""
        ours, theirs = _with_previous_of(ours, theirs), _with_previous_of(theirs, ours)
        # A long array may be kept only as a sketch. All are cut down to the shortest sketch among them.
        level = max(each.level for seen in (ours, theirs) for each in seen if each)
        twins = [each for each in twins if base and each.value.shape == base.value.shape == ours.value.shape]
        level = max(
            [level, *(each.level for seen in (base, *twins) if seen and twins for each in seen if each)]
        )
        is_same = ours.value.digest == theirs.value.digest and ours.value.dtype == theirs.value.dtype
        if is_same and not (twins and ours.value.kind in _OF_STEPS):
            return None
        # This comes before the test for identity, because it also remembers the spread for later steps.
        spread = self._spread(base, twins, level, is_update=False)
        update_spread = self._spread(base, twins, level, is_update=True)
        if is_same:
            return None
        (our_mark, before), (their_mark, after) = (_kept(each.value, level) for each in (ours, theirs))
        if our_mark != their_mark or len(before) != len(after):
            return Apart(Gap(0, math.inf, 0, 0, 1), math.nan, math.nan, False)
        is_whole = level_for(math.prod(ours.value.shape), level) == WHOLE
        least = self.least_result if ours.value.kind in (*RESULTS, "file") else LEAST_WEIGHT
        band = None if spread is None else Band(spread, 0 if is_float(ours.value) else 1, least)
        tolerance = self.tolerance_of(ours.value, theirs.value)
        gap = measure(before, after, tolerance, band)
        if gap is None:  # as for text, or a change that the sums of a sketch hide
            is_exact = ours.value.dtype == theirs.value.dtype and not is_float(ours.value)
            return Apart(Gap(0, math.inf, 0, 0, 1), math.nan, math.nan, False) if is_exact else None
        found = Apart(gap, before[gap.at].item(), after[gap.at].item(), is_whole)
        has_previous = all(each.previous and each.previous.is_kept for each in (ours, theirs))
        if gap.beyond or not (has_previous and is_float(ours.value)):
            return found
        # A small learning rate moves a weight by less than its tolerance, so the move is judged too.
        steps = _update(ours, level), _update(theirs, level)
        sizes = abs(before.astype(np.float64)) if is_whole else np.full(len(before), 4 * gap.scale)
        # An update is the difference of two rounded weights, so it can be off by their last digits.
        slack = 2 * RESOLUTION.get(ours.value.dtype, RESOLUTION["float32"]) * np.nan_to_num(sizes, posinf=0)
        band = None if update_spread is None else Band(update_spread, slack, least)
        gap = measure(*steps, tolerance, band, slack)
        if gap and gap.beyond:
            return Apart(gap, steps[0][gap.at].item(), steps[1][gap.at].item(), is_whole, is_update=True)
        return found

    def widest(self, value: CapturedValue) -> float:
        """How far nudges have moved a number of a step, so far."""
        return float(
            np.max(self._widest.get((value.stream, value.kind, value.name, value.shape, WHOLE, False), 0))
        )

    def _spread(self, base: Seen | None, twins: Sequence[Seen], level: int, is_update: bool) -> Array | None:
        if base is None:
            return None
        key = base.value.stream, base.value.kind, base.value.name, base.value.shape, level, is_update
        if is_update:
            usable = [each for each in twins if each.previous and base.previous]
            spread = (
                spread_of(_update(base, level), (_update(each, level) for each in usable)) if usable else None
            )
        else:
            moved = [each for each in twins if each.value.digest != base.value.digest]
            spread = spread_of(_kept(base.value, level)[1], _numbers(moved, level)) if twins else None
        if base.value.kind not in _OF_STEPS:
            return spread
        if spread is not None:
            self._widest[key] = np.maximum(spread, self._widest.get(key, 0))
        return self._widest.get(key)

    def tolerance_of(self, *values: CapturedValue) -> Tolerance:
        if not all(map(is_float, values)):
            return Tolerance(0, 0)
        dtypes = [value.dtype for value in values]
        if self.computes_in_half and values[0].kind not in _OF_DATA:
            dtypes.append("float16")
        widest = max(map(self.tolerance.of, dtypes), key=lambda each: each.rtol)
        # No nudge reaches into a data pipeline, so its rounding cannot be measured.
        return replace(widest, is_unmeasured=True) if values[0].kind in _OF_DATA else widest


def _with_previous_of(seen: Seen, other: Seen) -> Seen:
    """A long golden keeps only a digest of the weight before an update. An identical one stands in for it."""
    own, theirs = seen.previous, other.previous
    is_lacking = own and theirs and not own.is_kept and own.digest == theirs.digest
    return Seen(seen.value, theirs) if is_lacking else seen


def _kept(value: CapturedValue, level: int) -> tuple[int, Array]:
    numbers = numbers_of(value)
    if numbers is None:
        raise NotKept
    mark, shortened = sketch(numbers, level_for(len(numbers), level))
    return value.mark or mark, shortened


def _numbers(values: Iterable[Seen], level: int) -> Iterable[Array]:
    return (_kept(each.value, level)[1] for each in values)


def _update(seen: Seen, level: int) -> Array:
    assert seen.previous
    with np.errstate(invalid="ignore"):
        update: Array = _kept(seen.value, level)[1].astype(np.float64) - _kept(seen.previous, level)[1]
    return update
