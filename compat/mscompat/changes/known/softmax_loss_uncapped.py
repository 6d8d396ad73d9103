from __future__ import annotations

from typing import Any

from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch
from ..rules import Rule, ScanSample
from ..support.layers import require_cpu

_CAP = 87.33654  # minus the logarithm of the smallest normal Float32
_UNDERFLOW = 86.99  # the kernels give no chance to a score that lies this far below the best


def undo(patch: Patch) -> None:
    from mindspore import float32, nn, ops

    require_cpu()
    current = nn.SoftmaxCrossEntropyWithLogits.construct

    # Such scores are raised to where the kernels hold, with their gradient. The rest of the cap is added.
    def construct(self: Any, logits: Any, labels: Any) -> Any:
        if logits.dtype != float32 or logits.ndim != 2:
            return current(self, logits, labels)
        best = ops.stop_gradient(ops.amax(logits, 1, True))
        is_lost = logits < best - _UNDERFLOW
        finite = ops.select(ops.isinf(logits), ops.zeros_like(logits), logits)
        raised = ops.select(is_lost, best - 80 + (finite - ops.stop_gradient(finite)), logits)
        loss = current(self, raised, labels)
        rest = ops.stop_gradient(_CAP + ops.log_softmax(raised)) * is_lost.astype(float32)
        shares = (
            self.one_hot(labels, logits.shape[1], self.on_value, self.off_value) if self.sparse else labels
        )
        return loss + self.get_loss((rest * shares).sum(1))

    patch.set(nn.SoftmaxCrossEntropyWithLogits, "construct", construct)


CHANGE = Change(
    id="softmax-loss-uncapped",
    title="On the CPU, the softmax cross entropy of a row is no longer capped at 87.34, and can be infinite",
    api=("mindspore.nn.SoftmaxCrossEntropyWithLogits",),
    kind="silent",
    since="2.5.0",
    seen="Where the score of the right class lies 87 or more below the best, the loss was 87.34. With "
    '`sparse=True, reduction="mean"` it is now infinite, and otherwise it is the true value. The gradient '
    "is the same.",
    remedy='Use `CrossEntropyLoss`, or `reduction="none"` and take the mean yourself.',
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others do not mention it",
    witnesses=(
        "surface/layers/losses.py::at_an_edge[sparse softmax of large scores]",
        "surface/layers/losses.py::at_an_edge[dense softmax of large scores]",
    ),
    last_without="2.0.0",
    undo=undo,
    shim_limits="It covers the layer on Float32, and not the primitives. Scores of minus infinity get no "
    "gradient.",
    scan=(
        Rule(
            lambda use: use.constant("sparse") is True and use.constant("reduction") == "mean", is_broad=True
        ),
    ),
    scan_samples=(
        ScanSample("nn.SoftmaxCrossEntropyWithLogits(True, '{}')", found="mean", not_found="none"),
    ),
    calls=(CallRule("*.SoftmaxCrossEntropyWithLogits", "values not-finite"),),
)
