from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="index-fill-value-has-no-gradient",
    title="The gradient of `index_fill` by its value is 0",
    api=("mindspore.ops.index_fill", "mindspore.Tensor.index_fill"),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="It was the sum over the places that were filled. So a learned fill value no longer trains.",
    remedy="Use `ops.where` with a mask.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/gradients.py::of_the_value_of_index_fill",),
    no_shim="the gradient is defined in native code",
    scan=(Rule(lambda use: use.argument("value").is_instance("Parameter")),),
    scan_samples=(ScanSample("ops.index_fill(x, 1, index, {}(v))", found="Parameter", not_found="Tensor"),),
    calls=(CallRule("*.index_fill ops.IndexFill", "values", "gradient"),),
)
