from __future__ import annotations

import ast

from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch
from ..rules import ScanSample
from ..support.operands import NOT_COMPILED, QUOTIENT, convert_operands, sequences_as_tensors
from ..support.seen_types import refusing_sequences


def undo(patch: Patch) -> None:
    convert_operands(patch, QUOTIENT, sequences_as_tensors)


CHANGE = Change(
    id="quotient-refuses-sequence",
    title="A tensor can no longer be divided by a list or a tuple",
    api=("mindspore.Tensor.__truediv__", "mindspore.Tensor.__rtruediv__"),
    kind="breaking",
    since="2.9.0",
    seen="`boxes / [w, h, w, h]` raises TypeError, and so does a list that is divided by a tensor.",
    remedy="Make a Tensor of the list.",
    evidence=Evidence(measured=("2.8.0", "2.9.0")),
    declared_note="the notes of 2.9.0 could not be read whole",
    witnesses=("operators/arguments.py::divided_by_a_sequence",),
    undo=undo,
    symptoms=(r'Failed calling div with "div\((Tuple|List)<',),
    shim_limits=NOT_COMPILED,
    scan=refusing_sequences(ast.BinOp, "Tensor.__truediv__"),
    scan_samples=(ScanSample("Tensor(x) / {}", found="(w, h)", not_found="w"),),
    calls=(CallRule("*div*", "broke", error="calling (div|Div|Mul) with .*(Tuple|List)<"),),
)
