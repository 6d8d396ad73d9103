from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="arithmetic-takes-more-types",
    title="On the CPU, arithmetic takes more types",
    api=(
        "mindspore.Tensor.fmod",
        "mindspore.Tensor.__floordiv__",
        "mindspore.Tensor.__mul__",
        "mindspore.Tensor.__truediv__",
        "mindspore.Tensor.masked_fill",
        "mindspore.ops.neg",
        "mindspore.ops.trunc",
        "mindspore.ops.zeros_like",
    ),
    kind="added",
    since="2.9.0",
    seen="`fmod` of integers and of Float16, `//` of booleans, and several operators on BFloat16 raised "
    "TypeError.",
    remedy="On earlier releases, cast to Float32 first.",
    evidence=Evidence(measured=("2.8.0", "2.9.0")),
    declared_note="the notes of 2.9.0 could not be read whole",
    witnesses=("operators/kernels.py::arithmetic_on_a_further_type",),
    no_shim="it only adds to what programs can do",
    no_scan="the code does not show the device",
    calls=(
        CallRule("*", "fixed", error=r"operator ?\[(Trunc|FloorDiv|Mul|Div|Neg|MaskedFill)\]"),
        CallRule("*.cov *.zeros_like ops.ZerosLike Tensor.__neg__", "fixed", "bfloat16"),
    ),
)
