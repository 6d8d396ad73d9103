from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="argmin-drops-kept-dimension",
    title="`Tensor.argmin(keepdims=True)` with no axis gives a 0-d tensor",
    api=("mindspore.Tensor.argmin",),
    kind="silent",
    since="2.5.0",
    seen="The result had the shape `(1,)`.",
    remedy="Reshape the result.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/methods.py::position_of_the_least_with_kept_dimensions",),
    last_without="2.0.0",
    no_shim="graphs do not go through the methods of Tensor, so the two modes would disagree",
    scan=(Rule(lambda use: use.omits("axis") and use.constant("keepdims") is True),),
    scan_samples=(ScanSample("Tensor(x).argmin({}keepdims=True)", found="", not_found="axis=0, "),),
    calls=(CallRule("Tensor.argmin", "shape", "keepdims="),),
)
