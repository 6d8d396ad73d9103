from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="compiled-methods-edit-in-place",
    title="In compiled code, `add_` and its like edit the tensor in place",
    api=(
        "mindspore.Tensor.add_",
        "mindspore.Tensor.sub_",
        "mindspore.Tensor.mul_",
        "mindspore.Tensor.div_",
        "mindspore.Tensor.floor_divide_",
        "mindspore.Tensor.remainder_",
    ),
    kind="silent",
    since="2.8.0",
    seen="On the CPU, they gave a new tensor and left the old one alone. In graph mode and under `jit`, "
    "they now also change every other name for that tensor, such as the caller's argument.",
    remedy="Write `x = x + y` where the old tensor must stay as it is.",
    evidence=Evidence(measured=("2.7.2", "2.8.0")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/compiled.py::method_that_edits_in_place",),
    no_shim="the compiler chooses the operator, with no Python in between",
    scan=(Rule(where=lambda place: place.compiled_function(), beside="jit ms_function"),),
    scan_samples=(
        ScanSample("@{}\ndef step(x):\n  return ops.abs(x).add_(1)", found="ms.jit", not_found="timed"),
    ),
    calls=(CallRule("Tensor.*[!_]_", "values not-finite dtype", "compiled"),),
)
