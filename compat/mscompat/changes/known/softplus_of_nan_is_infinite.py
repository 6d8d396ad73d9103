from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="softplus-of-nan-is-infinite",
    title="On the CPU, `ops.Softplus` of NaN is infinity",
    api=("mindspore.ops.Softplus",),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="It was NaN. A later test with `isnan` no longer finds the bad value.",
    remedy="Test with `isfinite`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/special_values.py::softplus_of_nan",),
    no_shim="the change is inside the kernel",
    no_scan="it depends on the values that flow through the call",
    calls=(CallRule("ops.Softplus", "not-finite", "nan -gradient"),),
)
