from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch
from ..rules import Rule, ScanSample, Use


def _with_whole_ddof(operands: list[Any]) -> list[Any]:
    return [int(each) if at == 2 and type(each) is bool else each for at, each in enumerate(operands)]


def undo(patch: Patch) -> None:
    from mindspore import Tensor

    @patch.wrap(Tensor, "std")
    def converted(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        return original(*_with_whole_ddof(list(args)), **kwargs)


def _has_boolean_ddof(use: Use) -> bool:
    return any(type(each.constant) is bool for each in use.positional[1:2])


CHANGE = Change(
    id="std-refuses-boolean",
    title="`Tensor.std` refuses True or False as its second argument",
    api=("mindspore.Tensor.std",),
    kind="breaking",
    since="2.8.0",
    seen="`x.std(0, True)` raises TypeError. `x.std(0, 1)` and `x.var(0, True)` still work.",
    remedy="Pass 1 or 0.",
    evidence=Evidence(measured=("2.7.2", "2.8.0")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/arguments.py::deviation_with_a_boolean",),
    undo=undo,
    symptoms=(r'Failed calling std with "std\(\w+, bool',),
    scan=(Rule(_has_boolean_ddof, error="TypeError"),),
    scan_samples=(ScanSample("Tensor(x).std(0, {})", found="True", not_found="1"),),
    calls=(CallRule("Tensor.std", "broke", "python-bool", "Failed calling std"),),
)
