from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch
from ..support.operands import NOT_COMPILED, type_name


def undo(patch: Patch) -> None:
    from mindspore import Tensor

    @patch.wrap(Tensor, "is_signed")
    def with_half_precision(original: Callable[..., Any], self: Any) -> Any:
        return type_name(self) == "float16" or original(self)


CHANGE = Change(
    id="half-precision-is-not-signed",
    title="`Tensor.is_signed` is False for Float16",
    api=("mindspore.Tensor.is_signed",),
    kind="silent",
    since="2.6.0",
    seen="It was True.",
    remedy="Test the dtype yourself.",
    evidence=Evidence(measured=("2.5.0.dev20250119", "2.6.0.dev20250323")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/methods.py::half_precision_is_signed",),
    undo=undo,
    shim_limits=NOT_COMPILED,
    no_scan="it depends on the types that flow through the call",
    calls=(CallRule("Tensor.is_signed", "values", "float16"),),
)
