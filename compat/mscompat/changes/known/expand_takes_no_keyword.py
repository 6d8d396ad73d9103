from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch
from ..rules import ScanSample, removed_keyword
from ..support.operands import is_tensor


def undo(patch: Patch) -> None:
    from mindspore import Tensor

    @patch.wrap(Tensor, "expand")
    def with_keyword(original: Callable[..., Any], self: Any, *sizes: Any, size: Any = None) -> Any:
        if size is None:
            return original(self, *sizes)
        return original(self, *sizes, tuple(size.tolist()) if is_tensor(size) else size)


CHANGE = Change(
    id="expand-takes-no-keyword",
    title="`Tensor.expand` refuses `size=`",
    api=("mindspore.Tensor.expand",),
    kind="breaking",
    since="2.7.1",
    seen="It now takes the sizes one by one, as in `x.expand(2, 3)`, or as a tuple. The keyword raises "
    "TypeError.",
    remedy="Pass a tuple by position.",
    evidence=Evidence(measured=("2.7.0", "2.7.1"), read="common/tensor.py of both wheels"),
    declared_note="the notes were not read for this change",
    witnesses=("operators/arguments.py::expanded_by_keyword",),
    undo=undo,
    symptoms=(r"TypeError: Tensor\.expand\(\) got an unexpected keyword argument 'size'",),
    scan=(removed_keyword("size"),),
    scan_samples=(ScanSample("Tensor(x).expand({}(2, 3))", found="size=", not_found=""),),
    calls=(CallRule("Tensor.expand", "broke", "size="),),
)
