from __future__ import annotations

import ast

from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch
from ..rules import ScanSample
from ..support.operands import NOT_COMPILED, PRODUCT, convert_operands, sequences_as_tensors
from ..support.seen_types import refusing_sequences


def undo(patch: Patch) -> None:
    convert_operands(patch, PRODUCT, sequences_as_tensors)


CHANGE = Change(
    id="product-refuses-sequence",
    title="A tensor can no longer be multiplied by a list or a tuple",
    api=("mindspore.Tensor.__mul__", "mindspore.Tensor.__rmul__"),
    kind="breaking",
    since="2.8.0",
    seen="`boxes * [w, h, w, h]` raises TypeError. Sums still take a list.",
    remedy="Make a Tensor of the list.",
    evidence=Evidence(measured=("2.7.2", "2.8.0")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/arguments.py::times_a_sequence",),
    undo=undo,
    symptoms=(r'Failed calling Mul with "Mul\(\)\(input=Tensor, other=(Tuple|List)<',),
    shim_limits=NOT_COMPILED,
    scan=refusing_sequences(ast.BinOp, "Tensor.__mul__"),
    scan_samples=(ScanSample("Tensor(x) * {}", found="[w, h]", not_found="Tensor([w, h])"),),
    calls=(CallRule("*", "broke", error="calling (Mul|mul) with .*(Tuple|List)<"),),
)
