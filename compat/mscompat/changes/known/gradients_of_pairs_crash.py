from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="gradients-of-pairs-crash",
    title="On the CPU, the gradients of `polar`, `cummax` and `cummin` kill the process",
    api=("mindspore.ops.polar", "mindspore.ops.cummax", "mindspore.ops.cummin"),
    kind="breaking",
    since="2.7.1",
    until="2.7.2",
    title_when_gone="The gradient of `polar` works again",
    kind_when_gone="added",
    seen="The process ends with a segmentation fault. The other releases give the gradient of `polar`, and "
    "raise RuntimeError for the other two.",
    remedy="Use 2.7.2 or later.",
    evidence=Evidence(measured=("2.7.0", "2.7.1", "2.7.2")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/gradients.py::of_polar_coordinates",),
    no_shim="the fault is inside MindSpore's native code",
    no_scan="the code does not show whether the call is differentiated",
    calls=(CallRule("*.polar ops.Polar *.cumm[ai][xn] ops.Cumm[ai][xn]", "crashed", "gradient"),),
)
