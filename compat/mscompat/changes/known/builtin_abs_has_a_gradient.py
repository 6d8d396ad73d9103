from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="builtin-abs-has-a-gradient",
    title="Python's `abs` of a tensor has a gradient",
    api=("mindspore.Tensor.__abs__",),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="In PyNative mode, the gradient of `abs(x)` was 0, so a loss that was written with it did not "
    "train. `x.abs()` was right.",
    remedy="On 2.0.0, write `x.abs()`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/gradients.py::of_the_builtin_abs",),
    no_shim="nobody can want the missing gradient back",
    no_scan="the code does not show whether the call is differentiated",
    calls=(CallRule("Tensor.__abs__", "values", "gradient"),),
)
