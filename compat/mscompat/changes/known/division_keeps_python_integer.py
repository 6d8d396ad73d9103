from __future__ import annotations

from typing import Any

from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch
from ..rules import Place, ScanSample, Value
from ..support.operands import NOT_COMPILED, QUOTIENT, convert_operands, holds_integers, narrowed
from ..support.seen_types import either_way, is_out_of_range, on_operands, spelt


def _wrapped_round(operands: list[Any]) -> list[Any]:
    tensor = next(filter(holds_integers, operands[:2]), None)
    return [*(narrowed(each, tensor) for each in operands[:2]), *operands[2:]]


def undo(patch: Patch) -> None:
    convert_operands(patch, QUOTIENT, _wrapped_round)


def _does_not_fit(operands: list[Value], place: Place) -> bool:
    return any(is_out_of_range(*pair) for pair in either_way(operands))


CHANGE = Change(
    id="division-keeps-python-integer",
    title="Division uses a Python integer's own value, even if the tensor's type cannot hold it",
    api=("mindspore.ops.div", "mindspore.ops.Div", "mindspore.Tensor.__truediv__", "mindspore.ops.divide"),
    kind="silent",
    since="2.9.0",
    seen="The integer was first cast to the tensor's type, and wrapped round. So UInt8 pixels divided by 256 "
    "were infinite, and Int8 values divided by 255 only changed sign. The quotients are now right.",
    remedy="Divide by a float, such as `256.0`, which is right on every release.",
    evidence=Evidence(measured=("2.8.0", "2.9.0")),
    declared_note="the notes of 2.9.0 could not be read whole",
    witnesses=("operators/python_numbers.py::divided_by_an_integer_out_of_range",),
    undo=undo,
    shim_limits=f"It brings the wrong quotients back. {NOT_COMPILED}",
    scan=on_operands(_does_not_fit, spelt("div", "divide", "true_divide", "__truediv__"), "ops.Div"),
    scan_samples=(
        ScanSample("Tensor(x, ms.uint8) / {}", found="256", not_found="255"),
        ScanSample("Tensor(load().astype(np.{})) / 256", found="uint8", not_found="int16"),
    ),
    calls=(
        CallRule(
            "*div *div_ *divide ops.Div Tensor.__*truediv__",
            "values not-finite",
            "python-int uint8|int8|int16",
        ),
    ),
)
