"""The optimizers. Their state is held in parameters, under the names that checkpoints show."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._gates import has, not_modelled, only_defaults, other_names
from ..common.parameter import Parameter
from ..common.tensor import Array, Tensor
from . import _checks
from ._optimizer import Optimizer

__all__ = ["FTRL", "SGD", "AdaMax", "Adagrad", "Adam", "AdamWeightDecay", "Momentum", "Optimizer", "RMSProp"]

_ONE = np.float32(1)


class SGD(Optimizer):
    def __init__(
        self,
        params: Any,
        learning_rate: Any = 0.1,
        momentum: float = 0.0,
        dampening: float = 0.0,
        weight_decay: float = 0.0,
        nesterov: bool = False,
        loss_scale: float = 1.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        _checks.not_negative("momentum", momentum, float, int)
        self.dampening = float(_checks.not_negative("dampening", dampening, float, int))
        self.nesterov = _checks.of_type("nesterov", nesterov, bool)
        if nesterov and (momentum <= 0 or dampening):
            raise ValueError("For 'SGD', 'nesterov' needs a 'momentum' > 0.0 and a 'dampening' of 0.0.")
        self.momentum = Parameter(float(momentum), "momentum")
        self.accum = self.parameters.clone("accum", "zeros")
        self.stat = self.parameters.clone("stat", "ones")  # 1 until the first step with momentum

    def _prepared(self, gradients: Sequence[Tensor]) -> Sequence[Tensor]:
        is_scaled = self.is_group and self.loss_scale != 1
        is_disputed = any(self._decays) and (is_scaled or not (self.is_group or all(self.decay_flags)))
        if is_disputed and not has("sgd-decay-skips-norms"):
            decays = [each / (1 if self.is_group else self.loss_scale) for each in self._decays]
            return self._decayed(self.scale_grad(gradients), decays)
        return super()._prepared(gradients)

    def _update(self, at: int, weight: Array, gradient: Array, rate: Array) -> None:
        momentum, velocity, is_first = (
            self.momentum.asnumpy(),
            self.accum[at].asnumpy(),
            self.stat[at].asnumpy(),
        )
        if momentum > 0:
            later = velocity * momentum + gradient * (_ONE - np.float32(self.dampening))
            velocity[...], is_first[...] = np.where(is_first > 0, gradient, later), 0
            gradient = gradient + velocity * momentum if self.nesterov else velocity
        weight -= gradient * rate


class Momentum(Optimizer):
    def __init__(
        self,
        params: Any,
        learning_rate: Any,
        momentum: float,
        weight_decay: float = 0.0,
        loss_scale: float = 1.0,
        use_nesterov: bool = False,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self.momentum = Parameter(_checks.not_negative("momentum", momentum, float), "momentum")
        self.params = self.parameters
        self.use_nesterov = _checks.of_type("use_nesterov", use_nesterov, bool)
        self.moments = self.parameters.clone("moments", "zeros")

    def _update(self, at: int, weight: Array, gradient: Array, rate: Array) -> None:
        velocity = self.moments[at].asnumpy()
        velocity[...] = velocity * self.momentum.asnumpy() + gradient
        weight -= velocity * rate  # the CPU kernel ignores use_nesterov


class _WithTwoMoments(Optimizer):
    def _set_rates(self, beta1: float, beta2: float, eps: float) -> None:
        for name, beta in (("beta1", beta1), ("beta2", beta2)):
            if not 0 < _checks.of_type(name, beta, float) < 1:
                raise ValueError(f"For '{self.cls_name}', the '{name}' must be in range of (0.0, 1.0).")
        self._beta1, self._beta2 = np.float32(beta1), np.float32(beta2)
        self._eps = np.float32(_checks.positive("eps", eps, float))

    def _advance(self, first: Parameter, second: Parameter, gradient: Array) -> tuple[Array, Array]:
        mean, square = first.asnumpy(), second.asnumpy()
        mean += (gradient - mean) * (_ONE - self._beta1)
        square += (gradient * gradient - square) * (_ONE - self._beta2)
        return mean, square


class Adam(_WithTwoMoments):
    def __init__(
        self,
        params: Any,
        learning_rate: Any = 1e-3,
        beta1: float = 0.9,
        beta2: float = 0.999,
        eps: float = 1e-8,
        use_locking: bool = False,
        use_nesterov: bool = False,
        weight_decay: float = 0.0,
        loss_scale: float = 1.0,
        use_amsgrad: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        if kwargs:
            not_modelled(f"Adam({next(iter(kwargs))}=...)")
        self._set_rates(beta1, beta2, eps)
        self.use_nesterov, self.use_amsgrad = use_nesterov, use_amsgrad
        self.beta1_power, self.beta2_power = Parameter(1.0), Parameter(1.0)
        self.moment1 = self.parameters.clone("moment1", "zeros")
        self.moment2 = self.parameters.clone("moment2", "zeros")
        if use_amsgrad:
            self.vhat = self.parameters.clone("vhat", "zeros")

    def _begin_step(self) -> None:
        self.beta1_power.asnumpy()[...] *= self._beta1
        self.beta2_power.asnumpy()[...] *= self._beta2

    def _update(self, at: int, weight: Array, gradient: Array, rate: Array) -> None:
        mean, square = self._advance(self.moment1[at], self.moment2[at], gradient)
        if self.use_amsgrad:
            square = np.maximum(square, self.vhat[at].asnumpy(), out=self.vhat[at].asnumpy())
        elif self.use_nesterov:
            mean = mean * self._beta1 + gradient * (_ONE - self._beta1)
        rate = rate * np.sqrt(_ONE - self.beta2_power.asnumpy()) / (_ONE - self.beta1_power.asnumpy())
        weight -= rate * mean / (np.sqrt(square) + self._eps)


class AdamWeightDecay(_WithTwoMoments):
    """Adam with decoupled decay, and without the correction of the moments' bias."""

    def __init__(
        self,
        params: Any,
        learning_rate: Any = 1e-3,
        beta1: float = 0.9,
        beta2: float = 0.999,
        eps: float = 1e-6,
        weight_decay: float = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay)
        self._set_rates(beta1, beta2, eps)
        self.moments1 = self.parameters.clone("adam_m", "zeros")
        self.moments2 = self.parameters.clone("adam_v", "zeros")

    def _prepared(self, gradients: Sequence[Tensor]) -> Sequence[Tensor]:
        return gradients

    def _update(self, at: int, weight: Array, gradient: Array, rate: Array) -> None:
        mean, square = self._advance(self.moments1[at], self.moments2[at], gradient)
        decay = np.float32(self._decays[at] * self.decay_flags[at])
        weight -= rate * (mean / (np.sqrt(square) + self._eps) + decay * weight)


