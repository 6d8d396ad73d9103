"""Count the gaps between two observations' numbers, by their size."""

import math
from collections import Counter
from collections.abc import Iterator

from mscompat.compare.output_diff import FLOAT
from mscompat.compare.tolerance import Tolerance
from mscompat.records.exhibits import LARGEST_DECADE, SMALLEST_DECADE, Decade, Histogram
from mscompat.records.observation import Exited, Observation, Returned
from mscompat.records.values import Value, counterparts

LEAST_NUMBERS = 8  # fewer are easier read than seen
_NOT_FINITE = ("nan", "inf", "-inf")
_Series = tuple[list[float], list[float], Tolerance]


def histogram(before: Observation, after: Observation, tolerance: Tolerance) -> Histogram | None:
    gaps: Counter[tuple[int | None, bool]] = Counter()
    total = 0
    for old, new, own in _series(before, after, tolerance):
        found = Counter(
            (_decade(a, b), _is_allowed(a, b, own))
            for a, b in zip(old, new, strict=True)
            if a != b and not (a != a and b != b)  # NaN equals NaN
        )
        if not all(is_allowed for _, is_allowed in found):
            gaps.update(found)
            total += len(old)
    if total < LEAST_NUMBERS:
        return None
    exponents = sorted({exponent for exponent, _ in gaps if exponent is not None})
    decades = [Decade(each, gaps[each, True], gaps[each, False]) for each in exponents]
    return Histogram(total - gaps.total(), decades, gaps[None, False])


def _series(before: Observation, after: Observation, tolerance: Tolerance) -> Iterator[_Series]:
    match before, after:
        case Returned(old), Returned(new):
            for _, one, other in counterparts(old, new):
                own = tolerance
                if isinstance(one, dict):
                    if (one["dtype"], one["shape"]) != (other["dtype"], other["shape"]):
                        continue
                    one, other, own = one["values"], other["values"], tolerance.of(one["dtype"])
                if len(one) == len(other) and (a := _numbers(one)) and (b := _numbers(other)):
                    yield a, b, own
        case Exited(stdout=old_lines), Exited(stdout=new_lines) if len(old_lines) == len(new_lines):
            printed: _Series = [], [], tolerance
            for lines in zip(old_lines, new_lines, strict=True):
                old_parts, new_parts = map(FLOAT.split, lines)
                if old_parts[::2] == new_parts[::2]:
                    printed[0].extend(map(float, old_parts[1::2]))
                    printed[1].extend(map(float, new_parts[1::2]))
            yield printed


def _numbers(items: list[Value]) -> list[float]:
    """Empty unless all are numbers."""
    if all(type(item) in (int, float) or item in _NOT_FINITE for item in items):
        return [float(item) if isinstance(item, str) else item for item in items]
    return []


def _is_allowed(before: float, after: float, tolerance: Tolerance) -> bool:
    if isinstance(before, int) and isinstance(after, int):
        return abs(before - after) <= tolerance.levels
    return type(before) is type(after) and tolerance.allows(before, after)


def _decade(before: float, after: float) -> int | None:
    try:
        exponent = math.floor(math.log10(abs(before - after)))
    except (OverflowError, ValueError):
        return None
    return min(max(exponent, SMALLEST_DECADE), LARGEST_DECADE)
