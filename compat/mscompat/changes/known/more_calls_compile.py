from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="more-calls-compile",
    title="More functions and Tensor methods can be compiled",
    api=(
        "mindspore.Tensor.floor",
        "mindspore.Tensor.sigmoid",
        "mindspore.Tensor.median",
        "mindspore.Tensor.svd",
        "mindspore.ops.fft",
        "mindspore.ops.randperm",
    ),
    kind="added",
    last_without="2.0.0",
    since="2.5.0",
    seen="On 2.0.0, calls such as `x.floor()` and `ops.fft(x)` ran in PyNative mode and failed in compiled "
    "code.",
    remedy="On 2.0.0, use the function of `ops` in place of a method.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/new_calls.py::compiled_floor_method",),
    no_shim="it only adds to what programs can do",
    no_scan="such code fails at once on earlier releases",
    calls=(
        CallRule(
            "Tensor.floor Tensor.sigmoid Tensor.median Tensor.svd Tensor.scatter_mul Tensor.__bool__ "
            "Tensor.__eq__ Tensor.__getitem__ Tensor.__matmul__ ops.*fft* ops.randperm "
            "ops.csr_softmax ops.ScatterAddWithAxis ops.Upsample*3D",
            "fixed",
            "compiled",
        ),
    ),
)
