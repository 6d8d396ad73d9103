from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="empty-needs-ascend",
    title="`mint.empty` and `Tensor.new_empty` raise on a machine with no Ascend device",
    api=("mindspore.mint.empty", "mindspore.mint.empty_like", "mindspore.Tensor.new_empty"),
    kind="breaking",
    since="2.7.0",
    until="2.8.0",
    title_when_gone="`mint.empty` and `Tensor.new_empty` run on the CPU again",
    kind_when_gone="added",
    seen="They raise RuntimeError, as they try to open an Ascend device.",
    remedy="Use `ops.zeros`.",
    evidence=Evidence(measured=("2.6.0.dev20250323", "2.7.0", "2.7.2", "2.8.0")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/kernels.py::uninitialised_tensor",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    no_scan="the code does not show the device",
    calls=(CallRule("mint.empty mint.empty_like Tensor.new_empty", "broke"),),
)
