"""How far apart two records are, field by field."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from mscompat.compare.tolerance import Tolerance
from mscompat.trace.inside.sketch import Array
from mscompat.trace.inside.weights import SETTING, TRAINABLE, match
from mscompat.trace.reading import Field, Layout, Record

_OUTPUTS = ("forward", "call", "metric")  # of which only the values count, not the dtype or the shape
_LEAST = 5e-324  # the gap of values that only their checksums tell apart


@dataclass(frozen=True)
class Alignment:
    """Which numbers of two layouts to compare. Fields are numbered as in the first."""

    partners: dict[int, int]
    misfits: dict[int, str]  # fields that differ whatever their values, and how
    extra: list[Field]  # that only the second has, though both should
    uncompared: list[str]  # that one release keeps and the other does not
    compared: Array
    numbers: tuple[Array, Array]
    starts: Array  # of each compared field within `numbers`; its checksum comes first
    marks_count: Array
    are_floats: Array


@dataclass(frozen=True)
class Gaps:
    """By field of the first record."""

    alignment: Alignment
    gap: Array  # the largest between two elements; infinite where they cannot be subtracted
    scale: Array  # the largest element


def measure(ours: Record, theirs: Record) -> Gaps:
    alignment = align(ours.layout, theirs.layout)
    gap, scale = np.zeros((2, len(ours.layout.fields)))
    if alignment.compared.size:
        first, second = ours.numbers[alignment.numbers[0]], theirs.numbers[alignment.numbers[1]]
        marks_differ = (first[alignment.starts] != second[alignment.starts]) & alignment.marks_count
        first[alignment.starts] = second[alignment.starts] = 0
        apart = np.maximum.reduceat(abs(first - second), alignment.starts)
        by_marks = np.where(alignment.are_floats, np.inf, _LEAST)
        gap[alignment.compared] = np.maximum(apart, np.where(marks_differ, by_marks, 0))
        scale[alignment.compared] = np.maximum.reduceat(np.maximum(abs(first), abs(second)), alignment.starts)
    gap[list(alignment.misfits)] = np.inf
    return Gaps(alignment, gap, scale)


@lru_cache(maxsize=256)
def align(ours: Layout, theirs: Layout) -> Alignment:
    partners = match(
        *([(each.name, (each.role, each.shape)) for each in one.fields] for one in (ours, theirs))
    )
    misfits: dict[int, str] = {}
    compared = []
    for at, field in enumerate(ours.fields):
        if at not in partners:
            misfits |= {at: "only the first run has it"} if _must_be_on_both(ours, field) else {}
        elif misfit := _misfit(ours, field, theirs.fields[partners[at]]):
            misfits[at] = misfit
        else:
            compared.append(at)
    taken = set(partners.values())
    spare = [each for at, each in enumerate(theirs.fields) if at not in taken]
    alone = [each for at, each in enumerate(ours.fields) if at not in partners] + spare
    pairs = [(ours.fields[at], theirs.fields[partners[at]]) for at in compared]
    lengths = [1 + field.length for field, _ in pairs]

    def places(layout: Layout, fields: list[int]) -> Array:
        spans = (layout.marks[at] + np.arange(length) for at, length in zip(fields, lengths, strict=True))
        return np.concatenate([np.zeros(0, int), *spans])

    return Alignment(
        partners,
        misfits,
        [each for each in spare if _must_be_on_both(ours, each)],
        [each.name for each in alone if not _must_be_on_both(ours, each) and each.role != SETTING],
        np.array(compared, int),
        (places(ours, compared), places(theirs, [partners[at] for at in compared])),
        np.cumsum([0, *lengths])[:-1],
        np.array([a.dtype == b.dtype or (_is_float(a) and _is_float(b)) for a, b in pairs], bool),
        np.array([_is_float(field) for field, _ in pairs], bool),
    )


class Floors:
    """The gap that the tolerances allow a field, whatever the run makes of rounding."""

    def __init__(self, tolerance: Tolerance, computes_in_half: bool) -> None:
        self._tolerance, self._computes_in_half = tolerance, computes_in_half
        self._bounds = lru_cache(maxsize=256)(self._bounds_of)

    @property
    def rtol(self) -> float:
        return self._tolerance.of("float16" if self._computes_in_half else "float32").rtol

    def of(self, layout: Layout, scale: Array) -> Array:
        rtol, atol = self._bounds(layout)
        floors: Array = atol + rtol * scale
        return floors

    def _bounds_of(self, layout: Layout) -> Array:
        def bounds(field: Field) -> tuple[float, float]:
            if field.role == SETTING:
                return 0, np.inf
            if not _is_float(field):
                return 0, 0
            own = self._tolerance.of(field.dtype)
            is_computed = layout.kind not in ("batch", "init")
            return max(own.rtol, self.rtol * is_computed), own.atol

        return np.array([bounds(each) for each in layout.fields], float).reshape(-1, 2).T


def _is_float(field: Field) -> bool:
    return field.dtype.startswith(("float", "bfloat", "complex"))


def _must_be_on_both(layout: Layout, field: Field) -> bool:
    return field.role == TRAINABLE or layout.kind in ("batch", "metric")


def _misfit(layout: Layout, ours: Field, theirs: Field) -> str:
    is_strict = layout.kind not in _OUTPUTS
    if ours.dtype != theirs.dtype and (is_strict or (ours.length == 0) != (theirs.length == 0)):
        return f"dtype {ours.dtype} -> {theirs.dtype}"
    is_reshaped = math.prod(ours.shape) == math.prod(theirs.shape) and ours.length == theirs.length
    if not is_reshaped or (ours.shape != theirs.shape and layout.kind in ("batch", "inputs")):
        return f"shape {ours.shape} -> {theirs.shape}"
    return ""
