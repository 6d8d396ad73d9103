from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="logaddexp-of-infinities-is-nan",
    title="`logaddexp` of two infinities is NaN",
    api=(
        "mindspore.ops.logaddexp",
        "mindspore.ops.logaddexp2",
        "mindspore.Tensor.logaddexp",
        "mindspore.Tensor.logaddexp2",
    ),
    kind="silent",
    since="2.5.0",
    seen="It was infinity.",
    remedy="Clamp the inputs to finite values.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/methods.py::log_of_summed_infinities",),
    last_without="2.0.0",
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    no_scan="it depends on the values that flow through the call",
    calls=(CallRule("*.logaddexp *.logaddexp2", "not-finite", "inf"),),
)
