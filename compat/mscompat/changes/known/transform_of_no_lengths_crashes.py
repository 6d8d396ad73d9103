from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="transform-of-no-lengths-crashes",
    title="On the CPU, `fft2` and `fftn` with `s=()` kill the process",
    api=("mindspore.ops.fft2", "mindspore.ops.fftn", "mindspore.ops.ifft2", "mindspore.ops.ifftn"),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="The process ends with a segmentation fault. 2.0.0 refused real inputs with TypeError.",
    remedy="Pass `s=None`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::wrong_argument[fft2]",),
    no_shim="the fault is inside MindSpore's native code",
    no_scan="the call fails on both sides",
    calls=(CallRule("ops.fft[2n] ops.ifft[2n]", "crashed", "s="),),
)
