from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="digamma-gradient-in-half-precision",
    title="The gradient of `nn.DiGamma` is NaN in Float16",
    api=("mindspore.nn.DiGamma",),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="At 2 it was 0.6445.",
    remedy="Cast to Float32 first.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/special_values.py::gradient_of_digamma_in_half_precision",),
    no_shim="the gradient is defined in native code",
    no_scan="it depends on the types that flow through the call",
    calls=(CallRule("nn.DiGamma", "not-finite", "gradient float16"),),
)
