from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..model import Change, Evidence
from ..patching import Patch
from ..rules import Rule, ScanSample, Use
from ..support.layers import RESHAPING
from ..support.scanning import THEN_RESHAPED, add_init_data, is_uninitialized


def undo(patch: Patch) -> None:
    from mindspore import Tensor

    def initialised(original: Callable[..., Any], self: Any, *args: Any, **kwargs: Any) -> Any:
        if self.has_init:
            self.init_data()
        return original(self, *args, **kwargs)

    for name in RESHAPING:
        vars(patch.wrap(Tensor, name)(initialised))["runs_initializer"] = True


def _is_zeros(use: Use) -> bool:
    is_zero_class = any(
        each.is_instance("common.initializer.Zero") for each in use.argument("init").options()
    )
    return is_zero_class or use.constant("init") in ("zero", "zeros", 0)


CHANGE = Change(
    id="reshaped-initializer-is-zeros",
    title="Reshaping a Tensor from `initializer` no longer runs the initializer",
    api=("mindspore.common.initializer.initializer", "mindspore.Tensor.reshape"),
    kind="silent",
    since="2.5.0",
    seen="`initializer(One(), shape).reshape(...)` gives zeros with no error, and so do `view`, "
    "`flatten`, `transpose`, `astype` and the other methods that change shape or type. Weights "
    "set from it are all zero. From 2.7.1 it raises: see `uninitialized-tensor-raises`.",
    remedy="Call `.init_data()` on the result of `initializer` before anything else.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others do not mention it",
    witnesses=("model/layers.py::weights_from_a_reshaped_initializer",),
    last_without="2.0.0",
    undo=undo,
    scan=(
        Rule(
            lambda use: is_uninitialized(use) and not _is_zeros(use),
            at="common.initializer.initializer Tensor",
            then=THEN_RESHAPED,
            fix=add_init_data,
        ),
    ),
    scan_samples=(
        ScanSample(
            "ms.common.initializer.initializer('{}', [2]).reshape(1, 2)", found="ones", not_found="zeros"
        ),
    ),
)
