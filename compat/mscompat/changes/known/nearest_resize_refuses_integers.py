from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample
from ..support.seen_types import input_dtype

CHANGE = Change(
    id="nearest-resize-refuses-integers",
    title="On the CPU, resizing to the nearest neighbour refuses most integer types",
    api=(
        "mindspore.ops.interpolate",
        "mindspore.ops.upsample",
        "mindspore.nn.Upsample",
        "mindspore.ops.ResizeNearestNeighborV2",
    ),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="`ops.interpolate(mask, size, mode='nearest')` of an Int32 mask raises TypeError.",
    remedy="Cast to Float32, resize, and cast back.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::integers_resized_to_the_nearest",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    scan=(
        Rule(
            lambda use: input_dtype(use).startswith("int") and use.constant("mode", "nearest") == "nearest",
            at="ops.interpolate ops.upsample",
            error="TypeError",
        ),
    ),
    scan_samples=(
        ScanSample("ops.interpolate(Tensor(x, ms.{}), size=(3, 3))", found="int32", not_found="float32"),
    ),
    calls=(
        CallRule(
            "ops.interpolate ops.upsample nn.Upsample ops.ResizeNearestNeighborV2",
            "broke",
            "int8|int16|int32|int64",
            "Kernel select failed",
        ),
    ),
)
