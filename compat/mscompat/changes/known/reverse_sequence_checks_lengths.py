from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="reverse-sequence-checks-lengths",
    title="On the CPU, `reverse_sequence` refuses a length that is negative or too large",
    api=("mindspore.ops.reverse_sequence", "mindspore.Tensor.reverse_sequence"),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="The call ran, and now raises RuntimeError.",
    remedy="Clamp the lengths to the size of the axis.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::sequence_of_negative_length_reversed",),
    symptoms=(r"RuntimeError: Invalid seq_lengths\[",),
    no_shim="the change is inside the kernel",
    no_scan="it depends on the values that flow through the call",
    calls=(CallRule("*.reverse_sequence ops.ReverseSequence", "broke", error="Invalid seq_lengths"),),
)
