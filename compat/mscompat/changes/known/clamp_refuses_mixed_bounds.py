from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import ScanSample
from ..support.seen_types import mixes_bounds, on_operands

CHANGE = Change(
    id="clamp-refuses-mixed-bounds",
    title="`Tensor.clamp` refuses a 0-d tensor as one bound and a number as the other",
    api=("mindspore.Tensor.clamp", "mindspore.Tensor.clip", "mindspore.mint.clamp", "mindspore.mint.clip"),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    until="2.8.0",
    title_when_gone="`Tensor.clamp` takes a 0-d tensor as one bound and a number as the other again",
    kind_when_gone="added",
    seen="`x.clamp(Tensor(1.0), 2)` raises TypeError.",
    remedy="Give two numbers, or two tensors.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119", "2.7.2", "2.8.0")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/arguments.py::clamped_by_a_tensor_and_a_number",),
    no_shim="giving two tensors is simpler than a wrapper round each spelling",
    scan=on_operands(mixes_bounds, "Tensor.clamp Tensor.clip", error="TypeError"),
    scan_samples=(ScanSample("Tensor(x).clamp(Tensor(1.0), {})", found="2", not_found="Tensor(2.0)"),),
    calls=(
        CallRule(
            "Tensor.clamp Tensor.clip mint.clamp mint.clip",
            "broke",
            "number",
            "Failed calling (clamp|clip|ClampTensor)",
        ),
    ),
)
