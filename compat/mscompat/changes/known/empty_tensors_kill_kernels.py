from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="empty-tensors-kill-kernels",
    title="On the CPU, some operators kill the process when they get an empty tensor",
    api=(
        "mindspore.ops.prelu",
        "mindspore.ops.geqrf",
        "mindspore.Tensor.geqrf",
        "mindspore.ops.choice_with_mask",
        "mindspore.ops.matrix_diag_part",
        "mindspore.ops.CTCLoss",
    ),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="The process ends with SIGFPE or SIGSEGV. On 2.0.0, such a tensor could not be made, and "
    "ValueError was raised.",
    remedy="Test the size first.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::kernel_given_no_elements",),
    no_shim="the fault is inside MindSpore's native code",
    no_scan="it depends on the shapes that flow through the call",
    calls=(
        CallRule(
            "*.geqrf ops.Geqrf ops.prelu ops.PReLU ops.CTCLoss ops.HSVToRGB ops.MatrixSolveLs "
            "ops.matrix_diag_part ops.MatrixDiagPartV3 ops.choice_with_mask ops.RandomChoiceWithMask",
            "crashed",
            "empty",
        ),
    ),
)
