from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample
from ..support.seen_types import is_number

CHANGE = Change(
    id="xlogy-primitive-refuses-number",
    title="`ops.Xlogy` refuses a Python number",
    api=("mindspore.ops.Xlogy",),
    kind="breaking",
    since="2.6.0",
    seen="`ops.Xlogy()(2, x)` raises TypeError.",
    remedy="Call `ops.xlogy`, which takes numbers.",
    evidence=Evidence(measured=("2.5.0.dev20250119", "2.6.0.dev20250323")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::number_where_a_tensor_is_needed[Xlogy]",),
    symptoms=(r"Failed calling Xlogy with .Xlogy\(\)\([^)]*=(int|float)",),
    no_shim="the remedy is a small edit, and the error shows each place",
    scan=(Rule(then="()", where=lambda place: any(map(is_number, place.positional)), error="TypeError"),),
    scan_samples=(ScanSample("ops.Xlogy()({}, x)", found="2", not_found="y"),),
    calls=(CallRule("ops.Xlogy", "broke", "number", "Failed calling Xlogy"),),
)
