from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="layernorm-refuses-zero-variance",
    title="On the CPU, LayerNorm with an `epsilon` of 0 raises for a constant row",
    api=("mindspore.nn.LayerNorm",),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="The row became NaN. The call now raises RuntimeError.",
    remedy="Use an `epsilon` above 0.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::constant_normalized_with_no_epsilon",),
    symptoms=(r"The Var \+ Epsilon is zero",),
    no_shim="the change is inside the kernel",
    scan=(Rule(lambda use: use.constant("epsilon") == 0, error="RuntimeError"),),
    scan_samples=(ScanSample("nn.LayerNorm((2,), epsilon={})", found="0.0", not_found="1e-5"),),
    calls=(CallRule("*.LayerNorm", "broke", error=r"Var \+ Epsilon is zero"),),
)
