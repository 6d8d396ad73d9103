from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample
from ..support.seen_types import is_scalar_tensor

CHANGE = Change(
    id="sample-count-refuses-tensor",
    title="`random_categorical` refuses a tensor as the number of samples",
    api=("mindspore.ops.random_categorical", "mindspore.ops.RandomCategorical"),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="It raises ValueError.",
    remedy="Convert with `int()`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::number_of_samples_as_a_tensor",),
    symptoms=(r"For 'RandomCategorical', failed to get value 'num_sample'",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    scan=(
        Rule(
            lambda use: is_scalar_tensor(use.argument("num_sample")),
            at="ops.random_categorical",
            error="ValueError",
        ),
    ),
    scan_samples=(ScanSample("ops.random_categorical(x, {})", found="Tensor(2)", not_found="2"),),
    calls=(
        CallRule(
            "ops.random_categorical ops.RandomCategorical", "broke", error="failed to get value 'num_sample'"
        ),
    ),
)
