from __future__ import annotations

from typing import Any

from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch
from ..rules import Rule, ScanSample, Use
from ..support.seen_types import input_dtype


def undo(patch: Patch) -> None:
    from mindspore import Tensor, mint, ops

    primitive = ops.CumProd()

    def cumprod(input: Any, dim: Any, dtype: Any = None) -> Any:
        """It is plain enough for the graph compiler."""
        products = primitive(input, dim)
        return products if dtype is None else products.astype(dtype)

    for home in (ops, ops.function, ops.functional, mint, Tensor):
        patch.set(home, "cumprod", cumprod)


def _has_integers(use: Use) -> bool:
    return any("int" in each for each in (input_dtype(use), *use.names("dtype")))


CHANGE = Change(
    id="cumprod-widens-integers",
    title="`cumprod` of integers is Int64, and `dtype` is applied before the product",
    api=("mindspore.ops.cumprod", "mindspore.Tensor.cumprod", "mindspore.mint.cumprod"),
    kind="silent",
    since="2.10.0",
    seen="The result had the input's type, and wrapped round. With `dtype`, the result was cast; now the "
    "input is, so 1.5 times 3 as integers is 3, not 4. Booleans are taken too. `ops.CumProd` behaves as "
    "before.",
    remedy="Pass the input's own type as `dtype`, and cast the result yourself.",
    evidence=Evidence(measured=("2.9.0", "2.10.0"), read="ops/function/math_func.py of both wheels"),
    declared_note="the notes were not read for this change",
    witnesses=("operators/results.py::cumulative_product",),
    undo=undo,
    scan=(Rule(_has_integers),),
    scan_samples=(
        ScanSample("Tensor(x, ms.{}).cumprod(0)", found="int32", not_found="float32"),
        ScanSample("ops.cumprod(x, 0, dtype=ms.{})", found="int32", not_found="float32"),
    ),
    calls=(
        CallRule("*.cumprod", "dtype", "-float32 -float16 -float64"),
        CallRule("*.cumprod", "values", "dtype="),
        CallRule("*.cumprod", "fixed", "bool"),
    ),
)