class AdaMax(_WithTwoMoments):
    def __init__(
        self,
        params: Any,
        learning_rate: Any = 0.001,
        beta1: float = 0.9,
        beta2: float = 0.999,
        eps: float = 1e-8,
        weight_decay: float = 0.0,
        loss_scale: float = 1.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self._set_rates(beta1, beta2, eps)
        self.beta1_power = Parameter([1.0])
        self.moment1 = self.parameters.clone("moment1", "zeros")
        self.moment2 = self.parameters.clone("moment2", "zeros")

    def _begin_step(self) -> None:
        self.beta1_power.asnumpy()[...] *= self._beta1

    def _update(self, at: int, weight: Array, gradient: Array, rate: Array) -> None:
        mean, largest = self.moment1[at].asnumpy(), self.moment2[at].asnumpy()
        mean[...] = self._beta1 * mean + (_ONE - self._beta1) * gradient
        largest[...] = np.maximum(self._beta2 * largest, np.abs(gradient))
        weight -= rate / (_ONE - self.beta1_power.asnumpy()[0]) * mean / (largest + self._eps)


class RMSProp(Optimizer):
    def __init__(
        self,
        params: Any,
        learning_rate: Any = 0.1,
        decay: float = 0.9,
        momentum: float = 0.0,
        epsilon: float = 1e-10,
        use_locking: bool = False,
        centered: bool = False,
        loss_scale: float = 1.0,
        weight_decay: float = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self.decay = _checks.not_negative("decay", decay, float)
        self.momentum = _checks.not_negative("momentum", momentum, float)
        self.epsilon, self.centered = _checks.positive("epsilon", epsilon, float), centered
        if centered:
            self.mg = self.parameters.clone("mean_grad", "zeros")
        self.ms = self.parameters.clone("mean_square", "ones")
        self.moment = self.parameters.clone("moment", "zeros")

    def _update(self, at: int, weight: Array, gradient: Array, rate: Array) -> None:
        spread, velocity, share = (
            self.ms[at].asnumpy(),
            self.moment[at].asnumpy(),
            _ONE - np.float32(self.decay),
        )
        spread += (gradient * gradient - spread) * share
        if self.centered:
            mean = self.mg[at].asnumpy()
            mean += (gradient - mean) * share
            spread = spread - mean * mean
        velocity[...] = velocity * self.momentum + gradient * rate / np.sqrt(spread + self.epsilon)
        weight -= velocity


class Adagrad(Optimizer):
    def __init__(
        self,
        params: Any,
        accum: float = 0.1,
        learning_rate: Any = 0.001,
        update_slots: bool = True,
        loss_scale: float = 1.0,
        weight_decay: float = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        if accum == 0:
            not_modelled("Adagrad(accum=0.0)")
        only_defaults("Adagrad", update_slots=(update_slots, True))
        self.accum = self.parameters.clone("accum", _checks.positive("accum", accum, float))

    def _update(self, at: int, weight: Array, gradient: Array, rate: Array) -> None:
        squares = self.accum[at].asnumpy()
        squares += gradient * gradient
        weight -= rate * gradient / np.sqrt(squares)


class FTRL(Optimizer):
    def __init__(
        self,
        params: Any,
        initial_accum: float = 0.1,
        learning_rate: float = 0.001,
        lr_power: float = -0.5,
        l1: float = 0.0,
        l2: float = 0.0,
        use_locking: bool = False,
        loss_scale: float = 1.0,
        weight_decay: float = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        if self.dynamic_lr or self.is_group_lr:
            raise ValueError("For 'FTRL', dynamic learning rate and group learning rate are not supported.")
        if learning_rate == 0:
            not_modelled("FTRL(learning_rate=0.0)")
        only_defaults("FTRL", lr_power=(lr_power, -0.5), l1=(l1, 0.0), l2=(l2, 0.0))
        self.moments = self.parameters.clone("moments", _checks.not_negative("accum", initial_accum, float))
        self.linear = self.parameters.clone("linear", "zeros")
        self.decay_flags = (True,) * len(self.parameters)

    def _update(self, at: int, weight: Array, gradient: Array, rate: Array) -> None:
        squares, linear = self.moments[at].asnumpy(), self.linear[at].asnumpy()
        before = np.sqrt(squares)
        squares += gradient * gradient
        linear += gradient - (np.sqrt(squares) - before) / rate * weight
        weight[...] = -linear * rate / np.sqrt(squares)


__getattr__ = other_names(__name__)
