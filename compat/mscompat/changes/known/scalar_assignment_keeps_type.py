from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="scalar-assignment-keeps-type",
    title="`x[..., None] = value` keeps the type of a 0-d tensor",
    api=("mindspore.Tensor.__setitem__",),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="A 0-d tensor took the type of the value.",
    remedy="Cast the tensor if you need the other type.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/conversions.py::scalar_assigned_through_a_new_axis",),
    no_shim="graphs do not go through the methods of Tensor, so the two modes would disagree",
    no_scan="it depends on the shapes that flow through the call",
    calls=(CallRule("Tensor.__setitem__", "dtype", "0-d mixed -python-bool"),),
)
