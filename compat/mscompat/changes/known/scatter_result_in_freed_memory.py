from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="scatter-result-in-freed-memory",
    title="On the CPU, the result of `scatter_update` and its like turns to garbage when the Parameter is "
    "assigned to",
    api=("mindspore.ops.scatter_update", "mindspore.ops.scatter_max", "mindspore.ops.scatter_add"),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    until="2.7.1",
    title_when_gone="The result of `scatter_update` survives an assignment to the Parameter again",
    kind_when_gone="silent",
    seen="After `y = ops.scatter_update(p, ...)` and `p[...] = 0`, `y` holds the contents of freed memory.",
    remedy="Read the Parameter, not the result, or copy the result at once.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119", "2.7.0", "2.7.1")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/repeated_calls.py::scatter_result_survives_an_assignment",),
    no_shim="the fault is inside MindSpore's native code",
    no_scan="it depends on what is done with the Parameter later",
    calls=(CallRule("ops.scatter_* ops.Scatter[ADMNSU]*", "flaky", "aliasing"),),
)
