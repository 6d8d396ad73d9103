from __future__ import annotations

from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Place, ScanSample, Value
from ..support.seen_types import differ_in_type, on_operands, spelt


def _has_two_types(operands: list[Value], place: Place) -> bool:
    return differ_in_type(operands[:2])


CHANGE = Change(
    id="matmul-needs-one-type",
    title="`matmul` refuses operands of two types",
    api=("mindspore.ops.matmul", "mindspore.Tensor.matmul", "mindspore.Tensor.__matmul__"),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="Unless both were matrices, the second was cast to the type of the first. Now it raises TypeError, "
    "as for a Float32 batch and a Float16 weight.",
    remedy="Cast one operand first.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/arguments.py::matrix_product_of_two_types",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    symptoms=(r"TypeError: For 'MatMulExt', the type of 'x2' should be same as 'x1'",),
    scan=on_operands(_has_two_types, spelt("matmul", "__matmul__"), error="TypeError"),
    scan_samples=(
        ScanSample(
            "ops.matmul(Tensor(x, ms.float32), Tensor(y, ms.{}))", found="float16", not_found="float32"
        ),
    ),
    calls=(
        CallRule(
            "*", "broke", error=r"For 'MatMulExt', the type of|primitive\[MatMulExt\], the input type must"
        ),
    ),
)
