from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="diagonal-scatter-is-exact",
    title="`diagonal_scatter` writes its values exactly",
    api=("mindspore.ops.diagonal_scatter", "mindspore.Tensor.diagonal_scatter"),
    kind="silent",
    since="2.8.0",
    seen="It added the difference between the new diagonal and the old one, so a small value that replaced "
    "a large one was rounded away.",
    remedy="On earlier releases, set the old diagonal to 0 first.",
    evidence=Evidence(measured=("2.7.2", "2.8.0"), read="ops/function/array_func.py of both wheels"),
    declared_note="the notes were not read for this change",
    witnesses=("operators/edges.py::small_diagonal_over_a_large_one",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    no_scan="it depends on the values that flow through the call",
    calls=(CallRule("*.diagonal_scatter", "values not-finite"),),
)
