from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="numbers-must-be-of-their-kind",
    title="Operators refuse a float as a size or an axis, and a bool as an axis",
    api=(
        "mindspore.ops.zeros",
        "mindspore.Tensor.topk",
        "mindspore.Tensor.argmin",
        "mindspore.Tensor.subtract",
    ),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="`ops.zeros(n / 2)`, `x.topk(1, dim=1.0)` and `x.argmin(axis=True)` raise TypeError. So does a "
    "float as `alpha` for two integer tensors.",
    remedy="Convert with `int()`, or divide with `//`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::number_of_another_kind",),
    no_shim="it would put a wrapper round every operator",
    scan=(
        Rule(
            lambda use: any(isinstance(use.constant(name), float) for name in ("size", "dim")),
            at="ops.zeros Tensor.topk",
            error="TypeError",
        ),
    ),
    scan_samples=(ScanSample("ops.zeros({})", found="4.0", not_found="4"),),
    calls=(
        CallRule("ops.zeros Tensor.topk Tensor.argmin", "broke", error="(size|dim)=float|axis=bool"),
        CallRule("Tensor.subtract", "broke", error="floating alpha need"),
    ),
)
