from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import ScanSample
from ..support.seen_types import differ_in_type, on_operands

CHANGE = Change(
    id="more-operators-need-one-type",
    title="`heaviside`, `dense` and `BCELoss` refuse operands of two types",
    api=(
        "mindspore.ops.heaviside",
        "mindspore.Tensor.heaviside",
        "mindspore.ops.dense",
        "mindspore.nn.BCELoss",
        "mindspore.ops.EditDistance",
    ),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="A Float32 input raises TypeError beside a bias, a loss weight or a step value of another type. "
    "One of the two was cast.",
    remedy="Cast all operands to one type.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::operands_of_two_types",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    scan=on_operands(
        lambda operands, place: differ_in_type(operands),
        "ops.heaviside Tensor.heaviside ops.dense",
        error="TypeError",
    ),
    scan_samples=(
        ScanSample(
            "ops.dense(Tensor(x, ms.float32), w, Tensor(b, ms.{}))", found="float16", not_found="float32"
        ),
    ),
    calls=(
        CallRule(
            "*.heaviside ops.Heaviside ops.dense nn.BCELoss ops.EditDistance",
            "broke",
            "mixed",
            "(?i)be (the )?same|have same type",
        ),
    ),
)
