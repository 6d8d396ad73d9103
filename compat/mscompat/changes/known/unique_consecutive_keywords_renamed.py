from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import ScanSample, removed_keyword

CHANGE = Change(
    id="unique-consecutive-keywords-renamed",
    title="`unique_consecutive` takes `return_inverse` and `dim`, not `return_idx` and `axis`",
    api=("mindspore.ops.unique_consecutive", "mindspore.Tensor.unique_consecutive"),
    kind="breaking",
    since="2.6.0",
    seen="The old keywords raise TypeError.",
    remedy="Pass the arguments by position, which works on every release.",
    evidence=Evidence(measured=("2.5.0.dev20250119", "2.6.0.dev20250323")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::unique_runs_by_keywords",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    scan=(
        removed_keyword("return_idx"),
        removed_keyword("axis"),
    ),
    scan_samples=(ScanSample("ops.unique_consecutive(x, {}True)", found="return_idx=", not_found=""),),
    calls=(CallRule("*.unique_consecutive", "broke", "return_idx=|axis=", "unexpected keyword"),),
)
