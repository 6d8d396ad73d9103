from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="failed-gradient-breaks-indexing",
    title="After a function has raised inside `grad`, indexing in a later `grad` raises too",
    api=("mindspore.grad", "mindspore.value_and_grad", "mindspore.Tensor.__getitem__"),
    kind="breaking",
    since="2.8.0",
    seen="In PyNative mode, a program that catches the first error and goes on, as to skip a bad batch, "
    "then gets TypeError for an index such as `x[0]`. RNN and GRU index their input, so they are hit too.",
    remedy="Check the batch before the call, so that nothing raises inside it.",
    evidence=Evidence(measured=("2.7.2", "2.8.0")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/rare_calls.py::gradient_after_a_failed_one",),
    no_shim="the state that is left behind is in native code",
    symptoms=(r"TypeError: Only support integers, slices.* but got \d+ with type <class 'int'>",),
    no_scan="the code does not show whether a call raises",
    calls=(CallRule("*", "broke", "order gradient", "Only support integers, slices"),),
)
