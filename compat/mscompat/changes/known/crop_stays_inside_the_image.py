from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="crop-stays-inside-the-image",
    title="On the CPU, `crop_and_resize` with `bilinear_v2` repeats the border for a box that passes the "
    "image",
    api=("mindspore.ops.crop_and_resize", "mindspore.ops.CropAndResize"),
    kind="silent",
    since="2.9.0",
    seen="It read beyond the row or the image, and so gave other pixels or garbage, or killed the process.",
    remedy="On earlier releases, clip the boxes to the range from 0 to 1.",
    evidence=Evidence(measured=("2.8.0", "2.9.0")),
    declared_note="the notes of 2.9.0 could not be read whole",
    witnesses=("operators/results.py::crop_beyond_the_image",),
    no_shim="nobody can want the garbage back",
    scan=(Rule(lambda use: use.constant("method") == "bilinear_v2"),),
    scan_samples=(ScanSample("ops.CropAndResize(method='{}')", found="bilinear_v2", not_found="bilinear"),),
    calls=(CallRule("ops.crop_and_resize ops.CropAndResize", "values not-finite fixed", "bilinear_v2"),),
)
