from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="sum-casts-before-adding",
    title="`sum` and `trace` with `dtype` cast each element before they add them",
    api=("mindspore.Tensor.sum", "mindspore.ops.sum", "mindspore.Tensor.trace"),
    kind="silent",
    since="2.5.0",
    seen="The sum was cast. So `[0.5, 0.75, 1.75]` summed as Int32 gave 3, and now gives 1.",
    remedy="Write `x.sum().astype(dtype)`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=(
        "operators/methods.py::sum_of_fractions_as_an_integer",
        "operators/conversions.py::trace_of_fractions_as_an_integer",
    ),
    last_without="2.0.0",
    no_shim="graphs do not go through the methods of Tensor, so the two modes would disagree",
    no_scan="it depends on the types that flow through the call",
    calls=(CallRule("Tensor.sum ops.sum Tensor.trace", "values", "dtype= float16|float32|float64"),),
)
