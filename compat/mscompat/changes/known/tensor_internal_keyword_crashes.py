from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="tensor-internal-keyword-crashes",
    title="`Tensor(data, internal=True)` kills the process",
    api=("mindspore.Tensor",),
    kind="breaking",
    since="2.6.0",
    until="2.7.2",
    title_when_gone="`Tensor(data, internal=True)` no longer kills the process",
    kind_when_gone="added",
    seen="It made a tensor. The process now ends with SIGABRT.",
    remedy="Leave the keyword out.",
    evidence=Evidence(measured=("2.5.0.dev20250119", "2.6.0.dev20250323", "2.7.1", "2.7.2")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::wrong_argument[internal]",),
    no_shim="the fault is inside MindSpore's native code",
    scan=(Rule(lambda use: use.constant("internal") is True, error="TypeError"),),
    scan_samples=(ScanSample("Tensor(x{})", found=", internal=True", not_found=""),),
    calls=(CallRule("Tensor", "crashed", "internal="),),
)
