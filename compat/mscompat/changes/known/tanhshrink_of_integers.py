from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample
from ..support.seen_types import input_dtype

CHANGE = Change(
    id="tanhshrink-of-integers",
    title="`tanhshrink` of integers gives Float32, not Float64",
    api=("mindspore.ops.tanhshrink", "mindspore.nn.Tanhshrink"),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="The result was Float64.",
    remedy="Cast the input to the type that you want.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/conversions.py::tanhshrink_of_integers",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    scan=(Rule(lambda use: "int" in input_dtype(use), at="ops.tanhshrink"),),
    scan_samples=(ScanSample("ops.tanhshrink(Tensor(x, ms.{}))", found="int32", not_found="float32"),),
    calls=(CallRule("ops.tanhshrink nn.Tanhshrink", "dtype", "-float16 -float32 -float64"),),
)
