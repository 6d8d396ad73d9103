from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="histogram-counts-are-floats",
    title="`histc` counts in Float32",
    api=("mindspore.ops.histc", "mindspore.Tensor.histc", "mindspore.ops.Histogram"),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="For floats, the counts were Int32.",
    remedy="Cast the counts.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/result_types.py::counts_of_a_histogram",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    scan=(Rule(),),
    scan_samples=(ScanSample("ops.{}(x)", found="histc", not_found="bincount"),),
    calls=(CallRule("*.histc ops.Histogram", "dtype"),),
)
