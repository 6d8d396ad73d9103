from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample
from ..support.seen_types import dtype_of

CHANGE = Change(
    id="trace-sums-in-single-precision",
    title="On the CPU, the trace of a Float16 matrix is rounded once, not after each element",
    api=("mindspore.ops.trace", "mindspore.ops.Trace"),
    kind="silent",
    since="2.8.0",
    seen="Small elements beside large ones were lost in the sum. They now count.",
    remedy="Nothing, on the way up. On earlier releases, cast to Float32 first.",
    evidence=Evidence(measured=("2.7.2", "2.8.0")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/edges.py::trace_in_half_precision",),
    no_shim="the old kernel is gone",
    scan=(Rule(lambda use: dtype_of(use.argument("input")) == "float16", at="ops.trace"),),
    scan_samples=(ScanSample("ops.trace(Tensor(x, ms.{}))", found="float16", not_found="float32"),),
    calls=(CallRule("*.trace ops.Trace", "values", "float16"),),
)
