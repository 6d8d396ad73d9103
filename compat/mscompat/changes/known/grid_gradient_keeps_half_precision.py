from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="grid-gradient-keeps-half-precision",
    title="The gradient of `affine_grid` of Float16 is Float16",
    api=("mindspore.ops.affine_grid",),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="It was Float32.",
    remedy="Cast the matrix to Float32 if the gradient may be large.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/conversions.py::gradient_of_a_grid_in_half_precision",),
    no_shim="the gradient is defined in native code",
    no_scan="the source does not show whether a gradient flows through the call",
    calls=(CallRule("ops.affine_grid ops.AffineGrid", "dtype", "gradient float16"),),
)
