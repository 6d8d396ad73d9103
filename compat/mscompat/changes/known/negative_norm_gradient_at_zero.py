from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="negative-norm-gradient-at-zero",
    title="The gradient of a norm of negative order is NaN at an element that is 0",
    api=("mindspore.ops.norm", "mindspore.Tensor.norm"),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="It was 0, as for `x.norm(ord=-1)`.",
    remedy="Add a small value to the elements first.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/special_values.py::gradient_of_a_negative_norm_at_zero",),
    no_shim="the gradient is defined in native code",
    scan=(Rule(lambda use: isinstance(order := use.constant("ord"), (int, float)) and order < 0),),
    scan_samples=(ScanSample("ops.norm(x, ord={})", found="-1", not_found="2"),),
    calls=(CallRule("*.norm", "not-finite", "gradient ord="),),
)
