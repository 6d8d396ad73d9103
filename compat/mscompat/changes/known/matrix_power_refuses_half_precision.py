from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample
from ..support.seen_types import input_dtype

CHANGE = Change(
    id="matrix-power-refuses-half-precision",
    title="`matrix_power` refuses Float16",
    api=("mindspore.ops.matrix_power", "mindspore.Tensor.matrix_power"),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="It raises TypeError.",
    remedy="Cast to Float32 first.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::matrix_power_in_half_precision",),
    symptoms=(r"primitive\[MatrixPower\].* but got Tensor\[Float16\]",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    scan=(Rule(lambda use: input_dtype(use) == "float16", error="TypeError"),),
    scan_samples=(ScanSample("Tensor(x, ms.{}).matrix_power(2)", found="float16", not_found="float32"),),
    calls=(CallRule("*.matrix_power ops.MatrixPower", "broke", "float16", r"primitive\[MatrixPower\]"),),
)
