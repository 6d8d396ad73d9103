from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="assign-value-of-number-crashes",
    title="`Tensor.assign_value` of a number kills the process",
    api=("mindspore.Tensor.assign_value",),
    kind="breaking",
    since="2.6.0",
    seen="It raised TypeError. The process now ends with a segmentation fault.",
    remedy="Pass a tensor.",
    evidence=Evidence(measured=("2.5.0.dev20250119", "2.6.0.dev20250323")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::wrong_argument[assign_value]",),
    no_shim="the call fails on both sides",
    no_scan="the call fails on both sides",
    calls=(CallRule("Tensor.assign_value", "crashed", "number|numpy-number"),),
)
