from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch
from ..rules import ScanSample, removed_keyword
from ..support.operands import NOT_COMPILED


def undo(patch: Patch) -> None:
    from mindspore import Tensor

    @patch.wrap(Tensor, "masked_scatter")
    def by_position(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        if "tensor" not in kwargs:
            return original(*args, **kwargs)
        return original(*args, *(kwargs.pop(name) for name in ("mask", "tensor") if name in kwargs), **kwargs)


CHANGE = Change(
    id="masked-scatter-keyword-renamed",
    title="`Tensor.masked_scatter` refuses `tensor=`",
    api=("mindspore.Tensor.masked_scatter",),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="The call raises TypeError.",
    remedy="Pass the values by position.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::masked_scatter_by_keywords",),
    undo=undo,
    shim_limits=NOT_COMPILED,
    scan=(removed_keyword("tensor"),),
    scan_samples=(ScanSample("Tensor(x).masked_scatter(mask, {}y)", found="tensor=", not_found=""),),
    calls=(CallRule("Tensor.masked_scatter", "broke", "tensor="),),
)
