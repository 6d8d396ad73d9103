from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="compiled-assign-value-raises",
    title="In compiled code, `Tensor.assign_value` raises",
    api=("mindspore.Tensor.assign_value",),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="The function does not compile, and RuntimeError is raised.",
    remedy="Use a Parameter and `ops.assign`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::compiled_assign_value",),
    symptoms=(r"'Tensor' object's method 'assign_value' is not supported",),
    no_shim="compiled code calls the operator with no Python in between",
    scan=(Rule(where=lambda place: place.compiled_function(), error="RuntimeError"),),
    scan_samples=(
        ScanSample("@ms.jit\ndef f(x): return Tensor(x).{}(x)", found="assign_value", not_found="add"),
    ),
    calls=(CallRule("Tensor.assign_value", "broke", "compiled"),),
)
