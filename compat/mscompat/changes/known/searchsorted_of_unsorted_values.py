from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="searchsorted-of-unsorted-values",
    title="`searchsorted` gives other positions in values that are not sorted",
    api=("mindspore.Tensor.searchsorted", "mindspore.ops.searchsorted"),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="The search takes other steps. In sorted values it ends at the same position.",
    remedy="Sort the values first, or pass `sorter`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/conversions.py::position_in_unsorted_values",),
    no_shim="no position is right in such values",
    no_scan="it depends on the values that flow through the call",
    calls=(CallRule("*.searchsorted ops.SearchSorted", "values"),),
)
