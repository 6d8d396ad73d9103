from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any

from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch
from ..rules import Rule, ScanSample

_POSITION = 9  # of the argument, counting `self`


def detect() -> bool:
    import inspect

    from mindspore import nn

    return "vocab_cache_size" not in inspect.signature(nn.EmbeddingLookup.__init__).parameters


def undo(patch: Patch) -> None:
    from mindspore import nn

    @patch.wrap(nn.EmbeddingLookup, "__init__")
    def ignoring_the_size(original: Callable[..., None], *args: Any, **kwargs: Any) -> None:
        kwargs.pop("vocab_cache_size", None)
        original(*args[:_POSITION], *args[_POSITION + 1 :], **kwargs)


def _is_zero(value: ast.expr) -> bool:
    return isinstance(value, ast.Constant) and value.value == 0


CHANGE = Change(
    id="embedding-cache-removed",
    title="EmbeddingLookup loses `vocab_cache_size`",
    api=("mindspore.nn.EmbeddingLookup",),
    kind="breaking",
    since="2.7.1",
    seen="The argument raises TypeError, even as 0. Given by position, it is taken for `dtype`.",
    remedy="Leave it out. It had an effect only with a parameter server.",
    evidence=Evidence(
        measured=("2.7.0", "2.7.1"),
        read="nn/layer/embedding.py of both wheels",
    ),
    declared=False,
    notes_read="2.7.1",
    witnesses=("surface/layers/weighted.py::lookup_without_a_cache",),
    symptoms=(r"TypeError: .*unexpected keyword argument 'vocab_cache_size'",),
    detect=detect,
    undo=undo,
    shim_limits="The size is ignored, as it was without a parameter server.",
    scan=(
        Rule(
            lambda use: "vocab_cache_size" in use.given,
            error="TypeError",
            keyword="vocab_cache_size",
            fix=lambda editor: editor.drop_argument("vocab_cache_size", 8, _is_zero, "dtype"),
        ),
    ),
    scan_samples=(
        ScanSample("nn.EmbeddingLookup(2, 2, {}=0)", found="vocab_cache_size", not_found="sparse"),
    ),
    calls=(CallRule("nn.EmbeddingLookup*", "broke", "vocab_cache_size="),),
)
