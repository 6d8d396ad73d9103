from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="diagonal-is-exact",
    title="`diagonal` copies its elements exactly",
    api=("mindspore.ops.diagonal", "mindspore.Tensor.diagonal"),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="It multiplied by a matrix of ones and zeros in Float32. So infinity or NaN elsewhere in a row "
    "gave NaN, and large integers were rounded.",
    remedy="Nothing, on the way up.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/edges.py::diagonal_beside_infinity",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    no_scan="it depends on the values that flow through the call",
    calls=(CallRule("*.diagonal", "values not-finite"),),
)
