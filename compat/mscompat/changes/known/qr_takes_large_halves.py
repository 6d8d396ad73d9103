from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample
from ..support.seen_types import input_dtype

CHANGE = Change(
    id="qr-takes-large-halves",
    title="On the CPU, `qr` of Float16 no longer overflows",
    api=("mindspore.ops.qr", "mindspore.Tensor.qr"),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="A matrix with an element of 270 gave NaN. Other results move in their last places.",
    remedy="Nothing, on the way up.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/special_values.py::decomposition_of_large_halves",),
    no_shim="the old result was wrong",
    scan=(Rule(lambda use: input_dtype(use) == "float16"),),
    scan_samples=(ScanSample("ops.qr(Tensor(x, ms.{}))", found="float16", not_found="float32"),),
    calls=(CallRule("*.qr ops.Qr", "values not-finite", "float16"),),
)
