"""What a call gave on one target, and how two of those differ."""

import re
from typing import Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from mscompat.features.discover.calls import GeneratedCall
from mscompat.judge.arrays import MARGIN, Tolerance, measure
from mscompat.protocol.sketch import Array, numbers_of
from mscompat.records.results import Verdict
from mscompat.report.terminal import clipped
from mscompat.targets.observations import real_cause

Symptom = Literal["values", "not finite", "dtype", "shape", "layout", "broke", "crashed", "fixed", "flaky"]
_SHOWN_ELEMENTS, _SHOWN_LEAVES, _SHOWN_CHARS = 12, 3, 300
_NO_KERNEL = re.compile(
    r"(?i)kernel.* unregistered|unsupported op \[|can ?not find .*kernel"
    r"|(not|n't|only) (be )?(support|implement)\w* (on |in |for )?(the )?(CPU|GPU|Ascend|device)"
)
_PARTICULARS = re.compile(
    r"""\[[^]]*\]+|\([^)]*\)+|\{[^}]*\}|<[^>]*>|'[^']*'|"[^"]*"|\S*[\d_/]\S*|\b\w+[A-Z]\w*(?<!Error)\b"""
    r"|(?<=For )\w+|(?i:\b(bool|int|float)\b)|[,.:]"
)
_TELLING_WORDS = 10
_SUBNORMAL = float(np.finfo(np.float32).tiny)  # kernels may flush what is smaller to zero
_JUMP = 1e-4  # of the largest element. A nudge that moves a result further has crossed a step, as of `floor`


class Leaf(Struct, array_like=True, frozen=True):
    """A tensor, an array or a number in a result."""

    dtype: str
    shape: tuple[int, ...]
    data: bytes | None  # its first elements; None if they are random or uninitialised

    @property
    def array(self) -> Array:
        return np.frombuffer(self.data or b"", "float32" if self.dtype == "bfloat16" else self.dtype)

    def shown_beside(self, other: "Leaf") -> str:
        """A few elements, among which is the one that is furthest from the other's."""
        head, own, start = f"{self.dtype}{list(self.shape)}", self.array, 0
        if self.data is None:
            return f"{head} unsteady"
        if own.size == other.array.size > _SHOWN_ELEMENTS:
            with np.errstate(all="ignore"):
                gaps = np.nan_to_num(abs(own.astype(complex) - other.array), nan=np.inf)
            alike = (own == other.array) | (np.isnan(own) & np.isnan(other.array))
            furthest = int(np.where(alike, 0, gaps).argmax())
            start = furthest if furthest >= _SHOWN_ELEMENTS else 0
        end = start + _SHOWN_ELEMENTS
        words = [head, *([f"from element {start}:"] if start else []), *map(str, own[start:end])]
        return " ".join(words + ["..."] * (own.size > end))


class CallOutcome(Struct, frozen=True, omit_defaults=True):
    layout: str = ""  # as in "(Tensor, int)"
    leaves: tuple[Leaf, ...] = ()
    error: str = ""  # its type
    message: str = ""
    died: str = ""  # how

    @property
    def ran(self) -> bool:
        return not (self.error or self.died)

    @property
    def shows_something(self) -> bool:
        return self.ran and (bool(self.leaves) or self.layout not in ("None", "object"))

    @property
    def failure(self) -> str:
        return f"{self.error}: {real_cause(self.message)}" if self.error else self.died

    @property
    def lacks_kernel(self) -> bool:
        return bool(_NO_KERNEL.search(self.message))

    def shown_beside(self, other: "CallOutcome") -> str:
        if not self.ran:
            return clipped(self.failure, _SHOWN_CHARS)
        partners = other.leaves if other.layout == self.layout else self.leaves
        differing = [at for at, each in enumerate(self.leaves) if each != partners[at]]
        if differing and len(self.leaves) > _SHOWN_LEAVES:
            shown = (f"part {at + 1}: {self.leaves[at].shown_beside(partners[at])}" for at in differing)
            return clipped("; ".join(shown), _SHOWN_CHARS)
        layout = [] if self.layout == "Tensor" else [self.layout]
        return clipped("; ".join([*layout, *map(Leaf.shown_beside, self.leaves, partners)]), _SHOWN_CHARS)


