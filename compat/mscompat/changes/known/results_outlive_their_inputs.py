from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="results-outlive-their-inputs",
    title="On the CPU, `Tensor.index_add` and `csr_softmax` no longer give the contents of freed memory",
    api=("mindspore.Tensor.index_add", "mindspore.mint.index_add", "mindspore.ops.csr_softmax"),
    kind="silent",
    since="2.7.1",
    seen="In PyNative mode, the first elements of the result were often garbage, with no error. "
    "`ops.index_add` on a Parameter was right.",
    remedy="On earlier releases, do not trust results of these calls. Use `ops.index_add` on a Parameter.",
    evidence=Evidence(measured=("2.7.0", "2.7.1")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/results.py::result_that_may_lie_in_freed_memory",),
    no_shim="nobody can want the garbage back",
    scan=(Rule(),),
    scan_samples=(ScanSample("Tensor(x).{}(0, index, source)", found="index_add", not_found="index_fill"),),
    calls=(
        CallRule("Tensor.index_add mint.index_add ops.csr_softmax ops.csr_add", "values not-finite flaky"),
    ),
)
