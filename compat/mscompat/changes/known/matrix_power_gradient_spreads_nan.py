from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="matrix-power-gradient-spreads-nan",
    title="The gradient of `MatrixPower` is NaN in more places if the matrix holds one",
    api=("mindspore.ops.MatrixPower",),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="Elements of the gradient that did not depend on the NaN were finite.",
    remedy="Keep NaN out of the matrix.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/special_values.py::gradient_of_a_matrix_power_at_nan",),
    no_shim="the gradient is defined in native code",
    no_scan="it depends on the values that flow through the call",
    calls=(CallRule("ops.MatrixPower *.matrix_power", "not-finite", "gradient nan"),),
)
