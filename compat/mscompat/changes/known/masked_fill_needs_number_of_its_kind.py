from __future__ import annotations

from typing import Any

from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch
from ..rules import Rule, ScanSample, Use
from ..support.operands import NOT_COMPILED, Spellings, convert_operands, is_tensor, type_name
from ..support.seen_types import input_dtype, is_number


def _of_the_tensors_kind(operands: list[Any]) -> list[Any]:
    tensor, *others = operands
    name = type_name(tensor) if is_tensor(tensor) else ""
    kind = int if "int" in name else float if "float" in name else bool if name == "bool" else None
    return [tensor, *(kind(each) if kind and isinstance(each, (int, float)) else each for each in others)]


def undo(patch: Patch) -> None:
    convert_operands(patch, Spellings(["MaskedFill"], methods=["masked_fill"]), _of_the_tensors_kind)


def _is_of_another_kind(use: Use) -> bool:
    value, dtype = use.argument("value"), input_dtype(use)
    return is_number(value) and bool(dtype) and isinstance(value.constant, int) != ("int" in dtype)


CHANGE = Change(
    id="masked-fill-needs-number-of-its-kind",
    title="On the CPU, `masked_fill` refuses an integer for a float tensor, and a float for an integer "
    "tensor",
    api=("mindspore.Tensor.masked_fill", "mindspore.ops.masked_fill"),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    until="2.9.0",
    title_when_gone="On the CPU, `masked_fill` takes a number of either kind again",
    kind_when_gone="added",
    seen="`x.masked_fill(mask, 0)` of a Float32 tensor raises TypeError. The number was cast to the type of "
    "the tensor.",
    remedy="Write `0.0` for a float tensor, and `0` for an integer tensor.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119", "2.8.0", "2.9.0")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::floats_filled_with_an_integer",),
    undo=undo,
    shim_limits=NOT_COMPILED,
    scan=(Rule(_is_of_another_kind, error="TypeError"),),
    scan_samples=(ScanSample("Tensor(x, ms.float32).masked_fill(mask, {})", found="0", not_found="0.0"),),
    calls=(CallRule("*.masked_fill", "broke", "number", r"Select CPU operator\[MaskedFill\]"),),
)
