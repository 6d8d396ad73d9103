from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="truncated-modulo-by-zero",
    title="On the CPU, `truncate_mod` by 0 gives another value",
    api=("mindspore.ops.truncate_mod", "mindspore.ops.TruncateMod"),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="For Int32 it gave 2147483647, and now gives 0.",
    remedy="Keep zeros out of the divisor.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/special_values.py::truncated_modulo_by_zero",),
    no_shim="the change is inside the kernel",
    no_scan="it depends on the values that flow through the call",
    calls=(CallRule("ops.truncate_mod ops.TruncateMod", "values not-finite"),),
)
