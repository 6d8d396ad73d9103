from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="log-gamma-gradient-at-zero",
    title="The gradient of `nn.LGamma` at 0 is NaN",
    api=("mindspore.nn.LGamma",),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="It was 0.",
    remedy="Keep the inputs above 0.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/special_values.py::gradient_of_log_gamma_at_zero",),
    no_shim="the gradient is defined in native code",
    no_scan="it depends on the values that flow through the call",
    calls=(CallRule("nn.LGamma", "not-finite fixed", "gradient"),),
)
