from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample
from ..support.seen_types import input_dtype

CHANGE = Change(
    id="margin-loss-crashes-in-half-precision",
    title="On the CPU, `multi_margin_loss` of Float16 with no `weight` kills the process",
    api=("mindspore.ops.multi_margin_loss",),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    until="2.7.0",
    title_when_gone="`multi_margin_loss` of Float16 no longer kills the process",
    kind_when_gone="added",
    seen="It gave the loss. The process now ends with a segmentation fault.",
    remedy="Cast to Float32 first.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119", "2.6.0.dev20250323", "2.7.0")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::margin_loss_in_half_precision",),
    no_shim="the fault is inside MindSpore's native code",
    scan=(Rule(lambda use: input_dtype(use) == "float16" and use.omits("weight"), error="RuntimeError"),),
    scan_samples=(
        ScanSample("ops.multi_margin_loss(Tensor(x, ms.{}), y)", found="float16", not_found="float32"),
    ),
    calls=(CallRule("ops.multi_margin_loss ops.MultiMarginLoss", "crashed", "float16"),),
)
