from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="distorted-box-draws",
    title="`SampleDistortedBoundingBoxV2` gives other boxes under the same seeds",
    api=("mindspore.ops.SampleDistortedBoundingBoxV2",),
    kind="silent",
    since="2.7.1",
    seen="A run with fixed seeds crops its images at other places.",
    remedy="Record the expected crops again.",
    evidence=Evidence(measured=("2.7.0", "2.7.1")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/results.py::seeded_distorted_box",),
    no_shim="the old kernel is gone",
    scan=(Rule(lambda use: use.passes("seed", other_than=(0,)) or use.passes("seed2", other_than=(0,))),),
    scan_samples=(ScanSample("ops.SampleDistortedBoundingBoxV2(seed={})", found="1", not_found="0"),),
    calls=(CallRule("ops.SampleDistortedBoundingBoxV2", "values"),),
)
