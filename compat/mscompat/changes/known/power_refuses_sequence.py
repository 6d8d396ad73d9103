import ast

from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import ScanSample
from ..support.seen_types import refusing_sequences

CHANGE = Change(
    id="power-refuses-sequence",
    title="A tensor can no longer be raised to the power of a tuple",
    api=("mindspore.Tensor.__pow__", "mindspore.ops.scalar_pow"),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="The tuple was made a tensor. The call now raises TypeError.",
    remedy="Make a Tensor of the tuple.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::arithmetic_with_a_tuple[power]",),
    no_shim="graphs do not go through the methods of Tensor, so the two modes would disagree",
    scan=refusing_sequences(ast.BinOp, "Tensor.__pow__"),
    scan_samples=(ScanSample("Tensor(x) ** {}", found="(2, 3)", not_found="2"),),
    calls=(CallRule("ops.scalar_pow Tensor.__pow__", "broke", error="calling pow with .*Tuple<"),),
)
