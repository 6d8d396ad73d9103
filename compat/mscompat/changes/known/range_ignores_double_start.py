from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample
from ..support.seen_types import dtype_of

CHANGE = Change(
    id="range-ignores-double-start",
    title="`ops.arange` from a Float64 tensor with a Float32 step gives Float32",
    api=("mindspore.ops.arange",),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="The result had the type of the start, Float64.",
    remedy="Pass `dtype`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/conversions.py::range_from_a_double_tensor",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    scan=(Rule(lambda use: dtype_of(use.argument("start")) == "float64" and use.omits("dtype")),),
    scan_samples=(
        ScanSample("ops.arange(Tensor(4.0, ms.{}), 2, step)", found="float64", not_found="float32"),
    ),
    calls=(CallRule("ops.arange", "dtype", "float64"),),
)
