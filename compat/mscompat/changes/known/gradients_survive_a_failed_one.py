from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="gradients-survive-a-failed-one",
    title="More gradients work after a function has raised inside `grad`",
    api=("mindspore.grad", "mindspore.value_and_grad"),
    kind="added",
    last_without="2.0.0",
    since="2.5.0",
    seen="After such an error, the next gradient through a slice, a max pool or NLLLoss raised "
    "RuntimeError, which said that a `bprop` is not defined.",
    remedy="On 2.0.0, check the batch before the call, so that nothing raises inside it.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/repeated_calls.py::gradient_of_a_slice_after_a_failed_one",),
    no_shim="it only adds to what programs can do",
    no_scan="the code does not show whether a call raises",
    calls=(
        CallRule("*", "fixed", "order gradient", "bprop not defined|input in adjoint map"),
        CallRule("*", "fixed", "gradient", "SliceGrad's bprop not defined"),
    ),
)
