from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="shuffle-refuses-empty-tensor",
    title="On the CPU, `shuffle` and `IdentityN` refuse a tensor of no elements",
    api=("mindspore.ops.shuffle", "mindspore.ops.IdentityN", "mindspore.ops.RandomPoisson"),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="They gave an empty tensor, and now raise.",
    remedy="Test the size first.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=(
        "operators/refusals.py::tensor_of_no_elements[shuffle]",
        "operators/refusals.py::tensor_of_no_elements[identity]",
    ),
    no_shim="the change is inside the kernel",
    no_scan="it depends on the shapes that flow through the call",
    calls=(CallRule("ops.shuffle ops.RandomShuffle ops.IdentityN ops.RandomPoisson", "broke", "empty"),),
)
