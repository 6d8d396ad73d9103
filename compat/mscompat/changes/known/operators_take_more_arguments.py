from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="operators-take-more-arguments",
    title="Operators take more types, and numbers in place of tensors",
    api=("mindspore.ops", "mindspore.Tensor"),
    kind="added",
    last_without="2.0.0",
    since="2.5.0",
    seen="Calls such as `ops.pow(2, 3.0)` and `ops.range(0, 6, 2)` raised TypeError or ValueError. So did "
    "many operators on integers, booleans and complex values.",
    remedy="On 2.0.0, pass tensors of Float32.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/arguments.py::numbers_for_tensors", "operators/refusals.py::addcdiv_by_a_number"),
    no_shim="it only adds to what programs can do",
    no_scan="such code fails at once on 2.0.0",
    calls=(CallRule("*", "fixed", "-compiled -empty", "^(TypeError|ValueError)"),),
)
