from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch
from ..support.operands import NOT_COMPILED, type_name


def undo(patch: Patch) -> None:
    from mindspore import Tensor, ops

    @patch.wrap(Tensor, "__abs__")
    def as_real(original: Callable[..., Any], self: Any) -> Any:
        size = original(self)
        return ops.real(size) if "complex" in type_name(size) else size


CHANGE = Change(
    id="builtin-abs-stays-complex",
    title="Python's `abs` of a complex tensor gives a complex tensor",
    api=("mindspore.Tensor.__abs__",),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="`abs` of 3 + 4j was the Float32 value 5, and is the Complex64 value 5 + 0j.",
    remedy="Take the real part of the result.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/conversions.py::builtin_abs_of_a_complex_tensor",),
    undo=undo,
    shim_limits=NOT_COMPILED,
    no_scan="it depends on the types that flow through the call",
    calls=(CallRule("Tensor.__abs__", "dtype", "complex64|complex128"),),
)
