from __future__ import annotations

import ast
from typing import Any

import numpy as np

from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch
from ..rules import Place, ScanSample, Value
from ..support.operands import Spellings, convert_operands, narrowed
from ..support.seen_types import dtype_of, is_number, is_out_of_range, on_operands, spelt

_LARGEST_HALF = 65504


def _narrowing(operands: list[Any]) -> list[Any]:
    return [*operands[:1], *(narrowed(each, operands[0]) for each in operands[1:])]


def undo(patch: Patch) -> None:
    spellings = Spellings(["Less", "Equal"], ["less"], ["less", "lt", "__lt__"])
    convert_operands(patch, spellings, _narrowing)


def _does_not_fit(operands: list[Value], place: Place) -> bool:
    tensor, number = operands[:2]
    if isinstance(place.node, ast.Compare) and place.use.name == "__gt__":  # `256 > x` is `x < 256`
        tensor, number = number, tensor
    if is_number(number) and dtype_of(tensor) == "float16" and abs(number.constant) <= _LARGEST_HALF:
        return bool(float(np.float16(number.constant)) != number.constant)
    return is_out_of_range(number, tensor)


CHANGE = Change(
    id="comparison-keeps-python-number",
    title="`<` and `ops.equal` use a Python number's own value, even if the tensor's type cannot hold it",
    api=(
        "mindspore.ops.less",
        "mindspore.ops.lt",
        "mindspore.ops.Less",
        "mindspore.Tensor.__lt__",
        "mindspore.ops.equal",
        "mindspore.ops.eq",
        "mindspore.ops.Equal",
    ),
    kind="silent",
    since="2.9.0",
    seen="The number was first cast to the tensor's type. So on UInt8, `labels < 256` was false everywhere, "
    "and `ops.eq(labels, -1)` found the label 255. Both now give the opposite. On Float16, the number is no "
    "longer rounded, so `ops.eq(x, 0.1)` is never true. `==`, `!=`, `>`, `>=`, `<=` and compiled `<` "
    "behave as before.",
    remedy="Compare with a number that the type can hold, or cast the tensor to a wider type first.",
    evidence=Evidence(measured=("2.8.0", "2.9.0")),
    declared_note="the notes of 2.9.0 could not be read whole",
    witnesses=("operators/python_numbers.py::compared_with_a_number_out_of_range",),
    undo=undo,
    scan=on_operands(
        _does_not_fit,
        f"{spelt('less', 'lt', '__lt__', '__gt__')} ops.eq ops.equal Tensor.equal",
        "ops.Less ops.Equal",
    ),
    scan_samples=(
        ScanSample("Tensor(x, ms.uint8) < {}", found="256", not_found="255"),
        ScanSample("x = Tensor(x, ms.uint8); {}", found="256 > x", not_found="x > 256"),
        ScanSample("ops.eq(Tensor(x).astype(ms.{}), -1)", found="uint8", not_found="int8"),
        ScanSample("ops.equal(Tensor(x, ms.float16), {})", found="0.1", not_found="0.5"),
    ),
    calls=(
        CallRule(
            "*.less *.lt *.Less *.eq *.equal ops.Equal Tensor.__lt__ ops.tensor_lt ops.scalar_lt",
            "values",
            "number|numpy-number",
        ),
    ),
)
