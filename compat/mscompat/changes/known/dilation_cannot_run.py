from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="dilation-cannot-run",
    title="On the CPU, `ops.Dilation2D` raises when it is called",
    api=("mindspore.ops.Dilation2D",),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="The call raises RuntimeError, which says that a cast of the `pad_mode` failed.",
    remedy="Compute it with `ops.unfold` and `amax`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::dilation_primitive",),
    no_shim="the fault is inside MindSpore's native code",
    scan=(Rule(error="RuntimeError"),),
    scan_samples=(ScanSample("ops.{}(1, 1)", found="Dilation2D", not_found="MaxPool"),),
    calls=(CallRule("ops.Dilation2D", "broke", error="Cast failed, original value"),),
)