def verdict_of(symptom: Symptom) -> Verdict:
    return Verdict(symptom) if symptom in ("broke", "crashed", "fixed", "flaky") else Verdict.CHANGED


class OutcomeJudge:
    def __init__(self, tolerance: Tolerance) -> None:
        self._tolerance = tolerance.unmeasured

    def symptom(self, call: GeneratedCall, before: CallOutcome, after: CallOutcome) -> Symptom | None:
        """None if they are alike. Most generated calls are wrong, so two refusals are alike in any words."""
        if before == after:
            return None
        if not (before.ran and after.ran):
            if after.died and not before.died:
                return "crashed"
            return "broke" if before.ran else "fixed" if after.ran else None
        if before.layout != after.layout:
            return "layout"
        pairs = list(zip(before.leaves, after.leaves, strict=True))
        if any(old.shape != new.shape for old, new in pairs):
            return "shape"
        if any(old.dtype != new.dtype for old, new in pairs):
            return "dtype"
        return next(filter(None, (self._of_numbers(call, *pair) for pair in pairs)), None)

    def steady_part(self, call: GeneratedCall, one: CallOutcome, other: CallOutcome) -> CallOutcome | None:
        """Of two runs on one target: the first, less the numbers that moved. None if more than those did."""
        if self.symptom(call, one, other) not in (None, "values", "not finite") or (one.died and other.error):
            return None
        pairs = zip(one.leaves, other.leaves, strict=True)
        leaves = (replace(old, data=None) if self._of_numbers(call, old, new) else old for old, new in pairs)
        return replace(one, leaves=tuple(leaves))

    def is_rounding(
        self, call: GeneratedCall, before: CallOutcome, after: CallOutcome, nudged: CallOutcome
    ) -> bool:
        """Whether other values are within what the first target gives for slightly other inputs."""
        if self.symptom(call, before, nudged) not in (None, "values"):
            return False
        leaves = zip(before.leaves, after.leaves, nudged.leaves, strict=True)
        return not any(self._of_numbers(call, *each) for each in leaves)

    def _of_numbers(
        self, call: GeneratedCall, before: Leaf, after: Leaf, nudged: Leaf | None = None
    ) -> Symptom | None:
        if before.data is None or after.data is None or before.data == after.data:
            return None
        old, new = numbers_of(before.array), numbers_of(after.array)
        if old.dtype.kind != "f":
            return "values"
        # Most calls have no nudged run, so all get the margin that a measured one would. An element that
        # cancels is as uncertain as its typical neighbour, and no result is finer than its inputs.
        dtypes = before.dtype, *(each.dtype for each in call.arrays if each.is_float)
        tolerance = max(map(self._tolerance.of, dtypes), key=lambda each: each.rtol)
        sizes = np.where(np.isfinite(old), abs(old.astype(np.float64)), 0)
        slack = tolerance.rtol * np.maximum(sizes, min(np.median(sizes), 1))
        if nudged and nudged.data:
            slack = np.maximum(slack, _rounding(old, numbers_of(nudged.array), sizes.max()))
        gap = measure(old, new, tolerance, slack=MARGIN * slack + _SUBNORMAL)
        if not (gap and gap.beyond):
            return None
        return "values" if np.isfinite(gap.size) else "not finite"


def _rounding(plain: Array, nudged: Array, largest: float) -> Array:
    """How far each element moved; or the typical one, as a single run leaves some in place by chance."""
    with np.errstate(all="ignore"):
        moves = abs(plain.astype(np.float64) - nudged)
    moves = np.where(moves < _JUMP * max(largest, 1), moves, 0)
    return np.maximum(moves, np.median(moves[moves > 0]) if moves.any() else 0)


def masked(failure: str) -> str:
    """An error's message without what names the operator, the types and the sizes."""
    words = _PARTICULARS.sub(" ", failure).split()
    return " ".join(words[:_TELLING_WORDS])
