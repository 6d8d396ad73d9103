from __future__ import annotations

from typing import Any

from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch
from ..rules import Place, ScanSample, Value
from ..support.operands import Spellings, as_tensor_beside, convert_operands, promoting_scalar_tensors
from ..support.seen_types import (
    dtype_of,
    either_way,
    is_number,
    is_scalar_tensor,
    is_wider,
    on_operands,
    spelt,
)

# The CPU has a kernel for these mixed types, so they do not raise.
_WITH_A_KERNEL = (("int8", "int64"), ("uint8", "int64"))


def _of_one_type(operands: list[Any]) -> list[Any]:
    if len(operands) != 3 or not (isinstance(operands[2], str) and operands[2] == "floor"):
        return operands
    first, second, mode = promoting_scalar_tensors(operands)
    return [as_tensor_beside(first, second), as_tensor_beside(second, first), mode]


def undo(patch: Patch) -> None:
    convert_operands(patch, Spellings(["DivMod"], ["div"], ["div", "divide"]), _of_one_type)


def _scalars_and_types(operands: list[Value], place: Place) -> list[tuple[str, str]]:
    """The type of each scalar operand of a floor division, with that of the other operand."""
    if place.use.constant("rounding_mode") != "floor":
        return []
    pairs = []
    for scalar, other in either_way(operands):
        # The method and `mint` have an operator of their own for a number as the divisor.
        if is_number(scalar) and (scalar is operands[0] or place.use.matches("ops.div*")):
            pairs.append(("int64" if isinstance(scalar.constant, int) else "float32", dtype_of(other)))
        elif is_scalar_tensor(scalar) and not is_scalar_tensor(other):
            pairs.append((dtype_of(scalar), dtype_of(other)))
    return pairs


def _raises(operands: list[Value], place: Place) -> bool:
    pairs = _scalars_and_types(operands, place)
    return any(is_wider(scalar, other) and (other, scalar) not in _WITH_A_KERNEL for scalar, other in pairs)


def _may_raise(operands: list[Value], place: Place) -> bool:
    return ("int64", "") in _scalars_and_types(operands, place)


CHANGE = Change(
    id="floor-division-refuses-wider-operand",
    title="On the CPU, `div` with `rounding_mode='floor'` raises for Int32 values and a Python integer",
    api=("mindspore.ops.div", "mindspore.ops.divide"),
    kind="breaking",
    since="2.9.0",
    seen="It raises RuntimeError if a number or a 0-d tensor has a wider type than the other operand. A "
    "Python integer counts as Int64 and a float as Float32, so Int16 and Float16 values are hit too. "
    "`//`, `floor_divide` and compiled code still work.",
    remedy="Write `x // 5`.",
    evidence=Evidence(measured=("2.8.0", "2.9.0")),
    declared_note="the notes of 2.9.0 could not be read whole",
    witnesses=("operators/python_numbers.py::floor_division_by_a_number",),
    symptoms=(r"RuntimeError: KernelMod Init Failed: FloorDiv",),
    undo=undo,
    scan=(
        *on_operands(_raises, spelt("div", "divide"), error="RuntimeError"),
        *on_operands(_may_raise, spelt("div", "divide")),
    ),
    scan_samples=(
        ScanSample("ops.div(Tensor(x, ms.{}), 5, rounding_mode='floor')", found="int32", not_found="int64"),
        ScanSample("ops.div(x, 5, rounding_mode='{}')", found="floor", not_found="trunc"),
        ScanSample("ms.{}.div(Tensor(x, ms.int32), 5, rounding_mode='floor')", found="ops", not_found="mint"),
    ),
    calls=(CallRule("*", "broke", error="KernelMod Init Failed: FloorDiv"),),
)
