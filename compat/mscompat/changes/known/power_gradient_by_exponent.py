from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import ScanSample
from ..support.seen_types import on_operands, spelt

CHANGE = Change(
    id="power-gradient-by-exponent",
    title="The gradient of a power by its exponent is NaN for a negative base, and 0 for a base of 0",
    api=("mindspore.ops.pow", "mindspore.ops.Pow", "mindspore.Tensor.pow", "mindspore.Tensor.__pow__"),
    kind="silent",
    since="2.8.0",
    seen="It was the other way round: 0 for a negative base, and NaN for a base of 0. So a learned "
    "exponent, as in GeM pooling, now becomes NaN once a negative value reaches it.",
    remedy="Clamp the base to a small positive number.",
    evidence=Evidence(measured=("2.7.2", "2.8.0")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/gradients.py::of_a_power_by_its_exponent",),
    no_shim="the gradient is defined in native code",
    scan=on_operands(
        lambda operands, place: operands[1].is_instance("Parameter"), spelt("pow", "__pow__"), "ops.Pow"
    ),
    scan_samples=(ScanSample("ops.pow(x, {}(p))", found="Parameter", not_found="float"),),
    calls=(
        CallRule(
            "*.pow *.Pow *.__*pow__ ops.scalar_pow ops.tensor_pow *.float_power *.pow_",
            "not-finite",
            "gradient",
        ),
    ),
)
