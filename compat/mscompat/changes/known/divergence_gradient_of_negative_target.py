from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="divergence-gradient-of-negative-target",
    title="On the CPU, the gradient of `kl_div` is no longer 0 where the target is negative",
    api=("mindspore.ops.kl_div", "mindspore.nn.KLDivLoss"),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="A negative target, as from passing logits by mistake, had no effect on the training. It now "
    "pushes the input the other way.",
    remedy="Pass probabilities as the target.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/gradients.py::of_a_divergence_with_a_negative_target",),
    no_shim="the gradient is defined in native code",
    no_scan="it depends on the values that flow through the call",
    calls=(CallRule("*.kl_div *.KLDivLoss", "values not-finite", "gradient"),),
)
