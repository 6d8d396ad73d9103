from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="randperm-primitive-takes-seed-when-built",
    title="`ops.RandpermV2` takes its seed and offset when it is built, not when it is called",
    api=("mindspore.ops.RandpermV2",),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="`ops.RandpermV2()(n, seed, offset)` raises TypeError.",
    remedy="Call `ops.randperm`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::permutation_primitive_given_its_seed",),
    symptoms=(r"RandpermV2.__call__\(\) takes 2 positional",),
    no_shim="the remedy is a small edit, and the error shows each place",
    scan=(Rule(then="()", where=lambda place: len(place.positional) > 1, error="TypeError"),),
    scan_samples=(ScanSample("ops.RandpermV2()(n{})", found=", 0, 0", not_found=""),),
    calls=(CallRule("ops.RandpermV2", "broke", error="takes 2 positional|number of inputs"),),
)
