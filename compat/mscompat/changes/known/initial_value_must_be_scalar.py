from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="initial-value-must-be-scalar",
    title="`max`, `min`, `amax` and `amin` refuse a tensor with axes as `initial`",
    api=(
        "mindspore.Tensor.max",
        "mindspore.Tensor.min",
        "mindspore.Tensor.amax",
        "mindspore.Tensor.amin",
        "mindspore.ops.amax",
        "mindspore.ops.amin",
    ),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="The call raises TypeError or ValueError.",
    remedy="Pass a number.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::extreme_that_starts_from_a_tensor",),
    no_shim="the remedy is a small edit, and the error shows each place",
    no_scan="it depends on the shapes that flow through the call",
    calls=(CallRule("Tensor.m[ai][xn] *.am[ai][xn]", "broke", "initial=", r"initial=Tensor|\[fill_value\]"),),
)
