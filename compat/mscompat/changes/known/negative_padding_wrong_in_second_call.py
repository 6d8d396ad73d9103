from ..calls import CallRule
from ..model import Change, Evidence
from ..support import negative_padding

CHANGE = Change(
    id="negative-padding-wrong-in-second-call",
    title="On the CPU, constant padding by a negative amount is wrong from the second call",
    api=negative_padding.API,
    kind="silent",
    since="2.7.1",
    seen="`ops.pad(x, (-1, 1))` takes the wrong elements from the second call with the same shape. Before, "
    "the first two calls were right.",
    remedy="Crop with a slice, and pad only by amounts of 0 or more.",
    evidence=Evidence(measured=("2.7.0", "2.7.1")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/repeated_calls.py::second_call_with_negative_padding",),
    undo=negative_padding.crop_before_padding,
    shim_limits=negative_padding.LIMITS,
    scan=negative_padding.RULES,
    scan_samples=negative_padding.SAMPLES,
    calls=(CallRule("ops.pad ops.PadV3 nn.ZeroPad2d nn.ConstantPad[123]d", "values not-finite", "negative"),),
)
