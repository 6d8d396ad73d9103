from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="singular-vectors-change-sign",
    title="On the CPU, `svd` may give singular vectors of the opposite sign",
    api=("mindspore.ops.svd", "mindspore.ops.Svd", "mindspore.Tensor.svd"),
    kind="silent",
    since="2.9.0",
    seen="Some columns of both U and V are negated, so their product is as before. A projection on them, as "
    "in PCA, is mirrored.",
    remedy="Fix the sign of each vector yourself, such as by its largest element.",
    evidence=Evidence(measured=("2.8.0", "2.9.0")),
    declared_note="the notes of 2.9.0 could not be read whole",
    witnesses=("operators/results.py::signs_of_singular_vectors",),
    no_shim="the old kernel is gone",
    scan=(Rule(lambda use: use.constant("compute_uv") is not False),),
    scan_samples=(ScanSample("ops.svd(x, compute_uv={})", found="True", not_found="False"),),
    calls=(CallRule("*.svd ops.Svd", "values", "-nan -inf"),),
)
