from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="masked-scatter-of-scalar-crashes",
    title="On the CPU, `masked_scatter` of a 0-d tensor with a larger mask kills the process",
    api=("mindspore.Tensor.masked_scatter",),
    kind="breaking",
    since="2.7.0",
    seen="It raised ValueError. The process now ends with a segmentation fault.",
    remedy="Broadcast the tensor to the shape of the mask first.",
    evidence=Evidence(measured=("2.6.0.dev20250323", "2.7.0")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::wrong_argument[masked_scatter]",),
    no_shim="the fault is inside MindSpore's native code",
    no_scan="the call fails on both sides",
    calls=(CallRule("*.masked_scatter ops.MaskedScatter", "crashed", "0-d"),),
)
