from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample
from ..support.seen_types import is_number

CHANGE = Change(
    id="numbers-refused-as-tensors",
    title="`assign_add` and `batch_norm` refuse a number in place of a tensor",
    api=(
        "mindspore.ops.assign_add",
        "mindspore.ops.assign_sub",
        "mindspore.ops.batch_norm",
        "mindspore.ops.UniqueConsecutive",
    ),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="`ops.batch_norm(x, 0.5, ...)`, with a number as the mean, raises TypeError.",
    remedy="Pass tensors.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=(
        "operators/refusals.py::number_where_a_tensor_is_needed[assign_add]",
        "operators/refusals.py::number_where_a_tensor_is_needed[batch_norm]",
    ),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    scan=(
        Rule(
            lambda use: any(is_number(use.argument(name)) for name in ("variable", "running_mean")),
            at="ops.assign_add ops.assign_sub ops.batch_norm",
            error="TypeError",
        ),
    ),
    scan_samples=(ScanSample("ops.batch_norm(x, {}, var, weight, bias)", found="0.5", not_found="mean"),),
    calls=(
        CallRule(
            "ops.assign_* ops.Assign[AS]* ops.batch_norm ops.UniqueConsecutive",
            "broke",
            "number|numpy-number",
            "Failed calling",
        ),
    ),
)
