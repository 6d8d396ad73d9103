from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="polygamma-of-largest-order",
    title="On the CPU, `polygamma` of order 2,147,483,647 is infinite, not NaN",
    api=("mindspore.ops.polygamma",),
    kind="silent",
    since="2.10.0",
    seen="Only the largest Int32 is affected. The order below it still gives NaN.",
    remedy="Nothing: both results mean that the order is too large.",
    evidence=Evidence(measured=("2.9.0", "2.10.0")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/special_values.py::polygamma_of_the_largest_order",),
    no_shim="neither result is of use",
    no_scan="it depends on the values that flow through the call",
    calls=(CallRule("ops.polygamma ops.Polygamma", "not-finite", "int32 -nan -inf -gradient"),),
)
