from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="product-has-its-gradient",
    title="The gradient of `prod` over all elements is correct",
    api=("mindspore.Tensor.prod", "mindspore.ops.prod"),
    kind="silent",
    since="2.5.0",
    seen="With no axis, the gradient was 1 for every element. It is now the product of the other elements.",
    remedy="Nothing, on the way up. A model that was trained through it learns differently.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/methods.py::gradient_of_a_product",),
    last_without="2.0.0",
    no_shim="the gradient is defined in native code",
    no_scan="the source does not show whether a gradient flows through the call",
    calls=(CallRule("Tensor.prod ops.prod", "values", "gradient"),),
)
