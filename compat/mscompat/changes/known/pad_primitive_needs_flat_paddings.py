from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="pad-primitive-needs-flat-paddings",
    title="`ops.PadV3` refuses paddings with more than one axis",
    api=("mindspore.ops.PadV3",),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="The call raises ValueError.",
    remedy="Flatten the paddings.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::padding_primitive_given_a_column",),
    symptoms=(r"primitive\[PadV3\], the paddings_dim must be equal to 1",),
    no_shim="the remedy is a small edit, and the error shows each place",
    no_scan="it depends on the shapes that flow through the call",
    calls=(CallRule("ops.PadV3", "broke", error="paddings_dim must be equal to 1"),),
)
