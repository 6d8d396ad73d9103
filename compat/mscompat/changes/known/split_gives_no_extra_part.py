from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="split-gives-no-extra-part",
    title="`tensor_split` into more parts than there are elements gives just that many parts",
    api=(
        "mindspore.ops.tensor_split",
        "mindspore.ops.hsplit",
        "mindspore.ops.vsplit",
        "mindspore.ops.dsplit",
    ),
    kind="silent",
    since="2.7.0",
    seen="It gave further empty parts.",
    remedy="Nothing, on the way up.",
    evidence=Evidence(measured=("2.6.0.dev20250323", "2.7.0")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/result_types.py::split_into_more_parts_than_elements",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    no_scan="it depends on the shapes that flow through the call",
    calls=(CallRule("*.tensor_split *.[hvd]split", "layout"),),
)
