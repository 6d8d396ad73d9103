from ..calls import CallRule
from ..model import Change, Evidence
from ..support.operands import NOT_COMPILED, reduce_any_of_booleans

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
    undo=reduce_any_of_booleans,
    shim_limits=NOT_COMPILED,
    no_scan="it depends on the types that flow through the call",
    calls=(CallRule("ops.any", "dtype", "uint8"),),
)
