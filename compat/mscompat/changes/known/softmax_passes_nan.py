from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="softmax-passes-nan",
    title="On the CPU, one NaN makes its whole row of a Float16 or Float64 `softmax` NaN",
    api=("mindspore.ops.softmax", "mindspore.nn.Softmax", "mindspore.nn.Softmin"),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="The other elements were 0, as they still are in Float32.",
    remedy="Look for the NaN in the logits, which was there before.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/edges.py::softmax_beside_nan",),
    no_shim="the old kernel is gone",
    no_scan="it depends on the values that flow through the call",
    calls=(CallRule("*.softm[ai][xn] *.Softm[ai][xn]", "not-finite", "nan|inf"),),
)
