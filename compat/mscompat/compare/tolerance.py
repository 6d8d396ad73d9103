"""When two numbers count as equal: by dtype and by device."""

import math
import struct
from collections.abc import Mapping
from dataclasses import dataclass, field

from mscompat.cases.model import Options
from mscompat.settings import FLOAT_TYPES, Bounds, Settings

# (rtol, atol). On the CPU, single precision allows for other cores and instruction sets, and half
# precision for one unit in the last place. Doubles are often sums of singles, so they get no less.
# The accelerators' figures are starting points: none has been measured.
_DEFAULTS = {
    "CPU": {"float32": (1e-5, 1e-6), "float16": (2**-10, 1e-6), "bfloat16": (2**-7, 1e-6)},
    "GPU": {"float32": (1e-4, 1e-5), "float16": (2**-9, 1e-4), "bfloat16": (2**-6, 1e-4)},
    "Ascend": {"float32": (1e-4, 1e-4), "float16": (2**-9, 1e-3), "bfloat16": (2**-6, 1e-3)},
}


@dataclass(frozen=True)
class Tolerance:
    """`rtol` and `atol` are for numbers with no dtype, and for dtypes that have none of their own."""

    rtol: float
    atol: float
    by_dtype: Mapping[str, "Tolerance"] = field(default_factory=dict)
    levels: int = 0  # for integers
    is_half: bool = False  # so its numbers were stored with too few digits to count units by

    def of(self, dtype: str) -> "Tolerance":
        return self.by_dtype.get(dtype.lower(), self)

    def allows(self, before: float, after: float) -> bool:
        """Symmetric, so that swapping two targets never changes a verdict."""
        if not (math.isfinite(before) and math.isfinite(after)):
            return before == after or (math.isnan(before) and math.isnan(after))
        if self.is_half and before != after:
            before, after = struct.unpack("2e", struct.pack("2e", before, after))
        return abs(before - after) <= self.atol + self.rtol * max(abs(before), abs(after))


def tolerance_for(options: Options, settings: Settings, *devices: str | None) -> Tolerance:
    """For a case's results from these devices: the widest that any of them needs."""

    def on(device: str, dtype: str) -> tuple[float, float]:
        defaults = _DEFAULTS.get(device, _DEFAULTS["CPU"])
        rtol, atol = defaults.get(dtype, defaults["float32"])
        for given in (settings, settings.tolerances.get(device, {}).get(dtype, Bounds()), options):
            rtol = rtol if given.rtol is None else given.rtol
            atol = atol if given.atol is None else given.atol
        return rtol, atol

    def widest(dtype: str) -> Tolerance:
        rtols, atols = zip(*(on(device or "CPU", dtype) for device in devices or ["CPU"]), strict=True)
        return Tolerance(max(rtols), max(atols), is_half=dtype == "float16")

    by_dtype = {dtype: widest(dtype) for dtype in FLOAT_TYPES}
    plain = by_dtype["float32"]
    return Tolerance(plain.rtol, plain.atol, {**by_dtype, "uint8": Tolerance(0, 0, levels=options.levels)})


def describe_gap(before: float, after: float) -> str:
    gap = abs(before - after)
    if isinstance(gap, int):
        return f"off by {gap}"
    if not math.isfinite(gap):
        return "off by inf"
    return f"off by {gap:.3g} (relative {gap / max(abs(before), abs(after)):.2g})"
