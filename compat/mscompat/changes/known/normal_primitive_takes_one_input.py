from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="normal-primitive-takes-one-input",
    title="`ops.StandardNormal` refuses a second input",
    api=("mindspore.ops.StandardNormal",),
    kind="breaking",
    since="2.6.0",
    seen="`ops.StandardNormal()(shape, 5)` ran, and now raises TypeError.",
    remedy="Pass the seed when you build the operator.",
    evidence=Evidence(measured=("2.5.0.dev20250119", "2.6.0.dev20250323")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::normal_primitive_given_a_second_argument",),
    no_shim="the remedy is a small edit, and the error shows each place",
    scan=(Rule(then="()", where=lambda place: len(place.positional) > 1, error="TypeError"),),
    scan_samples=(ScanSample("ops.StandardNormal()(shape{})", found=", 5", not_found=""),),
    calls=(CallRule("ops.StandardNormal", "broke", error="Kernel select failed"),),
)
