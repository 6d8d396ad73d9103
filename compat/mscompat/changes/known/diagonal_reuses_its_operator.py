from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="diagonal-reuses-its-operator",
    title="`diagonal` takes a NumPy integer or a 0-d tensor as an offset that it has been given before as a "
    "number",
    api=("mindspore.Tensor.diagonal", "mindspore.ops.diagonal"),
    kind="added",
    last_without="2.0.0",
    since="2.5.0",
    seen="`x.diagonal(np.int64(1))` raised. It now runs, but before 2.8.0 only after `x.diagonal(1)` in the "
    "same process.",
    remedy="Convert with `int()`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/new_calls.py::diagonal_at_a_numpy_offset_after_a_python_one",),
    no_shim="it only adds to what programs can do",
    no_scan="such code fails at once on earlier releases",
    calls=(CallRule("*.diagonal", "fixed", "numpy-number|0-d"),),
)
