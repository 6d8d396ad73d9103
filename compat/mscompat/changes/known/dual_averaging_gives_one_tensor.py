from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="dual-averaging-gives-one-tensor",
    title="`ops.ApplyAdagradDA` gives the weight alone, not a tuple of three",
    api=("mindspore.ops.ApplyAdagradDA",),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="It gave the weight and both accumulators. `result[0]` was the weight, and is now its first row.",
    remedy="Read the accumulators from their Parameters, which it still updates.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/conversions.py::result_of_the_dual_averaging_operator",),
    no_shim="it is used in compiled optimizers, which call it with no Python in between",
    scan=(Rule(),),
    scan_samples=(ScanSample("ops.{}()", found="ApplyAdagradDA", not_found="ApplyAdagrad"),),
    calls=(CallRule("ops.ApplyAdagradDA", "layout"),),
)
