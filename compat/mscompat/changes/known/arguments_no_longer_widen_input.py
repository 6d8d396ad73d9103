from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="arguments-no-longer-widen-input",
    title="A bias or a weight may no longer have a larger shape than the input",
    api=("mindspore.ops.dense", "mindspore.ops.binary_cross_entropy_with_logits", "mindspore.ops.Complex"),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="The input was broadcast to it. `ops.dense` and `binary_cross_entropy_with_logits` now raise "
    "ValueError, and `ops.Complex` raises RuntimeError.",
    remedy="Broadcast the input yourself.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::argument_larger_than_the_input",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    no_scan="it depends on the shapes that flow through the call",
    calls=(
        CallRule(
            "ops.dense *.binary_cross_entropy_with_logits *.BCEWithLogitsLoss",
            "broke",
            error="The dim of b should|can not broadcast to the shape of 'input'",
        ),
        CallRule("ops.Complex", "broke", error="Kernel build failed"),
    ),
)
