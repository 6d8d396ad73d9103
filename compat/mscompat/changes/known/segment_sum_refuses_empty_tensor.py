from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="segment-sum-refuses-empty-tensor",
    title="On the CPU, `unsorted_segment_sum` refuses a tensor of no elements",
    api=("mindspore.ops.unsorted_segment_sum",),
    kind="breaking",
    since="2.7.0",
    seen="It gave zeros, as for a graph with no edges. It now raises RuntimeError.",
    remedy="Test the size first, and use `ops.zeros`.",
    evidence=Evidence(measured=("2.6.0.dev20250323", "2.7.0")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::tensor_of_no_elements[segment sum]",),
    symptoms=(r"'UnsortedSegmentSum', loop_size_ should be greater than 0",),
    no_shim="the change is inside the kernel",
    no_scan="it depends on the shapes that flow through the call",
    calls=(CallRule("ops.unsorted_segment_sum ops.UnsortedSegmentSum", "broke", "empty", "loop_size_"),),
)
