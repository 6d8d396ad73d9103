from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="total-weight-takes-type-of-logits",
    title="The total weight that `ops.NLLLoss` gives has the type of the logits",
    api=("mindspore.ops.NLLLoss",),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="With Float32 logits and Float16 weights it was Float16.",
    remedy="Give the weights the type of the logits.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/conversions.py::likelihood_loss_with_weights_in_half_precision",),
    no_shim="the change is inside the kernel",
    no_scan="it depends on the types that flow through the call",
    calls=(CallRule("ops.NLLLoss", "dtype", "mixed"),),
)
