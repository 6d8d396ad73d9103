from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="scatter-along-axis-has-no-gradient",
    title="The gradients of `ScatterAddWithAxis` and `TridiagonalMatMul` raise",
    api=("mindspore.ops.ScatterAddWithAxis", "mindspore.ops.TridiagonalMatMul"),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="The gradient by the added values raises RuntimeError, which speaks of a depend list.",
    remedy="Use `ops.tensor_scatter_elements` with `reduction='add'`, or a dense product.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::gradient_of_the_scatter_along_an_axis",),
    no_shim="the gradient is defined in native code",
    no_scan="the source does not show whether a gradient flows through the call",
    calls=(
        CallRule("ops.ScatterAddWithAxis ops.TridiagonalMatMul", "broke", "gradient", "depend list index"),
    ),
)
