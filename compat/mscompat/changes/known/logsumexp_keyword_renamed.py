from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import ScanSample, removed_keyword

CHANGE = Change(
    id="logsumexp-keyword-renamed",
    title="`logsumexp` takes `dim` and `keepdim`, not `axis` and `keep_dims`",
    api=("mindspore.ops.logsumexp", "mindspore.Tensor.logsumexp"),
    kind="breaking",
    since="2.6.0",
    seen="The old keywords raise TypeError.",
    remedy="Pass the arguments by position.",
    evidence=Evidence(measured=("2.5.0.dev20250119", "2.6.0.dev20250323")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/arguments.py::log_sum_exp_keeping_its_axes",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    scan=(removed_keyword("keep_dims"),),
    scan_samples=(ScanSample("ops.logsumexp(x, 0, {}True)", found="keep_dims=", not_found=""),),
    calls=(CallRule("*.logsumexp", "broke", "axis=|keep_dims=|keepdims="),),
)
