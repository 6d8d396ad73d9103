from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="sinc-gradient-at-zero",
    title="The gradient of `sinc` at 0 is 0",
    api=("mindspore.ops.sinc", "mindspore.Tensor.sinc"),
    kind="silent",
    since="2.5.0",
    seen="It was NaN.",
    remedy="Nothing, on the way up.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/methods.py::gradient_of_sinc_at_zero",),
    last_without="2.0.0",
    no_shim="the gradient is defined in native code",
    no_scan="it depends on the values that flow through the call",
    calls=(CallRule("*.sinc ops.Sinc", "not-finite values", "gradient"),),
)
