from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="gelu-keeps-half-precision",
    title="`ops.gelu` of Float16 gives Float16",
    api=("mindspore.ops.gelu",),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="It gave Float32, so the layers after it ran in Float32 too.",
    remedy="Cast the input to Float32.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/result_types.py::gelu_in_half_precision",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    scan=(Rule(where=lambda place: place.mentions("float16")),),
    scan_samples=(ScanSample("ops.gelu(x.astype(ms.{}))", found="float16", not_found="float32"),),
    calls=(CallRule("ops.gelu", "dtype", "float16"),),
)
