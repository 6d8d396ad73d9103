from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="channel-dropout-shares-its-draws",
    title="`dropout2d` and `dropout3d` no longer repeat a mask after a call on a transposed tensor",
    api=(
        "mindspore.ops.dropout2d",
        "mindspore.ops.dropout3d",
        "mindspore.ops.Dropout2D",
        "mindspore.ops.Dropout3D",
    ),
    kind="silent",
    since="2.7.1",
    seen="A call on a transposed tensor and the next call on a plain one both drew the first mask of the "
    "sequence. The second now draws the next mask, so the later masks of a run move too.",
    remedy="Record the expected masks again.",
    evidence=Evidence(measured=("2.7.0", "2.7.1")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/results.py::second_mask_of_channel_dropout",),
    no_shim="the state of the draws is inside the kernel",
    no_scan="the code does not show whether a tensor is a view",
    calls=(CallRule("ops.dropout[23]d ops.Dropout[23]D", "values"),),
)
