from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="compiled-truth-is-a-bool",
    title="In compiled code, `bool(tensor)` gives Python's bool",
    api=("mindspore.Tensor.__bool__",),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="A compiled function that returned it gave a Bool tensor.",
    remedy="Write `x.bool()` for a tensor.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/conversions.py::truth_of_a_tensor_in_compiled_code",),
    no_shim="compiled code calls the operator with no Python in between",
    no_scan="the source seldom shows that the argument of `bool` is a tensor",
    calls=(CallRule("Tensor.__bool__", "layout", "compiled"),),
)
