from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample
from ..support.seen_types import input_dtype

CHANGE = Change(
    id="margin-loss-refuses-half-precision",
    title="On the CPU, `multi_margin_loss` of Float16 with no `weight` raises",
    api=("mindspore.ops.multi_margin_loss",),
    kind="breaking",
    since="2.7.0",
    seen="It raises RuntimeError, which says that the weight's address is null. 2.0.0 gave the loss.",
    remedy="Cast to Float32 first.",
    evidence=Evidence(measured=("2.6.0.dev20250323", "2.7.0")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::margin_loss_in_half_precision",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    scan=(Rule(lambda use: input_dtype(use) == "float16" and use.omits("weight"), error="RuntimeError"),),
    scan_samples=(
        ScanSample("ops.multi_margin_loss(Tensor(x, ms.{}), y)", found="float16", not_found="float32"),
    ),
    calls=(CallRule("ops.multi_margin_loss ops.MultiMarginLoss", "broke", "float16", "weight_addr"),),
)
