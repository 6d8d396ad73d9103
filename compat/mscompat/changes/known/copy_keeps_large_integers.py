from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch
from ..rules import Rule, ScanSample
from ..support.operands import NOT_COMPILED, cast, holds_integers, type_name
from ..support.seen_types import dtype_of


def undo(patch: Patch) -> None:
    from mindspore import Tensor

    @patch.wrap(Tensor, "copy")
    def rounding(original: Callable[..., Any], self: Any) -> Any:
        if holds_integers(self) and self.size:
            return cast(cast(self, "float32"), type_name(self))
        return original(self)


CHANGE = Change(
    id="copy-keeps-large-integers",
    title="`Tensor.copy` no longer rounds large integers",
    api=("mindspore.Tensor.copy",),
    kind="silent",
    since="2.8.0",
    seen="It went through Float32, so integers above 16,777,216, such as ids and hashes, came out changed. "
    "They are now copied exactly.",
    remedy="On earlier releases, write `x + 0`.",
    evidence=Evidence(measured=("2.7.2", "2.8.0"), read="common/tensor.py of both wheels"),
    declared_note="the notes were not read for this change",
    witnesses=("operators/edges.py::copy_of_large_integers",),
    undo=undo,
    shim_limits=f"It brings the rounding back. {NOT_COMPILED}",
    scan=(Rule(lambda use: dtype_of(use.receiver) in ("int32", "int64", "uint32", "uint64")),),
    scan_samples=(ScanSample("Tensor(x, ms.{}).copy()", found="int64", not_found="int16"),),
    calls=(CallRule("Tensor.copy", "values", "int32|int64"),),
)
