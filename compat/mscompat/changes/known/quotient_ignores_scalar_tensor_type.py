from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch
from ..rules import ScanSample
from ..support.operands import NOT_COMPILED, QUOTIENT, convert_operands, promoting_scalar_tensors
from ..support.seen_types import has_wider_scalar_tensor, on_operands, spelt


def undo(patch: Patch) -> None:
    convert_operands(patch, QUOTIENT, promoting_scalar_tensors)


CHANGE = Change(
    id="quotient-ignores-scalar-tensor-type",
    title="A quotient no longer takes the wider type of a 0-d tensor",
    api=(
        "mindspore.ops.div",
        "mindspore.ops.Div",
        "mindspore.Tensor.__truediv__",
        "mindspore.ops.divide",
        "mindspore.ops.true_divide",
        "mindspore.ops.fmod",
    ),
    kind="silent",
    since="2.9.0",
    seen="Float16 gradients divided by a 0-d Float32 tensor, such as a loss scale, were Float32. They are "
    "now Float16, so small ones become 0. Float32 by Float64 stays narrow too, and so does `fmod`. "
    "The variance of complex values raises TypeError. `RealDiv` and `//` are promoted as before. "
    "`ops.div` of a 0-d Float16 tensor and a Python float now gives Float32, which `/` does not.",
    remedy="Cast the narrower operand first, as in `gradient.astype(mindspore.float32) / scale`.",
    evidence=Evidence(measured=("2.8.0", "2.9.0")),
    declared_note="the notes of 2.9.0 could not be read whole",
    witnesses=("operators/promotion.py::divided_by_a_wider_scalar_tensor",),
    undo=undo,
    shim_limits=NOT_COMPILED,
    scan=on_operands(
        has_wider_scalar_tensor, spelt("div", "divide", "true_divide", "fmod", "__truediv__"), "ops.Div"
    ),
    scan_samples=(ScanSample("Tensor(x, ms.{}) / Tensor(8.0)", found="float16", not_found="float32"),),
    calls=(
        CallRule(
            "*div *div_ *divide ops.Div Tensor.__*truediv__ *.fmod ops.clip_by_norm",
            "dtype values",
            "0-d -python-int",
        ),
        CallRule("*.fmod", "dtype", "0-d"),
        CallRule("*", "broke", "complex64", r"operator\[Div\]"),
    ),
)
