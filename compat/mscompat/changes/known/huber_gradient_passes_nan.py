from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="huber-gradient-passes-nan",
    title="The gradient of the Huber loss is NaN where a label or an input is NaN",
    api=("mindspore.ops.huber_loss", "mindspore.nn.HuberLoss"),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="It was 0, so a row with a missing label did not move the weights. It now makes them NaN.",
    remedy="Mask such rows before the loss.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/special_values.py::gradient_of_huber_loss_at_nan",),
    no_shim="the gradient is defined in native code",
    no_scan="it depends on the values that flow through the call",
    calls=(CallRule("ops.huber_loss nn.HuberLoss", "not-finite", "gradient nan|inf"),),
)
