from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import ScanSample, removed_keyword

CHANGE = Change(
    id="transpose-argument-renamed",
    title="`ops.transpose` calls its permutation `dims`, not `input_perm`",
    api=("mindspore.ops.transpose",),
    kind="breaking",
    since="2.7.1",
    seen="`input_perm=` raises TypeError.",
    remedy="Pass the permutation by position.",
    evidence=Evidence(measured=("2.7.0", "2.7.1"), read="ops/auto_generate/gen_ops_def.py of both wheels"),
    declared_note="the notes were not read for this change",
    witnesses=("operators/arguments.py::transposed_by_keyword",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    symptoms=(r"TypeError: transpose\(\) got an unexpected keyword argument 'input_perm'",),
    scan=(removed_keyword("input_perm"),),
    scan_samples=(ScanSample("ops.transpose(x, {}(1, 0))", found="input_perm=", not_found=""),),
    calls=(
        CallRule("ops.transpose", "broke", "input_perm="),
        CallRule("ops.transpose", "fixed", "dims="),
    ),
)
