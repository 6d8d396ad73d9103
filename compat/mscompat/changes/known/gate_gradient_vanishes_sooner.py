from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="gate-gradient-vanishes-sooner",
    title="On the CPU, the gradient of `ops.GLU` by a large gate is 0",
    api=("mindspore.ops.GLU",),
    kind="silent",
    since="2.6.0",
    seen="For a gate of 20, the slope of the sigmoid was 2e-9, and is now 0.",
    remedy="Nothing, unless the gated values are very large.",
    evidence=Evidence(measured=("2.5.0.dev20250119", "2.6.0.dev20250323")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/special_values.py::gradient_of_a_gate_that_is_wide_open",),
    no_shim="the gradient is defined in native code",
    no_scan="it depends on the values that flow through the call",
    calls=(CallRule("ops.GLU", "values", "gradient"),),
)
