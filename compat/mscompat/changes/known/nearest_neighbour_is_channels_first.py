from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="nearest-neighbour-is-channels-first",
    title="`ops.ResizeNearestNeighborV2` takes images as NCHW, not as NHWC",
    api=("mindspore.ops.ResizeNearestNeighborV2",),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="The same call resizes other axes, with no error: (1, 3, 4, 5) to 2 by 2 was (1, 2, 2, 5), and is "
    "(1, 3, 2, 2).",
    remedy="Transpose the images, or use `ops.interpolate`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/result_types.py::nearest_neighbour_primitive",),
    no_shim="MindSpore's own `interpolate` calls it with the new layout",
    scan=(Rule(),),
    scan_samples=(
        ScanSample("ops.{}()", found="ResizeNearestNeighborV2", not_found="ResizeNearestNeighbor"),
    ),
    calls=(
        CallRule("ops.ResizeNearestNeighborV2", "shape values"),
        CallRule("ops.ResizeNearestNeighborV2", "broke", error="size value must be greater than 0"),
    ),
)
