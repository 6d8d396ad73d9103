from __future__ import annotations

from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Place, ScanSample, Value
from ..support.seen_types import dtype_of, is_scalar_tensor, on_operands


def _may_have_been_cast(operands: list[Value], place: Place) -> bool:
    first, second = map(dtype_of, operands[:2])
    return any(map(is_scalar_tensor, operands[:2])) and first not in ("", second or "float32")


CHANGE = Change(
    id="inner-product-promotes",
    title="`inner` with a 0-d tensor no longer casts the second operand to the type of the first",
    api=("mindspore.ops.inner", "mindspore.Tensor.inner"),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="`ops.inner(Tensor(2), Tensor([0.75]))` was the integer 1, and is 1.5. With a NumPy number, the "
    "result has another type too.",
    remedy="Cast both operands to the type that you want.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/conversions.py::inner_product_with_a_scalar_tensor",),
    no_shim="the old result was wrong",
    scan=on_operands(_may_have_been_cast, "ops.inner Tensor.inner"),
    scan_samples=(ScanSample("ops.inner(Tensor({}), x)", found="2", not_found="2.0"),),
    calls=(CallRule("*.inner", "dtype", "0-d|numpy-number"),),
)
