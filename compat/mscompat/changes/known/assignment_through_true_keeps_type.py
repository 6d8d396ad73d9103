from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="assignment-through-true-keeps-type",
    title="`x[True] = value` keeps the type of `x`",
    api=("mindspore.Tensor.__setitem__",),
    kind="silent",
    since="2.5.0",
    seen="The tensor took the type of the value, so an integer made a Float32 tensor Int32.",
    remedy="Cast the tensor if you need the other type.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/methods.py::integer_assigned_through_true",),
    last_without="2.0.0",
    no_shim="graphs do not go through the methods of Tensor, so the two modes would disagree",
    no_scan="it depends on the types that flow through the call",
    calls=(CallRule("Tensor.__setitem__", "dtype", "python-bool"),),
)
