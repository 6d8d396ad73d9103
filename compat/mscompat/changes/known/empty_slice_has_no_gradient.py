from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="empty-slice-has-no-gradient",
    title="On the CPU, the gradient of a slice of no elements raises",
    api=("mindspore.Tensor.__getitem__",),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="The gradient of `x[0:0]` was 0. It now raises RuntimeError, and so does that of an empty "
    "`strided_slice` with a negative step.",
    remedy="Test the length before you slice.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=(
        "operators/refusals.py::gradient_of_an_empty_slice",
        "operators/refusals.py::gradient_of_an_empty_reversed_slice",
    ),
    symptoms=(r"For 'StridedSliceGrad, 0 input memory out of bounds",),
    no_shim="the gradient is defined in native code",
    no_scan="it depends on the shapes that flow through the call",
    calls=(
        CallRule("Tensor.__getitem__", "broke", "gradient", "StridedSliceGrad"),
        CallRule("ops.strided_slice ops.StridedSlice", "broke", "gradient negative", "is less than 0"),
    ),
)
