from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="gradient-outside-domain-is-nan",
    title="Outside their domains, the gradients of `erfinv`, `igamma` and `Betainc` are NaN, not infinite",
    api=("mindspore.ops.erfinv", "mindspore.ops.igamma", "mindspore.ops.igammac", "mindspore.ops.Betainc"),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="The gradient of `erfinv` at 1.2 was infinity, and is NaN. So is that of `Betainc` at the edge of "
    "its domain.",
    remedy="Clamp the inputs to the domain.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/special_values.py::gradient_outside_the_domain",),
    no_shim="the gradient is defined in native code",
    no_scan="it depends on the values that flow through the call",
    calls=(
        CallRule(
            "*.erfinv ops.Erfinv ops.Betainc *.igamma *.igammac ops.Igamma ops.Igammac nn.IGamma",
            "not-finite",
            "gradient",
        ),
    ),
)
