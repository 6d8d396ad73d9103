from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample
from ..support.seen_types import dtype_of

CHANGE = Change(
    id="batched-product-keeps-int8",
    title="`bmm` of Int8 gives Int8",
    api=("mindspore.ops.bmm", "mindspore.ops.baddbmm", "mindspore.ops.BatchMatMul"),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="It gave Int32, though the sums had already wrapped round.",
    remedy="Cast the operands to Int32 first.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/result_types.py::batched_product_of_bytes",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    scan=(Rule(lambda use: any(dtype_of(each) == "int8" for each in use.positional)),),
    scan_samples=(ScanSample("ops.bmm(Tensor(x, ms.{}), y)", found="int8", not_found="int32"),),
    calls=(CallRule("*.bmm *.baddbmm ops.BatchMatMul", "dtype", "int8"),),
)
