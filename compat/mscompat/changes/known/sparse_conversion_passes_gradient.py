from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="sparse-conversion-passes-gradient",
    title="`to_csr` lets the gradient through",
    api=("mindspore.Tensor.to_csr", "mindspore.ops.dense_to_sparse_csr"),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="The gradient by the dense tensor was 0.",
    remedy="Call `ops.stop_gradient` where the gradient must end.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/conversions.py::gradient_through_a_sparse_tensor",),
    no_shim="the gradient is defined in native code",
    no_scan="the source does not show whether a gradient flows through the call",
    calls=(CallRule("Tensor.to_csr ops.dense_to_sparse_csr", "values", "gradient"),),
)
