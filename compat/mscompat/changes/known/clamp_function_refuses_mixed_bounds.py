from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import ScanSample
from ..support.seen_types import mixes_bounds, on_operands

CHANGE = Change(
    id="clamp-function-refuses-mixed-bounds",
    title="`ops.clamp` refuses a tensor as one bound and a number as the other",
    api=("mindspore.ops.clamp", "mindspore.ops.clip"),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="`ops.clamp(x, Tensor(1.0), 2)` raises TypeError. So does `Tensor.clamp`, if the bound that is a "
    "tensor has axes.",
    remedy="Give two numbers, or two tensors.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/arguments.py::mixed_bounds_that_stay_refused",),
    no_shim="giving two tensors is simpler than a wrapper round each spelling",
    scan=on_operands(mixes_bounds, "ops.clamp ops.clip", error="TypeError"),
    scan_samples=(ScanSample("ops.clamp(x, Tensor(1.0), {})", found="2", not_found="Tensor(2.0)"),),
    calls=(
        CallRule("ops.clamp ops.clip", "broke", "number|numpy-number", "Failed calling ClampTensor"),
        CallRule(
            "Tensor.clamp Tensor.clip", "broke", "number|numpy-number -0-d", "Failed calling cl(amp|ip)"
        ),
    ),
)
