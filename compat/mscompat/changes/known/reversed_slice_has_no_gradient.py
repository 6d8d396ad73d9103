from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="reversed-slice-has-no-gradient",
    title="On the CPU, the gradient of a reversed slice, such as `x[:, ::-1]`, is 0",
    api=("mindspore.Tensor.__getitem__",),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="In PyNative mode, nothing before such a slice is trained through it, and there is no error. On "
    "2.0.0 the gradient was wrong too, as it was moved by one element.",
    remedy="Use `ops.flip`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/gradients.py::of_a_reversed_slice",),
    no_shim="the old gradient was wrong too",
    no_scan="the code does not show whether the call is differentiated",
    calls=(CallRule("Tensor.__getitem__", "values", "gradient"),),
)
