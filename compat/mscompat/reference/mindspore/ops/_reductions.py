"""Operators that reduce axes. Their keywords are spelt as MindSpore spells each of them."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import autograd.numpy as anp
import numpy as np
from autograd.tracer import getval, isbox

from .._gates import decline_with, decline_without, has, not_modelled
from ..common.tensor import Array, Tensor, wrap
from ._operands import axis_of, constant, converted, data, finite, floats, like, whole, widened, without_nan

__all__ = [
    "all",
    "amax",
    "amin",
    "any",
    "argmax",
    "argmin",
    "cumsum",
    "max",
    "mean",
    "min",
    "prod",
    "reduce_max",
    "reduce_mean",
    "reduce_min",
    "reduce_sum",
    "std",
    "sum",
    "var",
]


def _axes(axis: Any, rank: int) -> tuple[int, ...] | None:
    if axis is None or (isinstance(axis, (tuple, list)) and not axis):
        return None
    return tuple(axis_of(each, rank) for each in (axis if isinstance(axis, (tuple, list)) else [axis]))


def reduce(function: Callable[..., Array], array: Array, axis: Any, keep: bool) -> Tensor:
    if not array.size:
        not_modelled("a reduction of an empty Tensor")
    if not isinstance(keep, bool):
        not_modelled(f"{keep!r} as the choice to keep the reduced axes")
    axes = _axes(axis, array.ndim)
    is_adding_integers = function in (anp.sum, anp.mean) and array.dtype.kind == "i"
    if is_adding_integers and np.abs(array.astype(float)).sum(axes).max() > np.iinfo(array.dtype).max:
        not_modelled("a sum that may not fit into its integer type")
    return like(array, function(widened(array), axis=axes, keepdims=keep))


def _counted(x: Tensor) -> Array:
    """The values in the type in which they are added up."""
    array = data(x, "bif")
    if array.dtype.kind == "f" or array.dtype == np.int64:
        return array
    if array.dtype not in (np.bool_, np.int32):
        not_modelled(f"the sum of a Tensor of {x.dtype}")
    return converted(array, np.int64 if has("integer-sum-widens") else np.int32)


def sum(x: Tensor, /, dim: Any = None, keepdim: bool = False) -> Tensor:
    if data(x).dtype == bool:
        decline_without("more-operators-run", "ops.sum of a Bool Tensor")
    return total(x, dim, keepdim)


def total(x: Tensor, /, dim: Any = None, keepdim: bool = False) -> Tensor:
    return reduce(anp.sum, _counted(x), dim, keepdim)


def mean(x: Tensor, axis: Any = None, keep_dims: bool = False) -> Tensor:
    return reduce(anp.mean, data(x, "if"), axis, keep_dims)


def prod(x: Tensor, axis: int | None = None, /) -> Tensor:
    if axis is None and isbox(floats(x)):
        decline_without("product-has-its-gradient", "the gradient of prod over all elements")
    return reduce(anp.prod, floats(x), axis if axis is None else axis_of(axis, x.ndim), False)


def var(x: Tensor, /, axis: Any = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    if isinstance(ddof, bool):
        decline_with("std-refuses-boolean", "True or False as `ddof`")
    array, axes = finite(floats(x), "the variance"), _axes(axis, x.ndim)
    if array.dtype == np.float16 or isinstance(axis, list):
        not_modelled("a variance in half precision, or along a list of axes")
    ddof = whole(int(ddof) if isinstance(ddof, bool) else ddof, "ddof")
    if ddof >= (array.size if axes is None else math.prod(array.shape[each] for each in axes)):
        not_modelled("a variance with no degree of freedom")
    result = reduce(lambda values, **how: anp.var(values, ddof=ddof, **how), array, axis, keepdims)
    if isbox(array) and not constant(result).all():
        not_modelled("the gradient of a variance of 0")
    return result


def std(x: Tensor, /, axis: Any = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    return wrap(anp.sqrt(var(x, axis, ddof, keepdims)._data))


def _ordered(x: Tensor) -> Array:
    if not x.size:
        not_modelled("the largest or the smallest element of an empty Tensor")
    return without_nan(data(x, "iuf"), "the largest or the smallest element")


def amax(x: Tensor, /, axis: Any = None, keepdims: bool = False) -> Tensor:
    return reduce(anp.max, _ordered(x), axis, keepdims)


def amin(x: Tensor, /, axis: Any = None, keepdims: bool = False) -> Tensor:
    return reduce(anp.min, _ordered(x), axis, keepdims)


def all(x: Tensor, /, axis: Any = None, keep_dims: bool = False) -> Tensor:
    return reduce(np.all, constant(x, "b"), axis, keep_dims)


def any(x: Tensor, /, axis: Any = None, keep_dims: bool = False) -> Tensor:
    return reduce(np.any, constant(x, "b"), axis, keep_dims)


def _position(find: Callable[..., Array], x: Tensor, axis: Any, keep: bool, dtype: type) -> Tensor:
    if axis is None and keep:
        not_modelled(
            "argmax and argmin with kept dimensions and no axis, whose shape differs between releases"
        )
    if not x.ndim:
        not_modelled("argmax and argmin of a 0-d Tensor")
    axis = None if axis is None else axis_of(axis, x.ndim)
    return wrap(find(getval(_ordered(x)), axis=axis, keepdims=keep).astype(dtype))


def argmax(x: Tensor, /, dim: int | None = None, keepdim: bool = False) -> Tensor:
    return _position(np.argmax, x, dim, keepdim, np.int64)


def argmin(x: Tensor, /, axis: int | None = None, keepdims: bool = False) -> Tensor:
    return _position(np.argmin, x, axis, keepdims, np.int32)


def with_position(find: Callable[..., Array], x: Tensor, axis: Any, keep: bool, dtype: type) -> Any:
    """The extreme values along an axis, and where they are. Of equals, the first takes the gradient."""
    array, axis = _ordered(x), axis_of(axis, x.ndim)
    positions = find(constant(x), axis=axis, keepdims=True)
    index = list(np.indices(positions.shape, sparse=True))
    index[axis] = positions
    pair = array[tuple(index)], positions.astype(dtype)
    return tuple(wrap(each if keep else anp.squeeze(each, axis)) for each in pair)


def _extreme(find: Callable[..., Array], whole: Callable[..., Tensor]) -> Callable[..., Any]:
    def extreme(x: Tensor, /, axis: int | None = None, keepdims: bool = False) -> Any:
        dtype = np.int64 if has("max-indices-are-int64") else np.int32
        if axis is None:
            return whole(x), wrap(np.zeros((), dtype))
        return with_position(find, x, axis, keepdims, dtype)

    return extreme


max, min = _extreme(np.argmax, amax), _extreme(np.argmin, amin)


def cumsum(x: Tensor, axis: int) -> Tensor:
    if not x.size or data(x).dtype in (np.int8, np.int16):
        not_modelled("cumsum of an empty Tensor, or of narrow integers")
    return like(data(x, "if"), anp.cumsum(x._data, axis_of(axis, x.ndim)))


def reduce_sum(x: Tensor, axis: Any = (), /) -> Tensor:
    return reduce(anp.sum, data(x, "if"), axis, False)


def reduce_mean(x: Tensor, axis: Any = (), /) -> Tensor:
    return mean(x, axis)


def reduce_max(x: Tensor, axis: Any = (), /) -> Tensor:
    return amax(x, axis)


def reduce_min(x: Tensor, axis: Any = (), /) -> Tensor:
    return amin(x, axis)
