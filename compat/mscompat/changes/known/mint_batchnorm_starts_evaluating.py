from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch
from ..rules import Rule, ScanSample


def undo(patch: Patch) -> None:
    from mindspore.mint.nn.layer.normalization import _NormBase

    @patch.wrap(_NormBase, "__init__")
    def training(original: Callable[..., None], self: Any, *args: Any, **kwargs: Any) -> None:
        original(self, *args, **kwargs)
        self.set_train()


CHANGE = Change(
    id="mint-batchnorm-starts-evaluating",
    title="A new BatchNorm layer of `mint` is no longer in training mode",
    api=(
        "mindspore.mint.nn.BatchNorm1d",
        "mindspore.mint.nn.BatchNorm2d",
        "mindspore.mint.nn.BatchNorm3d",
        "mindspore.mint.nn.SyncBatchNorm",
    ),
    kind="silent",
    since="2.7.1",
    seen="These layers put themselves in training mode when they were built. A loop that never calls "
    "`set_train` now normalises with the running mean and variance, which stay 0 and 1, and not with those "
    "of the batch.",
    remedy="Call `network.set_train()` before training.",
    evidence=Evidence(measured=("2.7.0", "2.7.1"), read="mint/nn/layer/normalization.py of both wheels"),
    declared_note="the notes were not read for this change",
    witnesses=("operators/results.py::new_batch_norm_of_mint_trains",),
    undo=undo,
    scan=(Rule(where=lambda place: not place.mentions("set_train")),),
    scan_samples=(
        ScanSample("ms.mint.nn.BatchNorm2d(2).{}()", found="get_parameters", not_found="set_train"),
    ),
    calls=(CallRule("mint.nn.*BatchNorm*", "values not-finite broke fixed", "-training"),),
)
