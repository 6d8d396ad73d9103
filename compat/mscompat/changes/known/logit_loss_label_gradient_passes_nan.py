from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="logit-loss-label-gradient-passes-nan",
    title="The gradient of `BCEWithLogitsLoss` by its labels is NaN where the logit is NaN",
    api=("mindspore.nn.BCEWithLogitsLoss", "mindspore.ops.binary_cross_entropy_with_logits"),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="It was 0. The gradient by the logits is NaN on both sides.",
    remedy="Call `ops.stop_gradient` on labels that come from a network.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/special_values.py::gradient_of_logit_loss_at_nan",),
    no_shim="the gradient is defined in native code",
    no_scan="it depends on the values that flow through the call",
    calls=(
        CallRule("*.binary_cross_entropy_with_logits *.BCEWithLogitsLoss", "not-finite", "gradient nan|inf"),
    ),
)
