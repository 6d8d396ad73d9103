from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="xlogy-gradient-at-zero",
    title="The gradient of `xlogy(x, y)` by `x` is `log(y)` also where `x` is 0",
    api=("mindspore.ops.xlogy", "mindspore.Tensor.xlogy"),
    kind="silent",
    since="2.6.0",
    seen="It was 0 there.",
    remedy="Nothing, on the way up.",
    evidence=Evidence(measured=("2.5.0.dev20250119", "2.6.0.dev20250323")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/gradients.py::of_xlogy_at_zero",),
    no_shim="the gradient is defined in native code",
    no_scan="it depends on the values that flow through the call",
    calls=(CallRule("*.xlogy ops.Xlogy", "values not-finite", "gradient"),),
)
