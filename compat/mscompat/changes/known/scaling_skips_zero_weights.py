from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="scaling-skips-zero-weights",
    title="On the CPU, `ScaleAndTranslate` no longer spreads NaN to pixels that have no weight",
    api=("mindspore.ops.ScaleAndTranslate",),
    kind="silent",
    since="2.7.1",
    seen="NaN or infinity in one pixel also reached results that take nothing from that pixel. Those are "
    "now finite. A scale of NaN raised RuntimeError, and now gives zeros.",
    remedy="Check images for NaN before they are scaled.",
    evidence=Evidence(measured=("2.7.0", "2.7.1")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/edges.py::scaled_image_with_nan",),
    no_shim="the old kernel is gone",
    no_scan="it depends on the values that flow through the call",
    calls=(CallRule("ops.ScaleAndTranslate", "not-finite fixed", "nan|inf"),),
)
