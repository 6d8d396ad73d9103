from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="median-passes-nan",
    title="On the CPU, the median of a row that holds NaN is NaN",
    api=("mindspore.ops.median", "mindspore.Tensor.median", "mindspore.ops.Median"),
    kind="silent",
    since="2.6.0",
    seen="It was one of the row's elements, which depended on where the NaN stood.",
    remedy="Remove NaN first.",
    evidence=Evidence(measured=("2.5.0.dev20250119", "2.6.0.dev20250323")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/edges.py::median_beside_nan",),
    no_shim="the old kernel is gone",
    no_scan="it depends on the values that flow through the call",
    calls=(CallRule("*.median ops.Median", "values not-finite", "nan"),),
)
