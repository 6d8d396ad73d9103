from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample
from ..support.seen_types import is_scalar_tensor

CHANGE = Change(
    id="segment-product-refuses-scalar-ids",
    title="`unsorted_segment_prod` refuses a 0-d tensor of ids",
    api=("mindspore.ops.unsorted_segment_prod", "mindspore.Tensor.unsorted_segment_prod"),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="The whole input was one segment. The call now raises ValueError.",
    remedy="Give the input and the ids one more axis.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::product_of_one_segment",),
    symptoms=(r"'UnsortedSegmentProd', segment_ids value cannot be 0-D",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    scan=(Rule(lambda use: is_scalar_tensor(use.argument("segment_ids")), error="ValueError"),),
    scan_samples=(ScanSample("ops.unsorted_segment_prod(x, Tensor({}), 2)", found="0", not_found="[0]"),),
    calls=(CallRule("*.unsorted_segment_prod ops.UnsortedSegmentProd", "broke", error="cannot be 0-D"),),
)
