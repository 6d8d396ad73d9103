from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="hinge-loss-has-no-label-gradient",
    title="The gradient of `hinge_embedding_loss` by its labels raises",
    api=("mindspore.ops.hinge_embedding_loss", "mindspore.nn.HingeEmbeddingLoss"),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="It was 0. Now it raises TypeError, which names the operator Add. The gradient by the inputs alone "
    "still works.",
    remedy="Call `ops.stop_gradient` on the labels, or leave them out of `grad_position`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::gradient_of_hinge_loss_by_its_labels",),
    no_shim="the gradient is defined in native code",
    no_scan="the source does not show whether a gradient flows through the call",
    calls=(
        CallRule("ops.hinge_embedding_loss nn.HingeEmbeddingLoss", "broke", "gradient", r"primitive\[Add\]"),
    ),
)
