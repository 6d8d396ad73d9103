from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample
from ..support.seen_types import dtype_of

CHANGE = Change(
    id="range-is-int64",
    title="`ops.range` between Int32 tensors gives Int64",
    api=("mindspore.ops.range", "mindspore.ops.Range"),
    kind="silent",
    since="2.7.0",
    seen="It gave Int32.",
    remedy="Cast the result.",
    evidence=Evidence(measured=("2.6.0.dev20250323", "2.7.0")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/result_types.py::range_between_tensors",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    scan=(Rule(lambda use: any(dtype_of(each) == "int32" for each in use.positional)),),
    scan_samples=(ScanSample("ops.range(Tensor(0, ms.{}), n, step)", found="int32", not_found="int64"),),
    calls=(CallRule("ops.range ops.Range ops.tensor_range", "dtype"),),
)
