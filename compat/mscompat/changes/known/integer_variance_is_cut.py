from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample
from ..support.seen_types import dtype_of

CHANGE = Change(
    id="integer-variance-is-cut",
    title="`ops.var` and `ops.std` of integers lose their fraction if `ddof` is neither 0 nor 1",
    api=("mindspore.ops.var", "mindspore.ops.std", "mindspore.ops.var_mean", "mindspore.ops.std_mean"),
    kind="silent",
    since="2.9.0",
    seen="The variance was Float32, and is now Int64. So 19.5 becomes 19, and a small deviation becomes 0.",
    remedy="Cast to Float32 first. Every release rounds the mean of integers.",
    evidence=Evidence(measured=("2.8.0", "2.9.0"), read="ops/function/math_func.py of both wheels"),
    declared_note="the notes of 2.9.0 could not be read whole",
    witnesses=("operators/results.py::variance_of_integers",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    scan=(
        Rule(lambda use: "int" in dtype_of(use.argument("input")) and use.passes("ddof", other_than=(0, 1))),
    ),
    scan_samples=(ScanSample("ops.var(Tensor(x, ms.{}), ddof=2)", found="int32", not_found="float32"),),
    calls=(CallRule("ops.var ops.std ops.var_mean ops.std_mean", "values dtype", "int32|int64|uint8"),),
)
