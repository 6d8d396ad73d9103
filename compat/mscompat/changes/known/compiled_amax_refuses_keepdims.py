from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="compiled-amax-refuses-keepdims",
    title="In compiled code, `Tensor.amax` and `Tensor.amin` refuse `keepdims=`",
    api=("mindspore.Tensor.amax", "mindspore.Tensor.amin"),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="The call raises RuntimeError. It still works in PyNative mode.",
    remedy="Pass it by position.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::compiled_amax_with_kept_dimensions",),
    no_shim="compiled code calls the operator with no Python in between",
    scan=(Rule(lambda use: "keepdims" in use.keywords, beside="jit", error="RuntimeError"),),
    scan_samples=(
        ScanSample("@ms.jit\ndef f(x): return Tensor(x).amax(1, {}True)", found="keepdims=", not_found=""),
    ),
    calls=(CallRule("Tensor.am[ai][xn]", "broke", "compiled keepdims="),),
)
