from __future__ import annotations

from typing import Any

from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch
from ..rules import ScanSample
from ..support.operands import Spellings, as_tensor_beside, convert_operands
from ..support.seen_types import is_number, on_operands


def _with_tensor_first(operands: list[Any]) -> list[Any]:
    return [as_tensor_beside(*operands), operands[1]] if len(operands) == 2 else operands


def undo(patch: Patch) -> None:
    convert_operands(patch, Spellings(["Less", "Equal"], ["less", "eq"]), _with_tensor_first)


CHANGE = Change(
    id="comparison-needs-tensor-first",
    title="`ops.less` and `ops.equal` refuse a number as their first argument",
    api=("mindspore.ops.less", "mindspore.ops.lt", "mindspore.ops.equal", "mindspore.ops.eq"),
    kind="breaking",
    since="2.9.0",
    seen="`ops.less(0, x)` and `ops.equal(0, x)` raise TypeError, and so do their forms in `mint` and their "
    "primitives. `0 < x` and `0 == x` still work.",
    remedy="Put the tensor first, as in `ops.greater(x, 0)` and `ops.equal(x, 0)`.",
    evidence=Evidence(measured=("2.8.0", "2.9.0")),
    declared_note="the notes of 2.9.0 could not be read whole",
    witnesses=("operators/python_numbers.py::number_compared_with_a_tensor",),
    symptoms=(
        r'Failed calling (Less|Equal) with "\w+\(\)\(input=(int|float|bool), other=Tensor',
        r'Failed calling (less|eq) with "\w+\((int|float|bool), Tensor',
    ),
    undo=undo,
    scan=on_operands(
        lambda operands, place: is_number(operands[0]),
        "ops.less ops.lt ops.equal ops.eq mint.less mint.lt mint.eq",
        "ops.Less ops.Equal",
        error="TypeError",
    ),
    scan_samples=(ScanSample("ops.less({})", found="0, x", not_found="x, 0"),),
    calls=(
        CallRule(
            "*", "broke", error=r"calling (Less|less|Equal|eq) with .\w+(\(\))?\((input=)?(int|float|bool)"
        ),
    ),
)
