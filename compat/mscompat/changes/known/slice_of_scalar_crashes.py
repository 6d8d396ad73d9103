from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="slice-of-scalar-crashes",
    title="Assigning to a slice of a 0-d tensor kills the process",
    api=("mindspore.Tensor.__setitem__",),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    until="2.8.0",
    title_when_gone="Assigning to a slice of a 0-d tensor raises TypeError again",
    kind_when_gone="added",
    seen="It raised TypeError. The process now ends with a segmentation fault.",
    remedy="Assign with `x[...] = value`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119", "2.7.2", "2.8.0")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::wrong_argument[slice]",),
    no_shim="the fault is inside MindSpore's native code",
    no_scan="the call fails on both sides",
    calls=(CallRule("Tensor.__setitem__", "crashed", "0-d"),),
)
