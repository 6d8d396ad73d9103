from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="clip-refuses-several-tensors",
    title="`ops.clip` and `ops.clamp` refuse a tuple or a list of tensors",
    api=("mindspore.ops.clip", "mindspore.ops.clamp"),
    kind="breaking",
    since="2.5.0",
    seen="Each tensor was clipped, as for all gradients of a step. The call now raises TypeError.",
    remedy="Write `tuple(ops.clip(each, low, high) for each in tensors)`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/methods.py::several_tensors_clipped",),
    last_without="2.0.0",
    symptoms=(r"Failed calling Clamp\w+ with .*input=(Tuple|List)<",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    no_scan="it depends on the types that flow through the call",
    calls=(CallRule("ops.clip ops.clamp", "broke", error=r"input=(Tuple|List)<"),),
)
