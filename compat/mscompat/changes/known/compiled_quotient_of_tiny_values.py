from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="compiled-quotient-of-tiny-values",
    title="On the CPU, a compiled quotient of two subnormal values may be NaN",
    api=("mindspore.Tensor.__truediv__",),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="1e-40 / 1e-40 in Float32 was 1.",
    remedy="Add a small value to the divisor.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/special_values.py::compiled_quotient_of_tiny_values",),
    no_shim="the change is inside the kernel",
    no_scan="it depends on the values that flow through the call",
    calls=(CallRule("Tensor.__*truediv__", "not-finite", "compiled"),),
)
