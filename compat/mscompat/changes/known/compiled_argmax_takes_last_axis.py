from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="compiled-argmax-takes-last-axis",
    title="In compiled code, `Tensor.argmax()` with no axis works along the last axis",
    api=("mindspore.Tensor.argmax",),
    kind="silent",
    since="2.5.0",
    seen="It gave one position in the flattened tensor, as it still does in PyNative mode. It now "
    "gives a position for each row.",
    remedy="Write `x.reshape(-1).argmax(0)`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/methods.py::position_of_the_largest_in_compiled_code",),
    last_without="2.0.0",
    no_shim="compiled code calls the operator with no Python in between",
    scan=(Rule(lambda use: use.omits("axis"), beside="jit"),),
    scan_samples=(ScanSample("@ms.jit\ndef f(x): return Tensor(x).argmax({})", found="", not_found="0"),),
    calls=(CallRule("Tensor.argmax", "shape", "compiled"),),
)
