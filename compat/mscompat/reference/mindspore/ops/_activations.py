"""Activation functions, with MindSpore's choice of gradient at their corners."""

from __future__ import annotations

import math
from typing import Any

import autograd.numpy as anp
import numpy as np
from autograd.extend import defvjp, primitive
from autograd.tracer import getval, isbox

from .._gates import decline_without, has, not_modelled
from ..common.tensor import Array, Tensor
from ._arithmetic import error_function, pick
from ._operands import (
    axis_of,
    data,
    finite,
    finite_if_traced,
    floats,
    like,
    plain,
    single_or_half,
    without_nan,
)

__all__ = [
    "dropout",
    "elu",
    "gelu",
    "hardsigmoid",
    "hardswish",
    "leaky_relu",
    "log_softmax",
    "logsigmoid",
    "relu",
    "relu6",
    "sigmoid",
    "silu",
    "softmax",
    "softsign",
    "tanh",
]

_TANH_ABOVE, _TANH_BELOW = (1, 378, 17325, 135135), (28, 3150, 62370, 135135)  # a Padé fraction, in x squared
_ROUNDING = 4e-7


def _between(x: Array, low: float, high: float) -> Array:
    """x within the bounds. The gradient is zero at them."""
    values = getval(x)
    return pick((values > low) & (values < high), x, np.clip(values, low, high))


@primitive  # type: ignore[untyped-decorator]
def logistic(x: Array) -> Array:
    return np.exp(-np.logaddexp(np.zeros((), x.dtype), -x))


defvjp(logistic, lambda y, _: lambda g: g * y * (1 - y))


def log_shares(x: Array, axis: int) -> Array:
    shifted = x - np.max(getval(x), axis, keepdims=True)
    return shifted - anp.log(anp.sum(anp.exp(shifted), axis, keepdims=True))


def relu(x: Tensor, /) -> Tensor:
    array = without_nan(data(x, "if"), "relu")
    return like(array, anp.where(getval(array) <= 0, np.zeros(array.shape, array.dtype), array))


def relu6(x: Tensor, /) -> Tensor:
    array = without_nan(single_or_half(x), "relu6")
    if not array.ndim:
        decline_without("more-operators-run", "relu6 of a 0-d Tensor")
    return like(array, pick(getval(array) == 6, array, _between(array, 0, 6)))


def leaky_relu(x: Tensor, /, alpha: float = 0.2) -> Tensor:
    array = floats(x)
    return like(array, (anp.maximum if plain(alpha, "alpha") <= 1 else anp.minimum)(array * alpha, array))


def elu(x: Tensor, /, alpha: float = 1.0) -> Tensor:
    if alpha != 1.0:
        not_modelled("elu with an alpha other than 1")
    array = floats(x)
    is_positive = getval(array) > 0
    # Both sides of a choice are computed, and expm1 of a large input would overflow.
    negative_part = pick(is_positive, anp.zeros_like(array), array)
    return like(array, pick(is_positive, array, anp.expm1(negative_part)))


@primitive  # type: ignore[untyped-decorator]
def _tanh(x: Array) -> Array:
    exact = np.tanh(x)
    if x.dtype != np.float32:
        return exact
    near = np.clip(x, -5, 5).astype(float)
    fraction = near * np.polyval(_TANH_ABOVE, near**2) / np.polyval(_TANH_BELOW, near**2)
    fraction = np.clip(fraction, -1, 1).astype(x.dtype)
    is_off = (np.abs(fraction - exact) > _ROUNDING).any()
    return fraction if not is_off or has("tanh-is-approximated") else exact


defvjp(_tanh, lambda y, _: lambda g: g * (1 - y * y))


def tanh(x: Tensor, /) -> Tensor:
    return like(floats(x), _tanh(x._data))


def sigmoid(x: Tensor, /) -> Tensor:
    return like(floats(x), logistic(x._data))


def logsigmoid(x: Tensor, /) -> Tensor:
    if not (np.abs(getval(floats(x))) < 80).all():
        not_modelled("logsigmoid where its exponential overflows")
    return like(x._data, anp.log(logistic(x._data)))


def silu(x: Tensor, /) -> Tensor:
    if floats(x).dtype == np.float16:
        not_modelled("the rounding of silu in half precision")
    return like(floats(x), x._data * logistic(x._data))


def softsign(x: Tensor, /) -> Tensor:
    return like(finite_if_traced(floats(x), "softsign"), x._data / (1 + anp.abs(x._data)))


def hardsigmoid(x: Tensor, /) -> Tensor:
    return like(floats(x), (_between(x._data, -3, 3) + 3) / 6)


def hardswish(x: Tensor, /) -> Tensor:
    array = finite(floats(x), "hardswish")
    is_corner = np.abs(getval(array)) == 3
    share = hardsigmoid(x)._data
    if isbox(array) and is_corner.any() and has("hswish-gradient-at-corners"):
        share = pick(is_corner, (array + 3) / 6, share)
    return like(array, array * share)


def gelu(x: Tensor, /, approximate: str = "none") -> Tensor:
    array = floats(x)
    if array.dtype == np.float16:
        decline_without("gelu-keeps-half-precision", "gelu of Float16")
    if approximate == "tanh":
        curve = anp.tanh(math.sqrt(2 / math.pi) * (array + 0.044715 * array * array * array))
    elif approximate == "none":
        curve = error_function(array / math.sqrt(2))
    else:
        not_modelled(f"gelu(approximate={approximate!r})")
    return like(array, array * (1 + curve) / 2)


def _scores(x: Tensor) -> Array:
    """Minus infinity is how programs mask a score, and all kernels agree on it."""
    array = floats(x)
    finite(np.maximum(getval(array), 0), "softmax")
    return array


def log_softmax(x: Tensor, /, axis: int = -1) -> Tensor:
    array = _scores(x)
    if array.dtype == np.float64:
        decline_without("more-operators-run", "log_softmax of Float64")
    return like(array, log_shares(array, axis_of(axis, x.ndim)))


def softmax(x: Tensor, /, axis: Any = -1) -> Tensor:
    array, axis = _scores(x), axis_of(axis, x.ndim)
    powers = anp.exp(array - np.max(getval(array), axis, keepdims=True))
    return like(array, powers / anp.sum(powers, axis, keepdims=True))


def dropout(x: Tensor, /, p: float = 0.5, training: bool = True) -> Tensor:
    if training and (p or not isinstance(p, float) or data(x).dtype.kind != "f"):
        not_modelled("dropout in training")
    return x
