from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample
from ..support.seen_types import input_dtype

CHANGE = Change(
    id="lerp-refuses-double-precision",
    title="`lerp` refuses Float64",
    api=("mindspore.ops.lerp", "mindspore.Tensor.lerp"),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="`x.lerp(y, 0.5)` raises TypeError.",
    remedy="Write `x + 0.5 * (y - x)`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::lerp_in_double_precision",),
    symptoms=(r"primitive\[Lerp\].* But got Float64",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    scan=(Rule(lambda use: input_dtype(use) == "float64", error="TypeError"),),
    scan_samples=(ScanSample("Tensor(x, ms.{}).lerp(y, 0.5)", found="float64", not_found="float32"),),
    calls=(CallRule("*.lerp ops.Lerp", "broke", "float64", r"primitive\[Lerp\]"),),
)
