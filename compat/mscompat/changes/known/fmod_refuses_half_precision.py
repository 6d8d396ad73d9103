from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="fmod-refuses-half-precision",
    title="On the CPU, `fmod` refuses Float16",
    api=("mindspore.ops.fmod", "mindspore.Tensor.fmod"),
    kind="breaking",
    since="2.5.0",
    seen="It raises TypeError, which names the operator Trunc.",
    remedy="Cast to Float32 first.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119", "2.8.0", "2.9.0")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/methods.py::remainder_in_half_precision",),
    last_without="2.0.0",
    until="2.9.0",
    title_when_gone="On the CPU, `fmod` takes Float16 again",
    kind_when_gone="added",
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    no_scan="it depends on the types that flow through the call",
    calls=(CallRule("*.fmod", "broke", "float16", "Trunc"),),
)
