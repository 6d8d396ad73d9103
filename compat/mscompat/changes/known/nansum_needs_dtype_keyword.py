from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch
from ..rules import Rule, ScanSample
from ..support.operands import NOT_COMPILED


def undo(patch: Patch) -> None:
    from mindspore import Tensor

    @patch.wrap(Tensor, "nansum")
    def with_dtype_by_name(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        return original(*args[:3], **dict(zip(["dtype"], args[3:])), **kwargs)


CHANGE = Change(
    id="nansum-needs-dtype-keyword",
    title="`Tensor.nansum` refuses `dtype` by position",
    api=("mindspore.Tensor.nansum",),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="`x.nansum(0, True, ms.float32)` raises TypeError.",
    remedy="Write `dtype=`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::nansum_with_its_type_by_position",),
    undo=undo,
    shim_limits=NOT_COMPILED,
    scan=(Rule(lambda use: len(use.positional) == 3, error="TypeError"),),
    scan_samples=(ScanSample("Tensor(x).nansum(0, True, {}ms.float32)", found="", not_found="dtype="),),
    calls=(CallRule("Tensor.nansum", "broke", error=r"nansum\(\w+, bool, mindspore.dtype\)"),),
)
