from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch
from ..rules import ScanSample
from ..support.operands import NOT_COMPILED, PRODUCT, convert_operands, promoting_scalar_tensors
from ..support.seen_types import has_wider_scalar_tensor, on_operands, spelt


def undo(patch: Patch) -> None:
    convert_operands(patch, PRODUCT, promoting_scalar_tensors)


CHANGE = Change(
    id="product-ignores-scalar-tensor-type",
    title="A product no longer takes the wider type of a 0-d tensor",
    api=("mindspore.ops.mul", "mindspore.ops.Mul", "mindspore.Tensor.__mul__", "mindspore.ops.multiply"),
    kind="silent",
    since="2.8.0",
    seen="Float16 values times a 0-d Float32 tensor, such as a loss scale, were Float32. They are now "
    "Float16, and may overflow to infinity. Float32 times Float64, and Int32 times Int64, stay narrow too. "
    "With Int8 or UInt8 values, the CPU raises TypeError, as `ops.mul` does for complex values and a number. "
    "Two 0-d tensors are promoted as before, and so are sums and differences. `ops.mul` of a 0-d tensor "
    "and a Python number now widens to Int64 or Float32, which `*` does not.",
    remedy="Cast the narrower operand first, as in `loss.astype(mindspore.float32) * scale`.",
    evidence=Evidence(measured=("2.7.2", "2.8.0")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/promotion.py::times_a_wider_scalar_tensor",),
    undo=undo,
    shim_limits=NOT_COMPILED,
    scan=on_operands(has_wider_scalar_tensor, spelt("mul", "multiply", "__mul__"), "ops.Mul"),
    scan_samples=(
        ScanSample("Tensor(x, ms.float16) * Tensor({}, ms.float32)", found="8.0", not_found="[8.0]"),
        ScanSample("ops.Mul()(Parameter(Tensor(8.0), 's'), Tensor(x).{}())", found="half", not_found="float"),
        ScanSample("ops.mul(Tensor(np.ones(2, np.{})), Tensor(3))", found="int32", not_found="float32"),
        ScanSample("Tensor(x).half() * Tensor(np.{}(8))", found="float32", not_found="float16"),
        ScanSample("net.to_float(ms.{}); loss * Tensor(8.0)", found="float16", not_found="float32"),
    ),
    calls=(
        CallRule(
            "*mul *mul_ *mul__ *.multiply ops.Mul *.inner *.outer ops.kron ops.vecdot ops.cosine_similarity "
            "ops.cross_entropy *.huber_loss nn.HuberLoss *.multilabel_soft_margin_loss "
            "nn.MultiLabelSoftMarginLoss",
            "dtype",
            "0-d",
        ),
        CallRule("*.ldexp ops.normal", "dtype"),
        CallRule("*", "broke", error=r"operator\[Mul\]"),
    ),
)
