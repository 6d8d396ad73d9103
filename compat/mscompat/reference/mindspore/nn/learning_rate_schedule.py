"""Learning rates as cells of the step number."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from autograd.tracer import isbox

from .._gates import not_modelled, other_names
from ..common.tensor import Array, Tensor, wrap
from ..ops._operands import data
from . import _checks
from .cell import Cell

__all__ = [
    "CosineDecayLR",
    "ExponentialDecayLR",
    "InverseDecayLR",
    "NaturalExpDecayLR",
    "PolynomialDecayLR",
    "WarmUpLR",
]


class LearningRateSchedule(Cell):
    def __init__(self) -> None:
        super().__init__()

    def construct(self, global_step: Tensor) -> Any:
        if isbox(data(global_step)):
            not_modelled("the gradient of a learning rate by the step")
        return wrap(np.asarray(self._rate(data(global_step).astype(float)), np.float32))

    def _rate(self, step: Array) -> Array:
        raise NotImplementedError


class _Decay(LearningRateSchedule):
    def __init__(
        self, learning_rate: float, decay_rate: float, decay_steps: int, is_stair: bool = False
    ) -> None:
        super().__init__()
        self.decay_steps = _checks.positive("decay_steps", decay_steps)
        self.learning_rate = _checks.positive("learning_rate", learning_rate, float)
        self.decay_rate = _checks.positive("decay_rate", decay_rate, float)
        self.is_stair = _checks.of_type("is_stair", is_stair, bool)

    def _periods(self, step: Array) -> Array:
        return step // self.decay_steps if self.is_stair else step / self.decay_steps


class ExponentialDecayLR(_Decay):
    def _rate(self, step: Array) -> Array:
        return self.learning_rate * self.decay_rate ** self._periods(step)


class NaturalExpDecayLR(_Decay):
    def _rate(self, step: Array) -> Array:
        return self.learning_rate * np.exp(-self.decay_rate * self._periods(step) * self.decay_steps)


class InverseDecayLR(_Decay):
    def _rate(self, step: Array) -> Array:
        return self.learning_rate / (1 + self.decay_rate * self._periods(step))


class CosineDecayLR(LearningRateSchedule):
    def __init__(self, min_lr: float, max_lr: float, decay_steps: int) -> None:
        super().__init__()
        self.min_lr = _checks.not_negative("min_lr", min_lr, float)
        self.max_lr = _checks.positive("max_lr", max_lr, float)
        self.decay_steps = _checks.positive("decay_steps", decay_steps)
        if min_lr >= max_lr:
            raise ValueError("For 'CosineDecayLR', the 'max_lr' must be greater than the 'min_lr'.")

    def _rate(self, step: Array) -> Array:
        wave = 1 + np.cos(math.pi * np.minimum(step / self.decay_steps, 1))
        return self.min_lr + (self.max_lr - self.min_lr) * wave / 2


class PolynomialDecayLR(LearningRateSchedule):
    def __init__(
        self,
        learning_rate: float,
        end_learning_rate: float,
        decay_steps: int,
        power: float,
        update_decay_steps: bool = False,
    ) -> None:
        super().__init__()
        self.start_learning_rate = _checks.positive("learning_rate", learning_rate, float)
        self.end_learning_rate = _checks.not_negative("end_learning_rate", end_learning_rate, float)
        self.decay_steps = _checks.positive("decay_steps", decay_steps)
        self.update_decay_steps = _checks.of_type("update_decay_steps", update_decay_steps, bool)
        self.power = _checks.positive("power", power, float)

    def _rate(self, step: Array) -> Array:
        periods = step / self.decay_steps
        done = (
            periods / np.maximum(np.ceil(periods), 1) if self.update_decay_steps else np.minimum(periods, 1)
        )
        span = self.start_learning_rate - self.end_learning_rate
        return self.end_learning_rate + span * (1 - done) ** self.power


class WarmUpLR(LearningRateSchedule):
    def __init__(self, learning_rate: float, warmup_steps: int) -> None:
        super().__init__()
        self.learning_rate = _checks.not_negative("learning_rate", learning_rate, float)
        self.warmup_steps = _checks.positive("warmup_steps", warmup_steps)

    def _rate(self, step: Array) -> Array:
        return self.learning_rate * np.minimum(step / self.warmup_steps, 1)


__getattr__ = other_names(__name__)
