from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="boolean-difference-is-boolean",
    title="`Tensor.subtract` of two Bool tensors gives Bool",
    api=("mindspore.Tensor.subtract",),
    kind="silent",
    since="2.5.0",
    seen="The result was Int64, so False less True was -1. It is now True.",
    remedy="Cast both to an integer type first.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/methods.py::difference_of_booleans",),
    last_without="2.0.0",
    no_shim="graphs do not go through the methods of Tensor, so the two modes would disagree",
    no_scan="it depends on the types that flow through the call",
    calls=(CallRule("Tensor.subtract", "dtype", "bool"),),
)
