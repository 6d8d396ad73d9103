from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="max-pool-index-of-first-element",
    title="On the CPU, `max_pool2d` counts the index of a window's first element within its channel",
    api=("mindspore.ops.max_pool2d", "mindspore.ops.MaxPoolWithArgmaxV2"),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="If the first element was the largest, its index counted all channels before it too, unlike the "
    "other indices.",
    remedy="Nothing, on the way up.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/results.py::indices_of_a_max_pool",),
    no_shim="the old kernel is gone",
    scan=(Rule(lambda use: use.passes("return_indices", other_than=(False,)), at="ops.max_pool2d"),),
    scan_samples=(ScanSample("ops.max_pool2d(x, 2, return_indices={})", found="True", not_found="False"),),
    calls=(CallRule("ops.max_pool2d ops.MaxPoolWithArgmaxV2", "values"),),
)
