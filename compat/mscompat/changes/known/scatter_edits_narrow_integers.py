from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="scatter-edits-narrow-integers",
    title="On the CPU, `scatter_max` and its like edit a Parameter of Int16",
    api=(
        "mindspore.ops.scatter_max",
        "mindspore.ops.scatter_min",
        "mindspore.ops.scatter_mul",
        "mindspore.ops.scatter_div",
        "mindspore.ops.ScatterSub",
    ),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="They gave the right result, but left the Parameter as it was.",
    remedy="On 2.0.0, use Int32.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/results.py::scattering_into_narrow_integers",),
    no_shim="the old kernel is gone",
    no_scan="the code seldom shows the type of the Parameter",
    calls=(
        CallRule("ops.scatter_* ops.Scatter[DMS]*", "values", "parameter int16|int8|uint8|float64|int64"),
    ),
)
