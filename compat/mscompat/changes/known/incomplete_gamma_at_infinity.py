from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="incomplete-gamma-at-infinity",
    title="On the CPU, `igamma` and `igammac` give NaN for more special values",
    api=(
        "mindspore.ops.igamma",
        "mindspore.ops.igammac",
        "mindspore.Tensor.igamma",
        "mindspore.Tensor.igammac",
    ),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="`igammac(2, inf)` was 0, and is NaN.",
    remedy="Clamp the inputs to finite, positive values.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/special_values.py::incomplete_gamma_at_infinity",),
    no_shim="the change is inside the kernel",
    no_scan="it depends on the values that flow through the call",
    calls=(CallRule("*.igamma *.igammac ops.Igamma ops.Igammac nn.IGamma", "not-finite", "-gradient"),),
)
