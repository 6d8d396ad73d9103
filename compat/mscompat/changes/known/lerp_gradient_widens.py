from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="lerp-gradient-widens",
    title="The gradient of `lerp` of Float16 with a Python weight is Float32",
    api=("mindspore.ops.lerp", "mindspore.Tensor.lerp"),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="It was Float16.",
    remedy="Pass the weight as a Float16 tensor.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/conversions.py::gradient_of_lerp_in_half_precision",),
    no_shim="the gradient is defined in native code",
    no_scan="the source does not show whether a gradient flows through the call",
    calls=(CallRule("*.lerp ops.Lerp", "dtype", "gradient float16"),),
)
