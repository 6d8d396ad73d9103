from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample
from ..support.seen_types import input_dtype

CHANGE = Change(
    id="integer-product-widens",
    title="The product of an integer tensor is Int64",
    api=("mindspore.ops.prod", "mindspore.Tensor.prod"),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="It had the input's type, and wrapped round.",
    remedy="Cast the result.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/result_types.py::product_of_bytes",),
    no_shim="graphs do not go through the methods of Tensor, so the two modes would disagree",
    scan=(Rule(lambda use: "int" in input_dtype(use)),),
    scan_samples=(ScanSample("Tensor(x, ms.{}).prod()", found="int32", not_found="float32"),),
    calls=(CallRule("*.prod", "dtype"),),
)
