from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="clamp-gradient-at-bounds",
    title="The gradient of `clamp` and `clip` is twice as large for a value that is exactly at a bound",
    api=("mindspore.ops.clamp", "mindspore.ops.clip", "mindspore.Tensor.clamp", "mindspore.Tensor.clip"),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="Such a value got half of the gradient, and now gets all of it.",
    remedy="Nothing. The function has a corner there, so both are valid.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/gradients.py::of_a_clamp_at_its_bound",),
    no_shim="the gradient is defined in native code",
    no_scan="it depends on the values that flow through the call",
    calls=(CallRule("*.clamp *.clip", "values", "gradient"),),
)
