from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="empty-tensors-allowed",
    title="A Tensor of several axes may have one of length 0",
    api=("mindspore.Tensor",),
    kind="added",
    last_without="2.0.0",
    since="2.5.0",
    seen="`Tensor(np.zeros((2, 0)))` raised ValueError.",
    remedy="On 2.0.0, check the size before you make the tensor.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/edges.py::assigned_to_an_empty_row",),
    no_shim="it only adds to what programs can do",
    no_scan="it depends on the shapes that flow through the call",
    calls=(CallRule("*", "fixed", "empty"),),
)
