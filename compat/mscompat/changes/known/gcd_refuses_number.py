from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="gcd-refuses-number",
    title="`ops.gcd` refuses a Python number",
    api=("mindspore.ops.gcd",),
    kind="breaking",
    since="2.5.0",
    seen="`ops.gcd(x, 8)` raises TypeError.",
    remedy="Make a Tensor of the number.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/methods.py::common_divisor_with_a_number",),
    last_without="2.0.0",
    symptoms=(r"Failed calling Gcd with .*=int",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    scan=(Rule(lambda use: isinstance(use.constant("other"), int), error="TypeError"),),
    scan_samples=(ScanSample("ops.gcd(x, {})", found="8", not_found="y"),),
    calls=(CallRule("ops.gcd ops.Gcd", "broke", "number", "Failed calling Gcd"),),
)
