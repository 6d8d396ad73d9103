from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="failed-gradient-breaks-layernorm",
    title="After a function has raised inside `grad`, a later gradient of LayerNorm raises too",
    api=("mindspore.nn.LayerNorm", "mindspore.ops.LayerNorm"),
    kind="breaking",
    since="2.7.0",
    seen="In PyNative mode, a program that catches the first error and goes on then gets RuntimeError from "
    "LayerNormGrad. Transformer layers are hit too.",
    remedy="Check the batch before the call, so that nothing raises inside it.",
    evidence=Evidence(measured=("2.6.0.dev20250323", "2.7.0")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/repeated_calls.py::gradient_of_layernorm_after_a_failed_one",),
    no_shim="the state that is left behind is in native code",
    no_scan="the code does not show whether a call raises",
    calls=(CallRule("*", "broke", "gradient", "For LayerNormGrad, the index 7"),),
)
