from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="gather-v2-cannot-run",
    title="`ops.GatherV2` can be made, but raises when it is called",
    api=("mindspore.ops.GatherV2",),
    kind="breaking",
    since="2.5.0",
    seen="The call raises RuntimeError, which says that Gather needs four inputs.",
    remedy="Use `ops.Gather`, which takes the same arguments.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/methods.py::gathered_by_the_old_operator",),
    last_without="2.0.0",
    no_shim="the remedy is one word, and `scan` finds each use",
    scan=(Rule(error="RuntimeError"),),
    scan_samples=(ScanSample("ops.{}()", found="GatherV2", not_found="Gather"),),
    calls=(CallRule("ops.GatherV2", "broke", error="inputs number should be 4"),),
)
