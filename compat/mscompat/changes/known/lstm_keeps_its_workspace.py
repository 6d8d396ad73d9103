from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="lstm-keeps-its-workspace",
    title="In PyNative mode on the CPU, the fourth output of `ops.LSTM` holds its workspace",
    api=("mindspore.ops.LSTM",),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="It had the shape (1, 1), and now has thousands of rows.",
    remedy="Use only the first three outputs.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/results.py::scratch_output_of_the_lstm_primitive",),
    no_shim="the old kernel is gone",
    no_scan="nearly all code ignores that output",
    calls=(CallRule("ops.LSTM", "shape"),),
)
