from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="layernorm-takes-large-halves",
    title="On the CPU, LayerNorm of Float16 no longer overflows",
    api=("mindspore.nn.LayerNorm", "mindspore.ops.LayerNorm"),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="For values such as 1000 and -1000 the variance overflowed, and each element became the bias. They "
    "are now normalized.",
    remedy="Nothing, on the way up.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/special_values.py::layernorm_of_large_halves",),
    no_shim="the old result was wrong",
    no_scan="it depends on the types that flow through the call",
    calls=(CallRule("*.LayerNorm", "values", "float16 -gradient"),),
)
