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

    @patch.wrap(Tensor, "prod")
    def with_old_keywords(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        renamed = {"axis": "dim", "keep_dims": "keepdim"}
        return original(*args, **{renamed.get(name, name): value for name, value in kwargs.items()})


CHANGE = Change(
    id="product-refuses-axis-keyword",
    title="`Tensor.prod` refuses `axis=`",
    api=("mindspore.Tensor.prod",),
    kind="breaking",
    since="2.5.0",
    seen="`x.prod(axis=1)` raises TypeError.",
    remedy="Pass the axis by position.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/methods.py::product_along_a_named_axis",),
    last_without="2.0.0",
    symptoms=(r'Failed calling prod with "prod\(axis=',),
    undo=undo,
    shim_limits=NOT_COMPILED,
    scan=(removed_keyword("axis"),),
    scan_samples=(ScanSample("Tensor(x).prod({}1)", found="axis=", not_found=""),),
    calls=(CallRule("Tensor.prod", "broke", "axis=|keep_dims=", "Failed calling prod"),),
)
