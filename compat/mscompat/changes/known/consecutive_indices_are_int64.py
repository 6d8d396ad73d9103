from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="consecutive-indices-are-int64",
    title="`unique_consecutive` gives its indices and counts as Int64",
    api=("mindspore.ops.unique_consecutive", "mindspore.Tensor.unique_consecutive"),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="They were Int32.",
    remedy="Cast them where an operator needs Int32.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/result_types.py::indices_of_consecutive_values",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    scan=(Rule(),),
    scan_samples=(ScanSample("ops.{}(x, True)", found="unique_consecutive", not_found="unique_with_pad"),),
    calls=(CallRule("*.unique_consecutive ops.UniqueConsecutive", "dtype shape"),),
)
