from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample
from ..support.seen_types import is_number

CHANGE = Change(
    id="fftn-refuses-one-length",
    title="`fftn` and `ifftn` refuse one integer as `s` or `dim`",
    api=("mindspore.ops.fftn", "mindspore.ops.ifftn"),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="`ops.fftn(x, s=-1)` raises TypeError.",
    remedy="Pass a tuple.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::transform_with_one_length",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    scan=(Rule(lambda use: any(is_number(use.argument(name)) for name in ("s", "dim")), error="TypeError"),),
    scan_samples=(ScanSample("ops.fftn(x, s={})", found="-1", not_found="(4,)"),),
    calls=(CallRule("ops.fftn ops.ifftn", "broke", error="(s|dim)=int"),),
)
