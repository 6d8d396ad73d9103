from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="added-assignment-passes-gradient",
    title="`assign_add` and `assign_sub` let the gradient through to the Parameter",
    api=("mindspore.ops.assign_add", "mindspore.ops.assign_sub"),
    kind="silent",
    since="2.7.0",
    seen="For a Float16 Parameter and an Int32 value, the gradient of the result was 0, and is 1.",
    remedy="Call `ops.stop_gradient` on the result.",
    evidence=Evidence(measured=("2.6.0.dev20250323", "2.7.0")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/conversions.py::gradient_through_an_added_assignment",),
    no_shim="the gradient is defined in native code",
    no_scan="the source does not show whether a gradient flows through the call",
    calls=(CallRule("ops.assign_add ops.assign_sub ops.AssignAdd ops.AssignSub", "values", "gradient"),),
)
