from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any

import numpy as np

from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch
from ..rules import Place, Rule, ScanSample
from ..support.operands import NOT_COMPILED


def undo(patch: Patch) -> None:
    from mindspore import Tensor

    @patch.wrap(Tensor, "sum")
    def total(original: Callable[..., Any], self: Any, *args: Any, **kwargs: Any) -> Any:
        result = original(self, *args, **kwargs)
        return Tensor(np.zeros(result.shape), result.dtype) if 0 in self.shape else result


def _sums_a_selection(place: Place) -> bool:
    method = place.node.func if isinstance(place.node, ast.Call) else place.node
    summed = method.value if isinstance(method, ast.Attribute) else None
    if not isinstance(summed, ast.Subscript):
        return False
    return any(
        isinstance(each, ast.Compare) or "mask" in getattr(each, "id", "").lower()
        for each in ast.walk(summed.slice)
    )


CHANGE = Change(
    id="empty-sum-is-garbage",
    title="On the CPU, `sum` of an empty tensor gives the contents of freed memory, not 0",
    api=("mindspore.Tensor.sum",),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="`loss[mask].sum()` was 0 if the mask selected nothing. It is now often the result of an earlier "
    "operator, or any other number. `ops.sum` has this fault on 2.0.0 too.",
    remedy="Write `(loss * mask).sum()`, or test first whether the selection is empty.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/repeated_calls.py::sum_of_an_empty_selection_is_zero",),
    undo=undo,
    shim_limits=NOT_COMPILED,
    scan=(Rule(where=_sums_a_selection),),
    scan_samples=(
        ScanSample("loss = Tensor(x)\nloss[{}].sum()", found="loss > 1", not_found="0"),
        ScanSample("loss = Tensor(x)\nloss[{}].sum()", found="pad_mask", not_found="row"),
    ),
    calls=(CallRule("Tensor.sum", "values not-finite flaky", "empty"),),
)
