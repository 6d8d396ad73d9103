from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample
from ..support.seen_types import dtype_of

CHANGE = Change(
    id="leaky-relu-of-integers",
    title="`ops.leaky_relu` of integers gives integers, and its slope becomes 0",
    api=("mindspore.ops.leaky_relu",),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="It gave Float32. Negative values now all become 0.",
    remedy="Cast the input to Float32.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/result_types.py::leaky_relu_of_integers",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    scan=(Rule(lambda use: "int" in dtype_of(use.argument("input"))),),
    scan_samples=(ScanSample("ops.leaky_relu(Tensor(x, ms.{}))", found="int32", not_found="float32"),),
    calls=(CallRule("ops.leaky_relu", "dtype"),),
)
