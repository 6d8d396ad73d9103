from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="searchsorted-takes-rows",
    title="`searchsorted` has a gradient, and the method takes several rows",
    api=("mindspore.Tensor.searchsorted", "mindspore.ops.searchsorted"),
    kind="added",
    last_without="2.0.0",
    since="2.5.0",
    seen="Both raised. The gradient is 0.",
    remedy="On 2.0.0, call `ops.searchsorted`, and `ops.stop_gradient` on its inputs.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=(
        "operators/new_calls.py::gradient_of_sorted_positions",
        "operators/new_calls.py::positions_in_several_rows",
    ),
    no_shim="it only adds to what programs can do",
    no_scan="such code fails at once on earlier releases",
    calls=(
        CallRule(
            "*.searchsorted ops.SearchSorted", "fixed", error="SearchSorted's bprop|'LessEqual'|'GatherNd'"
        ),
    ),
)
