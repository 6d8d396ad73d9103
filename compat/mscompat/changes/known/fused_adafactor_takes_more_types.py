from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="fused-adafactor-takes-more-types",
    title="`ops.FusedAdaFactor` takes weights of other types than Float32",
    api=("mindspore.ops.FusedAdaFactor",),
    kind="added",
    since="2.6.0",
    seen="Float16 and Float64 weights raised TypeError.",
    remedy="On earlier releases, keep the weights in Float32.",
    evidence=Evidence(measured=("2.5.0.dev20250119", "2.6.0.dev20250323")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/new_calls.py::fused_adafactor_in_half_precision",),
    no_shim="it only adds to what programs can do",
    no_scan="such code fails at once on earlier releases",
    calls=(CallRule("ops.FusedAdaFactor", "fixed dtype values", "float16|float64"),),
)
