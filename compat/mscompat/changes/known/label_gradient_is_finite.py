from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="label-gradient-is-finite",
    title="The gradient of `binary_cross_entropy_with_logits` by its labels is finite for large logits",
    api=("mindspore.ops.binary_cross_entropy_with_logits", "mindspore.nn.BCEWithLogitsLoss"),
    kind="silent",
    since="2.10.0",
    seen="For a logit of 50, it was infinite. It matters where the labels come from a network that is "
    "trained too.",
    remedy="On earlier releases, stop the gradient at the labels, or clip the logits.",
    evidence=Evidence(measured=("2.9.0", "2.10.0")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/gradients.py::of_a_binary_loss_by_its_labels",),
    no_shim="the gradient is defined in native code",
    no_scan="it depends on the values that flow through the call",
    calls=(CallRule("*.binary_cross_entropy_with_logits *.BCEWithLogitsLoss", "not-finite", "gradient"),),
)
