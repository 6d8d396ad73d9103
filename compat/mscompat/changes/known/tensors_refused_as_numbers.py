from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample
from ..support.seen_types import is_scalar_tensor

CHANGE = Change(
    id="tensors-refused-as-numbers",
    title="Many operators refuse a 0-d tensor as an axis, a count or a factor",
    api=("mindspore.ops", "mindspore.Tensor"),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    until="2.8.0",
    title_when_gone="Operators take a 0-d tensor as an axis, a count or a factor again",
    kind_when_gone="added",
    seen="`x.topk(Tensor(1))` and `ops.cumsum(x, Tensor(0))` raise TypeError. On 2.0.0, some other "
    "operators took such a tensor only after a call with the same number.",
    remedy="Convert with `int()` or `float()`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119", "2.7.2", "2.8.0")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::tensor_where_a_number_is_needed",),
    no_shim="it would put a wrapper round every operator",
    scan=(
        Rule(
            lambda use: any(is_scalar_tensor(use.argument(name)) for name in ("axis", "k", "alpha")),
            at="ops.cumsum Tensor.topk Tensor.prod Tensor.subtract",
            error="TypeError",
        ),
    ),
    scan_samples=(ScanSample("ops.cumsum(x, {})", found="Tensor(0)", not_found="0"),),
    calls=(
        CallRule("*", "broke", "0-d", 'Failed calling \\w+ with "[^"]*\\b(axis|offset|beta|initial)=Tensor'),
        CallRule("Tensor.subtract", "broke", "0-d", "must be Number but got Tensor"),
        CallRule(
            "Tensor.topk Tensor.prod Tensor.argsort Tensor.isclose Tensor.index_add",
            "broke",
            "0-d",
            "Failed calling",
        ),
        CallRule(
            "ops.adaptive_max_pool2d ops.AdaptiveMaxPool2D",
            "broke",
            "0-d order",
            "Cannot iterate over a scalar",
        ),
        CallRule("*.diagonal", "broke", error="offset=Tensor"),
    ),
)
