import ast

from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import ScanSample
from ..support.seen_types import refusing_sequences

CHANGE = Change(
    id="assignment-refuses-sequence",
    title="`*=` and its like refuse a list or a tuple",
    api=(
        "mindspore.Tensor.__imul__",
        "mindspore.Tensor.__itruediv__",
        "mindspore.Tensor.__iadd__",
        "mindspore.Tensor.__isub__",
    ),
    kind="breaking",
    since="2.6.0",
    seen="`boxes *= (w, h, w, h)` raises TypeError.",
    remedy="Make a Tensor of the list.",
    evidence=Evidence(measured=("2.5.0.dev20250119", "2.6.0.dev20250323")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/arguments.py::product_in_place_with_a_sequence",),
    no_shim="the methods are native, and making a Tensor is simpler",
    scan=refusing_sequences(ast.AugAssign, "Tensor.__mul__ Tensor.__truediv__"),
    scan_samples=(ScanSample("x = Tensor(x); x *= {}", found="(w, h)", not_found="w"),),
    calls=(CallRule("Tensor.__i*__", "broke", error=r"calling \w+_ with .*(Tuple|List)<"),),
)
