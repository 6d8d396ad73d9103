from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="expm1-loses-small-values",
    title="On the CPU, `expm1` is inexact near 0",
    api=("mindspore.ops.expm1", "mindspore.Tensor.expm1"),
    kind="silent",
    since="2.6.0",
    seen="For 1e-7 it gave 1e-7, and now gives 1.19e-7, as `exp(x) - 1` would.",
    remedy="Compute it in Float64.",
    evidence=Evidence(measured=("2.5.0.dev20250119", "2.6.0.dev20250323")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/edges.py::exponential_of_a_tiny_number",),
    no_shim="the old kernel is gone",
    scan=(Rule(),),
    scan_samples=(ScanSample("ops.{}(x)", found="expm1", not_found="exp"),),
    calls=(CallRule("*expm1 ops.Expm1", "values"),),
)
