from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="compiled-mint-runs-on-cpu",
    title="More of `mint` runs on the CPU, also in compiled code",
    api=(
        "mindspore.mint.mul",
        "mindspore.mint.narrow",
        "mindspore.mint.select",
        "mindspore.mint.split",
        "mindspore.mint.chunk",
        "mindspore.mint.transpose",
        "mindspore.mint.ge",
        "mindspore.ops.zeros",
    ),
    kind="added",
    since="2.8.0",
    seen="`mint.mul` with a number, `zeros` in BFloat16, and the views of `mint` under `jit` raised for "
    "want of a kernel.",
    remedy="On earlier releases, use the functions of `ops`.",
    evidence=Evidence(measured=("2.7.2", "2.8.0")),
    declared_note="the notes were not read for this change",
    witnesses=(
        "operators/kernels.py::compiled_view",
        "operators/kernels.py::mint_product_with_a_number",
        "operators/kernels.py::zeros_in_bfloat16",
    ),
    no_shim="it only adds to what programs can do",
    no_scan="the code does not show the device",
    calls=(
        CallRule("*.mul *.mul_ *.__mul__ ops.tensor_muls", "fixed", error="Muls"),
        CallRule(
            "*.select mint.chunk mint.ge mint.narrow mint.split mint.swapaxes mint.transpose "
            "ops.TransposeExtView",
            "fixed",
            "compiled",
        ),
        CallRule("*", "fixed", "bfloat16", r"operator\[Zeros\]"),
    ),
)
