from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="reductions-refuse-repeated-axis",
    title="`all`, `any` and `count_nonzero` refuse an axis that is given twice",
    api=("mindspore.Tensor.all", "mindspore.Tensor.any", "mindspore.ops.count_nonzero"),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="`x.any(axis=(-1, 1))` of a matrix raises RuntimeError. The repeat was ignored.",
    remedy="Give each axis once.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::axis_given_twice",),
    symptoms=(r"dim=\d+ appears multiple times in the list of dims",),
    no_shim="the remedy is a small edit, and the error shows each place",
    no_scan="it depends on the shapes that flow through the call",
    calls=(CallRule("*", "broke", error="appears multiple times in the list of dims"),),
)
