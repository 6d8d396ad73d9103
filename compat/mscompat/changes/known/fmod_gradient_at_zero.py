from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="fmod-gradient-at-zero",
    title="The gradient of `fmod` by 0 is 1",
    api=("mindspore.ops.fmod", "mindspore.Tensor.fmod"),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="It was NaN.",
    remedy="Keep zeros out of the divisor.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/special_values.py::gradient_of_a_modulo_by_zero",),
    no_shim="the gradient is defined in native code",
    no_scan="it depends on the values that flow through the call",
    calls=(CallRule("*.fmod", "not-finite", "gradient"),),
)
