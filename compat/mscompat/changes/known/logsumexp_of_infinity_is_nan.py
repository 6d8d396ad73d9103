from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="logsumexp-of-infinity-is-nan",
    title="`logsumexp` of a row that is all minus infinity, or that holds infinity, is NaN",
    api=("mindspore.ops.logsumexp", "mindspore.Tensor.logsumexp", "mindspore.nn.ReduceLogSumExp"),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="It was infinite, with the sign of the largest element. So a row that is wholly masked with `-inf` "
    "now gives NaN.",
    remedy="Mask with a large finite number, such as -1e9.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/edges.py::log_sum_exp_of_infinity",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    no_scan="it depends on the values that flow through the call",
    calls=(CallRule("*.logsumexp nn.ReduceLogSumExp", "not-finite", "inf"),),
)
