from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch
from ..support.operands import NOT_COMPILED, cast, type_name


def undo(patch: Patch) -> None:
    from mindspore import Tensor

    @patch.wrap(Tensor, "argmin")
    def of_numbers(original: Callable[..., Any], self: Any, *args: Any, **kwargs: Any) -> Any:
        return original(cast(self, "int32") if type_name(self) == "bool" else self, *args, **kwargs)


CHANGE = Change(
    id="argmin-refuses-booleans",
    title="On the CPU, `Tensor.argmin` refuses a Bool tensor",
    api=("mindspore.Tensor.argmin",),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="`mask.argmin()`, which gave the first False, raises TypeError.",
    remedy="Cast to Int32 first.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::first_false_element",),
    undo=undo,
    shim_limits=NOT_COMPILED,
    no_scan="it depends on the types that flow through the call",
    calls=(CallRule("Tensor.argmin", "broke", "bool", "Kernel select failed"),),
)
