"""Losses as cells."""

from __future__ import annotations

from typing import Any

import numpy as np
from autograd.tracer import getval

from .._gates import has, not_modelled, other_names
from ..common import dtype as mstype
from ..common.tensor import Tensor, wrap
from ..ops import _arithmetic, _arrays, _losses
from ..ops._operands import constant, data, finite, floats, single_or_half
from . import _checks
from .cell import Cell

__all__ = [
    "BCELoss",
    "BCEWithLogitsLoss",
    "CrossEntropyLoss",
    "HuberLoss",
    "L1Loss",
    "LossBase",
    "MAELoss",
    "MSELoss",
    "NLLLoss",
    "RMSELoss",
    "SmoothL1Loss",
    "SoftmaxCrossEntropyWithLogits",
]

_UNDERFLOW = 86


class LossBase(Cell):
    def __init__(self, reduction: str = "mean") -> None:
        super().__init__()
        if reduction not in ("mean", "sum", "none"):
            raise ValueError(f"For '{self.cls_name}', the 'reduction' must be in ['mean', 'sum', 'none'].")
        self._reduction = reduction
        self.average, self.reduce = reduction != "sum", reduction != "none"

    def get_axis(self, x: Tensor) -> tuple[int, ...]:
        return tuple(range(x.ndim))

    def get_loss(self, x: Tensor, weights: Any = 1.0) -> Tensor:
        weighted = _arrays.cast(x, mstype.float32) * _arrays.cast(weights, mstype.float32)
        return _arrays.cast(_losses.reduced(weighted._data, self._reduction), x.dtype)

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        raise NotImplementedError


def _gap(logits: Tensor, labels: Tensor) -> Tensor:
    return _arithmetic.sub(
        _checks.of_type("logits", logits, Tensor), _checks.of_type("labels", labels, Tensor)
    )


class MSELoss(LossBase):
    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return self.get_loss(_arithmetic.square(_gap(logits, labels)))


class MAELoss(LossBase):
    def construct(self, logits: Tensor, label: Tensor) -> Tensor:
        return self.get_loss(_arithmetic.abs(_gap(logits, label)))


class RMSELoss(LossBase):
    def __init__(self) -> None:
        super().__init__()
        self.MSELoss = MSELoss()

    def construct(self, logits: Tensor, label: Tensor) -> Tensor:
        for each in (logits, label):
            data(_checks.of_type("input", each, Tensor), "if")
        return _arithmetic.sqrt(self.MSELoss(logits, label))


class L1Loss(LossBase):
    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return _losses.l1_loss(logits, labels, self._reduction)


class SmoothL1Loss(LossBase):
    def __init__(self, beta: float = 1.0, reduction: str = "none") -> None:
        super().__init__(reduction)
        self.beta = beta

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return _losses.smooth_l1_loss(logits, labels, self.beta, self._reduction)


class HuberLoss(LossBase):
    def __init__(self, reduction: str = "mean", delta: float = 1.0) -> None:
        super().__init__(reduction)
        self.delta = delta

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return _losses.huber_loss(logits, labels, self._reduction, self.delta)


class BCELoss(LossBase):
    def __init__(self, weight: Tensor | None = None, reduction: str = "mean") -> None:
        super().__init__(reduction)
        self.weight = weight

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return _losses.binary_cross_entropy(logits, labels, self.weight, self._reduction)


class BCEWithLogitsLoss(LossBase):
    def __init__(
        self, reduction: str = "mean", weight: Tensor | None = None, pos_weight: Tensor | None = None
    ) -> None:
        super().__init__(reduction)
        self.weight, self.pos_weight = weight, pos_weight

    def construct(self, logits: Tensor, labels: Tensor, /) -> Tensor:
        weights = self.weight, self.pos_weight
        return _losses.binary_cross_entropy_with_logits(logits, labels, *weights, self._reduction)


class NLLLoss(LossBase):
    def __init__(
        self, weight: Tensor | None = None, ignore_index: int = -100, reduction: str = "mean"
    ) -> None:
        super().__init__(reduction)
        self.weight, self.ignore_index = weight, _checks.of_type("ignore_index", ignore_index, int)

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        single_or_half(logits)
        return _losses.nll_loss(logits, labels, self.weight, self.ignore_index, self._reduction)


class CrossEntropyLoss(LossBase):
    def __init__(
        self,
        weight: Tensor | None = None,
        ignore_index: int = -100,
        reduction: str = "mean",
        label_smoothing: float = 0.0,
    ) -> None:
        super().__init__(reduction)
        self.weight, self.ignore_index = weight, _checks.of_type("ignore_index", ignore_index, int)
        self.label_smoothing = _checks.of_type("label_smoothing", label_smoothing, float)
        if not 0 <= label_smoothing <= 1:
            raise ValueError("For 'CrossEntropyLoss', the 'label_smoothing' must be in range of [0.0, 1.0].")

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        if _arrays.rank(labels) == _arrays.rank(logits) - 1 and labels.dtype is not mstype.int32:
            raise TypeError(
                f"For 'CrossEntropyLoss', the 'labels' should be Int32, but got '{labels.dtype!r}'."
            )
        single_or_half(logits)
        options = self.weight, self.ignore_index, self._reduction, self.label_smoothing
        return _losses.cross_entropy(logits, labels, *options)


class SoftmaxCrossEntropyWithLogits(LossBase):
    def __init__(self, sparse: bool = False, reduction: str = "none") -> None:
        super().__init__(reduction)
        self.sparse = _checks.of_type("sparse", sparse, bool)

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        scores = finite(floats(logits), "this loss")
        if self.sparse and scores.dtype != np.float32:
            not_modelled("sparse labels with logits of another type than Float32")
        shares = (
            _losses.chosen_classes(scores, constant(labels, "i")) if self.sparse else constant(labels, "f")
        )
        if scores.ndim != 2 or (shares.shape, shares.dtype) != (scores.shape, scores.dtype):
            not_modelled("SoftmaxCrossEntropyWithLogits of labels that do not fit a matrix of logits")
        gaps = np.max(getval(scores), 1, keepdims=True) - getval(scores)
        if ((gaps > _UNDERFLOW) & (shares != 0)).any() and (
            (self.sparse and self._reduction == "mean") or not has("softmax-loss-uncapped")
        ):
            not_modelled("SoftmaxCrossEntropyWithLogits of scores so far apart that its kernel underflows")
        return self.get_loss(wrap(_losses.softmax_cross_entropy(scores, shares)))


__getattr__ = other_names(__name__)
