from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="gradient-of-zero-over-zero",
    title="The gradient of 0 / 0 by its divisor is infinite, not NaN",
    api=("mindspore.ops.div", "mindspore.Tensor.div", "mindspore.Tensor.__truediv__"),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="It was NaN. A later test with `isnan` no longer finds the bad step.",
    remedy="Test gradients with `isfinite`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/special_values.py::gradient_of_zero_over_zero",),
    no_shim="the gradient is defined in native code",
    no_scan="it depends on the values that flow through the call",
    calls=(CallRule("*.div *.divide *.true_divide ops.Div Tensor.__*truediv__", "not-finite", "gradient"),),
)
