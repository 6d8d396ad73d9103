from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="views-run-on-cpu",
    title="More of the operators that give a view run on the CPU",
    api=(
        "mindspore.mint.t",
        "mindspore.mint.flatten",
        "mindspore.mint.narrow",
        "mindspore.mint.split",
        "mindspore.mint.unbind",
        "mindspore.mint.transpose",
        "mindspore.ops.expand_as",
        "mindspore.ops.view_as",
    ),
    kind="added",
    since="2.7.1",
    seen="They raised RuntimeError for want of a kernel, and so did the gradient of `transpose` with two "
    "axes.",
    remedy="On earlier releases, use `ops.flatten`, `ops.narrow`, `ops.split` and `ops.swapaxes`.",
    evidence=Evidence(measured=("2.7.0", "2.7.1")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/kernels.py::view",),
    no_shim="it only adds to what programs can do",
    no_scan="the code does not show the device",
    calls=(
        CallRule(
            "mint.t *.flatten mint.nn.Flatten mint.narrow mint.split mint.unbind mint.diff ops.diff_ext "
            "ops.expand_as ops.view_as",
            "fixed",
            "-compiled",
            "Not found op",
        ),
        CallRule(
            "Tensor.transpose mint.swapaxes mint.transpose ops.TransposeExtView",
            "fixed",
            "gradient",
            "RuntimeError",
        ),
        CallRule("Tensor.remainder_", "fixed", "compiled"),
    ),
)
