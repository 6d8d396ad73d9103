from ..calls import CallRule
from ..model import Change, Evidence
from ..support import negative_padding

CHANGE = Change(
    id="negative-padding-wrong-when-repeated",
    title="On the CPU, constant padding by a negative amount gives wrong values when it is repeated",
    api=negative_padding.API,
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="`ops.pad(x, (-1, 1))` is right at first. From the third call with the same shape, it takes the "
    "wrong elements, with no error. Compiled code has this fault on 2.0.0 too.",
    remedy="Crop with a slice, and pad only by amounts of 0 or more.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/repeated_calls.py::negative_padding_is_the_same_in_every_call",),
    undo=negative_padding.crop_before_padding,
    shim_limits=negative_padding.LIMITS,
    scan=negative_padding.RULES,
    scan_samples=negative_padding.SAMPLES,
    calls=(CallRule("ops.pad ops.PadV3 nn.ZeroPad2d nn.ConstantPad[123]d", "values not-finite", "negative"),),
)
