from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch


def undo(patch: Patch) -> None:
    from mindspore import Tensor

    @patch.wrap(Tensor, "__setitem__")
    def skipping(original: Callable[..., Any], self: Any, index: Any, value: Any) -> Any:
        is_row = type(index) is int and self.ndim > 1 and -len(self) <= index < len(self)
        return self if is_row and not self.size else original(self, index, value)


CHANGE = Change(
    id="empty-row-refuses-assignment",
    title="On the CPU, assigning a number to a row of no elements raises",
    api=("mindspore.Tensor.__setitem__",),
    kind="breaking",
    since="2.7.1",
    seen="For a tensor of shape (2, 0), `x[0] = 2.5` did nothing. It now raises RuntimeError about "
    "`memcpy_s`.",
    remedy="Check `x.size` first.",
    evidence=Evidence(measured=("2.7.0", "2.7.1")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/edges.py::assigned_to_an_empty_row",),
    undo=undo,
    shim_limits="It covers only an index that is one integer.",
    no_scan="it depends on the shapes that flow through the call",
    calls=(CallRule("Tensor.__setitem__", "broke", "empty", "memcpy_s"),),
)
