from __future__ import annotations

from typing import Any

import numpy as np

from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch
from ..rules import Place, ScanSample, Value
from ..support.operands import (
    CLAMP,
    NOT_COMPILED,
    cast,
    convert_operands,
    holds_integers,
    is_tensor,
    type_name,
)
from ..support.seen_types import dtype_of, is_wider, on_operands, spelt


def _as_type_of(values: Any, bound: Any) -> Any:
    if is_tensor(bound):
        return cast(bound, type_name(values))
    if holds_integers(values) and isinstance(bound, (float, np.floating)) and not np.isnan(bound):
        limits = np.iinfo(type_name(values))
        return int(min(max(float(bound), limits.min), limits.max))
    return bound


def _with_bounds_cast(operands: list[Any]) -> list[Any]:
    if not (operands and is_tensor(operands[0])):
        return operands
    return [operands[0], *(_as_type_of(operands[0], bound) for bound in operands[1:])]


def undo(patch: Patch) -> None:
    convert_operands(patch, CLAMP, _with_bounds_cast)


def _has_wider_bound(operands: list[Value], place: Place) -> bool:
    dtype, bounds = dtype_of(operands[0]), operands[1:]
    has_float = any(type(each.constant) is float or "float" in dtype_of(each) for each in bounds)
    return ("int" in dtype and has_float) or any(is_wider(dtype_of(each), dtype) for each in bounds)


CHANGE = Change(
    id="clamp-takes-type-of-bounds",
    title="`clamp` and `clip` give the wider type of the input and its bounds",
    api=("mindspore.ops.clamp", "mindspore.ops.clip"),
    kind="silent",
    since="2.9.0",
    seen="The result had the input's type, and the bounds were cast to it. Integers that are clamped with a "
    "float bound are now Float32, and a bound of 5.5 no longer means 5. A tensor as a bound widens the "
    "result too, even if it is 0-d. `clip_by_value` behaves as before.",
    remedy="Give bounds of the input's type, such as `255` in place of `255.0`.",
    evidence=Evidence(measured=("2.8.0", "2.9.0")),
    declared_note="the notes of 2.9.0 could not be read whole",
    witnesses=("operators/promotion.py::clamped_by_wider_bounds",),
    undo=undo,
    shim_limits=NOT_COMPILED,
    scan=on_operands(_has_wider_bound, spelt("clamp", "clip")),
    scan_samples=(
        ScanSample("ops.clamp(Tensor(x, ms.int32), 0, {})", found="255.0", not_found="255"),
        ScanSample("Tensor(x, ms.{}).clip(max=Tensor(6.0))", found="float16", not_found="float32"),
    ),
    calls=(
        CallRule("*.clamp *.clip", "dtype"),
        CallRule("*.cov", "dtype", "aweights="),
    ),
)
