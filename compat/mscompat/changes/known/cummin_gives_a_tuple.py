from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="cummin-gives-a-tuple",
    title="`cummin` gives a tuple, not a list",
    api=("mindspore.ops.cummin", "mindspore.Tensor.cummin"),
    kind="silent",
    since="2.7.0",
    seen="Code that assigns to an item of the result, or adds a list to it, raises TypeError.",
    remedy="Unpack the result.",
    evidence=Evidence(measured=("2.6.0.dev20250323", "2.7.0")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/result_types.py::cumulative_minimum",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    no_scan="nearly all code unpacks the result, which works on every release",
    calls=(CallRule("*.cummin", "layout"),),
)
