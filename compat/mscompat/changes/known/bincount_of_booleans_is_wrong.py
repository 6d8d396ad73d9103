from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="bincount-of-booleans-is-wrong",
    title="`bincount` of a Bool tensor counts each True in every bin from 1 up",
    api=("mindspore.ops.bincount", "mindspore.Tensor.bincount"),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="`[True, False, True]` with `minlength=4` gave `[1, 2, 0, 0]`, and now gives `[1, 2, 2, 2]`.",
    remedy="Cast the input to Int32 first.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/conversions.py::counts_of_booleans",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    no_scan="it depends on the types that flow through the call",
    calls=(CallRule("*.bincount", "values", "bool"),),
)
