from __future__ import annotations

from typing import Any

from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch
from ..rules import Rule, ScanSample


def undo(patch: Patch) -> None:
    from mindspore import ops
    from mindspore.nn.layer.normalization import _BatchNorm

    normalise = _BatchNorm.construct

    # Graph mode compiles this from its source. The variance is worked out again, as for a batch of one
    # value the kernel leaves NaN, which no factor can correct.
    def construct(self: Any, x: Any) -> Any:
        is_learning = self.training if self.use_batch_statistics is None else self.use_batch_statistics
        if not is_learning or self._target != "CPU" or x.ndim < 2:
            return normalise(self, x)
        values = ops.stop_gradient(x).astype(self.moving_variance.dtype)
        others = (0, 2, 3)[: x.ndim - 1]
        variance = ops.mean(ops.square(values - ops.mean(values, others, True)), others)
        moved = ops.stop_gradient(self.moving_variance * (1 - self.momentum) + variance * self.momentum)
        output = normalise(self, ops.depend(x, moved))
        ops.assign(self.moving_variance, ops.depend(moved, ops.stop_gradient(output)))
        return output

    patch.set(_BatchNorm, "construct", construct)


CHANGE = Change(
    id="batchnorm-unbiased-variance",
    title="On the CPU, BatchNorm's moving variance follows the unbiased variance of the batch",
    api=(
        "mindspore.nn.BatchNorm1d",
        "mindspore.nn.BatchNorm2d",
        "mindspore.nn.BatchNorm3d",
        "mindspore.ops.BatchNorm",
    ),
    kind="silent",
    since="2.5.0",
    seen="Training gives the same losses and weights, but each step adds n / (n - 1) times as much "
    "variance to `moving_variance`, for n values in a channel. So `eval` and `predict` differ, "
    "most of all with small batches. With n = 1 it becomes NaN.",
    remedy="Evaluate old checkpoints as they are, and expect other metrics after training anew. Drop a "
    "last batch of one row.",
    evidence=Evidence(
        measured=("2.0.0", "2.5.0.dev20250119"),
        read="batch_norm_cpu_kernel.cc, which is still biased after it moved to the kernel interface of 2.3",
    ),
    declared_note="no notes of 2.4.10 were found, and the others do not mention it",
    witnesses=(
        "model/layers.py::batch_norm_running_statistics",
        "model/graph_mode.py::running_statistics_after_training",
        "surface/layers/normalizing.py::batch_norm_state",
    ),
    last_without="2.2.14",
    undo=undo,
    shim_limits="It covers the layers of `nn` on the CPU, and not the `ops.BatchNorm` primitive.",
    scan=(Rule(lambda use: use.constant("use_batch_statistics") is not False, is_broad=True),),
    scan_samples=(ScanSample("nn.BatchNorm2d(2, use_batch_statistics={})", found="None", not_found="False"),),
    calls=(CallRule("nn.BatchNorm[123]d", "values", "training"),),
)
