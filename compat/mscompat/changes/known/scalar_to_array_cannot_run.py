from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="scalar-to-array-cannot-run",
    title="`ops.scalar_to_array` raises when it is called",
    api=("mindspore.ops.scalar_to_array", "mindspore.ops.ScalarToArray"),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="The call raises RuntimeError, in both modes.",
    remedy="Use `ops.scalar_to_tensor`, with a `dtype`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::scalar_made_an_array",),
    symptoms=(r"prim:ScalarToArray has no attr",),
    no_shim="the remedy is one word, and `scan` finds each use",
    scan=(Rule(error="RuntimeError"),),
    scan_samples=(ScanSample("ops.{}(3)", found="scalar_to_array", not_found="scalar_to_tensor"),),
    calls=(CallRule("ops.scalar_to_array ops.ScalarToArray", "broke", error="ScalarToArray"),),
)
