from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import ScanSample, removed_keyword

CHANGE = Change(
    id="tensor-internal-keyword-removed",
    title="`Tensor` refuses `internal=`",
    api=("mindspore.Tensor",),
    kind="breaking",
    since="2.7.2",
    seen="`Tensor(data, internal=True)` raises TypeError.",
    remedy="Leave the keyword out.",
    evidence=Evidence(measured=("2.7.1", "2.7.2")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::wrong_argument[internal]",),
    symptoms=(r"'internal' is an invalid keyword argument for Tensor",),
    no_shim="the remedy is to delete one keyword, and `scan` finds each use",
    scan=(removed_keyword("internal"),),
    scan_samples=(ScanSample("Tensor(x{})", found=", internal=True", not_found=""),),
    calls=(CallRule("Tensor", "broke", "internal="),),
)
