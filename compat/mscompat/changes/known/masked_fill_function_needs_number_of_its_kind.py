from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch
from ..rules import Rule, ScanSample
from ..support.operands import NOT_COMPILED, Spellings, convert_operands, numbers_of_the_tensors_kind
from ..support.seen_types import fills_with_another_kind


def undo(patch: Patch) -> None:
    convert_operands(patch, Spellings(["MaskedFill"]), numbers_of_the_tensors_kind)


CHANGE = Change(
    id="masked-fill-function-needs-number-of-its-kind",
    title="On the CPU, `ops.masked_fill` refuses an integer for a float tensor, and a float for an integer "
    "tensor",
    api=("mindspore.ops.masked_fill",),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="`ops.masked_fill(x, mask, 0)` of a Float32 tensor raises TypeError. The number was cast to the "
    "type of the tensor.",
    remedy="Write `0.0` for a float tensor, and `0` for an integer tensor.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::floats_filled_with_an_integer_by_the_function",),
    undo=undo,
    shim_limits=NOT_COMPILED,
    scan=(Rule(fills_with_another_kind, error="TypeError"),),
    scan_samples=(
        ScanSample("ops.masked_fill(Tensor(x, ms.float32), mask, {})", found="0", not_found="0.0"),
    ),
    calls=(CallRule("ops.masked_fill", "broke", "number", r"Select CPU operator\[MaskedFill\]"),),
)
