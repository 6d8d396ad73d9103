from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch
from ..rules import Rule, ScanSample
from ..support.operands import NOT_COMPILED, cast, holds_integers, is_tensor, type_name
from ..support.seen_types import input_dtype, is_number


def undo(patch: Patch) -> None:
    from mindspore import Tensor

    @patch.wrap(Tensor, "searchsorted")
    def in_one_type(original: Callable[..., Any], self: Any, v: Any, *args: Any, **kwargs: Any) -> Any:
        values = v if is_tensor(v) else Tensor(v)
        if values.dtype != self.dtype or type_name(self) in ("uint8", "float16"):
            common = "int64" if holds_integers(self) and holds_integers(values) else "float64"
            self, values = cast(self, common), cast(values, common)
        return original(self, values, *args, **kwargs)


CHANGE = Change(
    id="searchsorted-needs-one-type",
    title="On the CPU, `Tensor.searchsorted` refuses UInt8, Float16, mixed types and most Python numbers",
    api=("mindspore.Tensor.searchsorted",),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="`x.searchsorted(2)` of a Float32 tensor raises RuntimeError, whose message names no cause.",
    remedy="Cast both to Float32 or to Int64, and pass a tensor.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=(
        "operators/refusals.py::position_of_a_number_among_floats",
        "operators/refusals.py::position_among_bytes",
        "operators/refusals.py::position_among_halves",
    ),
    undo=undo,
    shim_limits=f"{NOT_COMPILED} A number keeps its fraction, which 2.0.0 cut off.",
    scan=(
        Rule(
            lambda use: is_number(use.argument("v")) and input_dtype(use) not in ("", "int64"),
            error="RuntimeError",
        ),
    ),
    scan_samples=(ScanSample("Tensor(x, ms.float32).searchsorted({})", found="2", not_found="y"),),
    calls=(
        CallRule(
            "Tensor.searchsorted",
            "broke",
            "number|numpy-number|mixed|uint8|float16",
            "bad_function_call|Unknown Error",
        ),
    ),
)
