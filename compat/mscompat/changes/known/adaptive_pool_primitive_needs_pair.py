from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample
from ..support.seen_types import is_number

CHANGE = Change(
    id="adaptive-pool-primitive-needs-pair",
    title="`ops.AdaptiveMaxPool2D` refuses one integer, or None, in its size",
    api=("mindspore.ops.AdaptiveMaxPool2D",),
    kind="breaking",
    since="2.6.0",
    seen="`ops.AdaptiveMaxPool2D(2)` raises TypeError.",
    remedy="Pass two integers, or call `ops.adaptive_max_pool2d`.",
    evidence=Evidence(measured=("2.5.0.dev20250119", "2.6.0.dev20250323")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::adaptive_pooling_primitive_given_one_size",),
    no_shim="the remedy is a small edit, and the error shows each place",
    scan=(Rule(lambda use: is_number(use.argument("output_size")), error="TypeError"),),
    scan_samples=(ScanSample("ops.AdaptiveMaxPool2D({})", found="2", not_found="(2, 2)"),),
    calls=(
        CallRule(
            "ops.AdaptiveMaxPool2D", "broke", error="'output_size' should be|output_size=Tuple<[^>]*None"
        ),
    ),
)
