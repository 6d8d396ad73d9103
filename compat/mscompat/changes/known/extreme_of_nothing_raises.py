from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="extreme-of-nothing-raises",
    title="`max` and `min` of an empty tensor raise",
    api=("mindspore.Tensor.max", "mindspore.Tensor.min", "mindspore.ops.max", "mindspore.ops.min"),
    kind="breaking",
    since="2.7.1",
    seen="They gave a number that was never written. They now raise ValueError, as for the scores of an "
    "image that has no box.",
    remedy="Check `x.size` first.",
    evidence=Evidence(measured=("2.7.0", "2.7.1")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/edges.py::extreme_of_nothing",),
    no_shim="the old result was garbage",
    symptoms=(r"ValueError: (Max|Min) cannot deal with empty input",),
    no_scan="it depends on the shapes that flow through the call",
    calls=(CallRule("*.max *.min", "broke", "empty", "cannot deal with empty input"),),
)
