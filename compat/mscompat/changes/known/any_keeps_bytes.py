from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="any-keeps-bytes",
    title="`ops.any` of a UInt8 tensor gives UInt8",
    api=("mindspore.ops.any",),
    kind="silent",
    since="2.7.0",
    seen="The result was Bool.",
    remedy="Cast the input to Bool first.",
    evidence=Evidence(measured=("2.6.0.dev20250323", "2.7.0")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/methods.py::any_of_bytes",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    no_scan="it depends on the types that flow through the call",
    calls=(CallRule("ops.any", "dtype", "uint8"),),
)
