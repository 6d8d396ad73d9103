from __future__ import annotations

from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample, Use


def _has_no_axes(use: Use) -> bool:
    axes = use.argument("axis")
    return axes.kind == "tuple" and axes.is_complete and len(axes.contents()) == 1


CHANGE = Change(
    id="logsumexp-drops-all-axes",
    title="`logsumexp` over `()` gives a 0-d tensor",
    api=("mindspore.ops.logsumexp", "mindspore.Tensor.logsumexp"),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="It kept each axis, with a length of 1, although `keep_dims` was False.",
    remedy="Ask to keep the dimensions, or reshape the result.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/conversions.py::logsumexp_over_all_axes",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    scan=(Rule(_has_no_axes),),
    scan_samples=(ScanSample("ops.logsumexp(x, {})", found="()", not_found="1"),),
    calls=(CallRule("*.logsumexp", "shape"),),
)
