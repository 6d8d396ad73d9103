from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="complex-results-have-gradients",
    title="A function with a complex result can be differentiated",
    api=("mindspore.ops.polar", "mindspore.grad"),
    kind="added",
    last_without="2.0.0",
    since="2.5.0",
    seen="`grad` of `ops.polar` raised RuntimeError.",
    remedy="On 2.0.0, return the real and the imaginary part.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/gradients.py::of_polar_coordinates",),
    no_shim="it only adds to what programs can do",
    no_scan="the code does not show the type of a result",
    calls=(CallRule("*", "fixed", "gradient", "constant input is Complex"),),
)
