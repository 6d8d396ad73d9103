from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="no-combinations-have-one-axis",
    title="`ops.combinations` of too few elements gives the shape `(0,)`",
    api=("mindspore.ops.combinations",),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="The shape was `(0, r)`, so `pairs[:, 0]` worked.",
    remedy="Reshape the result, or test its size first.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/conversions.py::pairs_of_one_element",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    no_scan="it depends on the shapes that flow through the call",
    calls=(CallRule("ops.combinations", "shape"),),
)
