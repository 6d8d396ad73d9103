from __future__ import annotations

from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample, Use
from ..support.seen_types import is_seen_tensor


def _mixes_holders(use: Use) -> bool:
    items = filter(is_seen_tensor, use.within("tensors"))
    return len({each.is_instance("Parameter") for each in items}) == 2


CHANGE = Change(
    id="stack-refuses-parameter-beside-tensor",
    title="`ops.stack` refuses a Parameter beside a tensor that is not one",
    api=("mindspore.ops.stack", "mindspore.ops.Stack"),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="The call raises TypeError, which says that the types differ, although they are the same.",
    remedy="Write `p * 1` for the Parameter.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::stack_of_a_parameter_and_a_tensor",),
    symptoms=(r"All input must have the same data type!.*Ref\[Tensor",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    scan=(Rule(_mixes_holders, at="ops.stack", error="TypeError"),),
    scan_samples=(ScanSample("ops.stack((Parameter(x), {}(y)))", found="Tensor", not_found="Parameter"),),
    calls=(CallRule("ops.stack ops.Stack ops.Pack", "broke", "parameter", r"Ref\[Tensor"),),
)
