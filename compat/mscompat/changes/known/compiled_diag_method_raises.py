from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="compiled-diag-method-raises",
    title="In compiled code, `Tensor.diag` raises",
    api=("mindspore.Tensor.diag",),
    kind="breaking",
    since="2.6.0",
    seen="The call raises RuntimeError, which calls the method deprecated.",
    remedy="Call `ops.diag`.",
    evidence=Evidence(measured=("2.5.0.dev20250119", "2.6.0.dev20250323")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::compiled_diagonal_matrix",),
    symptoms=(r"As a deprecated Tensor method, 'diag' should be registered",),
    no_shim="compiled code calls the operator with no Python in between",
    scan=(Rule(beside="jit", error="RuntimeError"),),
    scan_samples=(ScanSample("@ms.jit\ndef f(x): return Tensor(x).{}()", found="diag", not_found="abs"),),
    calls=(CallRule("Tensor.diag", "broke", "compiled"),),
)
