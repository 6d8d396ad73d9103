from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="tensor-constructor-passes-gradient",
    title="`Tensor(x, dtype)` of a tensor lets the gradient through",
    api=("mindspore.Tensor",),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="In PyNative mode the gradient was 0 if the type changed, so the call cut the graph. Layers before "
    "it are now trained.",
    remedy="Call `ops.stop_gradient` where the gradient must end.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/conversions.py::gradient_through_the_tensor_constructor",),
    no_shim="the gradient is defined in native code",
    no_scan="the source seldom shows that the data is a tensor through which a gradient flows",
    calls=(CallRule("Tensor", "values", "gradient dtype="),),
)
