import ast

from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import ScanSample
from ..support.seen_types import refusing_sequences

CHANGE = Change(
    id="modulo-refuses-sequence",
    title="`%` refuses a tuple beside a tensor",
    api=("mindspore.Tensor.__mod__", "mindspore.Tensor.__rmod__"),
    kind="breaking",
    since="2.7.0",
    seen="`x % (2, 3)` and `(2, 3) % x` raise TypeError.",
    remedy="Make a Tensor of the tuple.",
    evidence=Evidence(measured=("2.6.0.dev20250323", "2.7.0")),
    declared_note="the notes were not read for this change",
    witnesses=(
        "operators/refusals.py::arithmetic_with_a_tuple[modulo]",
        "operators/refusals.py::arithmetic_with_a_tuple[modulo, tuple first]",
    ),
    symptoms=(r"rmod\(\): argument 'input' .* must be Number, not tuple",),
    no_shim="graphs do not go through the methods of Tensor, so the two modes would disagree",
    scan=refusing_sequences(ast.BinOp, "Tensor.__mod__ Tensor.__rmod__"),
    scan_samples=(ScanSample("Tensor(x) % {}", found="(2, 3)", not_found="2"),),
    calls=(
        CallRule(
            "Tensor.__*mod__ ops.scalar_mod",
            "broke",
            error="must be Number, not tuple|calling __mod__ with .*Tuple<",
        ),
    ),
)
