"""When two floats count as equal."""

import math
from typing import NamedTuple


class Tolerance(NamedTuple):
    rtol: float
    atol: float

    def allows(self, before: float, after: float) -> bool:
        """Symmetric, so that swapping two targets never changes a verdict."""
        if not (math.isfinite(before) and math.isfinite(after)):
            return before == after or (math.isnan(before) and math.isnan(after))
        return abs(before - after) <= self.atol + self.rtol * max(abs(before), abs(after))


def describe_gap(before: float, after: float) -> str:
    gap = abs(before - after)
    if isinstance(gap, int):
        return f"off by {gap}"
    if not math.isfinite(gap):
        return "off by inf"
    return f"off by {gap:.3g} (relative {gap / max(abs(before), abs(after)):.2g})"
