from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="binary-loss-trains-its-labels",
    title="`binary_cross_entropy` has a gradient by its labels",
    api=("mindspore.ops.binary_cross_entropy", "mindspore.nn.BCELoss"),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="It was 0. A network that makes the labels, such as a teacher or a matcher, is now trained by this "
    "loss too.",
    remedy="Pass the labels through `ops.stop_gradient`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/gradients.py::of_binary_cross_entropy_by_its_labels",),
    no_shim="the gradient is defined in native code",
    no_scan="the code does not show whether the labels come from weights",
    calls=(
        CallRule("*.binary_cross_entropy ops.BinaryCrossEntropy nn.BCELoss", "values not-finite", "gradient"),
    ),
)
