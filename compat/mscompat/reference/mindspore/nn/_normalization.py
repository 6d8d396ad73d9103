"""Batch and layer normalisation."""

from __future__ import annotations

from typing import Any, ClassVar

import autograd.numpy as anp
import numpy as np
from autograd.tracer import getval, isbox

from .._gates import decline_with, has, not_modelled, only_defaults
from ..common import _compiled
from ..common import dtype as mstype
from ..common.initializer import initializer
from ..common.parameter import Parameter
from ..common.tensor import Array, Tensor, wrap
from ..ops._operands import floats
from . import _checks
from .cell import Cell

__all__ = ["BatchNorm1d", "BatchNorm2d", "LayerNorm"]


def _moments(x: Array, axes: tuple[int, ...]) -> tuple[Array, Array]:
    mean = anp.mean(x, axes, keepdims=True)
    return mean, anp.mean(anp.square(x - mean), axes, keepdims=True)


class _BatchNorm(Cell):
    _ranks: ClassVar[tuple[int, ...]]

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float = 0.9,
        affine: bool = True,
        gamma_init: Any = "ones",
        beta_init: Any = "zeros",
        moving_mean_init: Any = "zeros",
        moving_var_init: Any = "ones",
        use_batch_statistics: bool | None = None,
        data_format: str = "NCHW",
        dtype: mstype.Type = mstype.float32,
    ) -> None:
        super().__init__()
        only_defaults(self.cls_name, data_format=(data_format, "NCHW"), dtype=(dtype, mstype.float32))
        self.num_features = _checks.positive("num_features", num_features)
        if not 0 <= momentum <= 1:
            raise ValueError(f"For '{self.cls_name}', the 'momentum' must be in [0, 1], but got {momentum}.")
        if not 0 < eps <= 1 or not isinstance(use_batch_statistics, (bool, type(None))):
            not_modelled(f"{self.cls_name}(eps={eps!r}, use_batch_statistics={use_batch_statistics!r})")
        self.eps, self.momentum, self.use_batch_statistics = eps, 1.0 - momentum, use_batch_statistics
        self._eps, self._rate = eps, np.float32(self.momentum)  # later edits of the two above have no effect
        self.moving_mean = Parameter(initializer(moving_mean_init, num_features), "mean", False)
        self.moving_variance = Parameter(initializer(moving_var_init, num_features), "variance", False)
        self.gamma = Parameter(initializer(gamma_init, num_features), "gamma", affine)
        self.beta = Parameter(initializer(beta_init, num_features), "beta", affine)

    def construct(self, x: Tensor) -> Tensor:
        values = floats(x)
        if values.ndim not in self._ranks:
            raise ValueError(f"For '{self.cls_name}', the input cannot have {values.ndim} dims.")
        if values.dtype != np.float32 or values.shape[1] != self.num_features:
            not_modelled(f"{self.cls_name} of another type than Float32, or of another number of features")

        def per_channel(parameter: Parameter) -> Array:
            return anp.reshape(floats(parameter), (-1,) + (1,) * (values.ndim - 2))

        is_learning = self.training if self.use_batch_statistics is None else self.use_batch_statistics
        _compiled.freeze(self, "training", is_learning)
        if is_learning:
            mean, variance = _moments(values, (0, *range(2, values.ndim)))
            self._track(getval(mean).ravel(), getval(variance).ravel(), x.size // self.num_features)
        else:
            mean, variance = per_channel(self.moving_mean), per_channel(self.moving_variance)
        normal = (values - mean) / anp.sqrt(variance + self._eps)
        return wrap(normal * per_channel(self.gamma) + per_channel(self.beta))

    def _track(self, mean: Array, variance: Array, count: int) -> None:
        def moved(old: Array, new: Array) -> Array:
            return old * (1 - self._rate) + new * self._rate

        spread = self.moving_variance
        self.moving_mean.asnumpy()[...] = moved(self.moving_mean.asnumpy(), mean)
        spread._value[...] = moved(spread._value, variance)
        correction = variance / (count - 1) if count > 1 else variance * np.nan
        spread._owed = (
            "batchnorm-unbiased-variance",
            moved(spread._owed[1] if spread._owed else 0, correction),
        )
        if spread._lent and spread._lent() is not None:  # an array that shows the value is still about
            spread.asnumpy()

    def extend_repr(self) -> str:
        shown = ", ".join(
            f"{n}={getattr(self, n)}" for n in ("gamma", "beta", "moving_mean", "moving_variance")
        )
        return f"num_features={self.num_features}, eps={self.eps}, momentum={1.0 - self.momentum}, {shown}"


class BatchNorm1d(_BatchNorm):
    _ranks = (2, 3)


class BatchNorm2d(_BatchNorm):
    _ranks = (4,)


class LayerNorm(Cell):
    def __init__(
        self,
        normalized_shape: Any,
        begin_norm_axis: int = -1,
        begin_params_axis: int = -1,
        gamma_init: Any = "ones",
        beta_init: Any = "zeros",
        epsilon: float = 1e-7,
        dtype: mstype.Type = mstype.float32,
    ) -> None:
        super().__init__()
        only_defaults("LayerNorm", dtype=(dtype, mstype.float32))
        self.normalized_shape = _checks.of_type("normalized_shape", normalized_shape, tuple, list)
        self.begin_norm_axis, self.begin_params_axis, self.epsilon = (
            begin_norm_axis,
            begin_params_axis,
            epsilon,
        )
        self.gamma = Parameter(initializer(gamma_init, normalized_shape), "gamma")
        self.beta = Parameter(initializer(beta_init, normalized_shape), "beta")

    def construct(self, input_x: Tensor) -> Tensor:
        values, gamma = floats(input_x), floats(self.gamma)
        if values.dtype != np.float32 or values.shape[self.begin_params_axis :] != gamma.shape:
            not_modelled("LayerNorm of another type than Float32, or of a shape that does not fit")
        if not values.size or {type(self.begin_norm_axis), type(self.begin_params_axis)} != {int}:
            not_modelled("LayerNorm of an empty Tensor, or from an axis that is not Python's int")
        mean, variance = _moments(values, tuple(range(values.ndim))[self.begin_norm_axis :])
        spread = getval(variance) + self.epsilon
        if not spread.all():
            decline_with("layernorm-refuses-zero-variance", "LayerNorm of a constant row with no epsilon")
        if (np.square(getval(mean)) > 1e3 * spread).any() and not has("layernorm-variance-is-stable"):
            not_modelled("the rounding of LayerNorm for values far from zero")

        def normalized(epsilon: float) -> Array:
            return (values - mean) / anp.sqrt(variance + epsilon) * gamma + floats(self.beta)

        result = normalized(self.epsilon)
        counts = isbox(result) and (self.epsilon > 1e-6 * spread).any()
        if counts and not has("layernorm-gradient-uses-epsilon"):
            for_gradient = normalized(1e-12)
            result = getval(result) + (for_gradient - getval(for_gradient))
        return wrap(result)

    def extend_repr(self) -> str:
        return (
            f"normalized_shape={self.normalized_shape}, begin_norm_axis={self.begin_norm_axis}, "
            f"begin_params_axis={self.begin_params_axis}, gamma{self.gamma}, beta={self.beta}"
        )
