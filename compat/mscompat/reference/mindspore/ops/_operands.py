"""What operators do with their operands: type checks, type promotion and broadcasting."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
from autograd.tracer import getval, isbox

from .._gates import not_modelled
from ..common.tensor import Array, Tensor, wrap

arguments: list[object] = []  # those of the functions that are being differentiated
_KINDS = {"b": 0, "u": 1, "i": 1, "f": 2}


def guarded(function: Callable[..., Any], name: str) -> Callable[..., Any]:
    """Decline arguments that do not fit: the real operators take more, under names that come and go."""

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            with np.errstate(all="ignore"):
                return function(*args, **kwargs)
        except TypeError:
            try:
                inspect.signature(function).bind(*args, **kwargs)
            except TypeError as misfit:
                not_modelled(f"this call of {name} ({misfit})")
            raise

    return call


def data(tensor: object, kinds: str = "biuf") -> Array:
    """The array of a Tensor whose NumPy kind is one of `kinds`."""
    if isinstance(tensor, np.ndarray):
        raise TypeError("The input of an operator must be a Tensor, but got <class 'numpy.ndarray'>.")
    if not isinstance(tensor, Tensor):
        not_modelled(f"a {type(tensor).__name__} where an operator takes a Tensor")
    if tensor._data.dtype.kind not in kinds:
        not_modelled(f"this operator on a Tensor of {tensor.dtype}")
    if isbox(tensor._data) and np.isnan(getval(tensor._data)).any():
        not_modelled("a gradient at NaN, which each kernel spreads in its own way")
    return tensor._data


def floats(tensor: object) -> Array:
    return data(tensor, "f")


def constant(tensor: object, kinds: str = "biuf") -> Array:
    """As `data`, but no gradient flows through it."""
    return getval(data(tensor, kinds))


def single_or_half(tensor: object) -> Array:
    """For the many kernels that refuse Float64."""
    if floats(tensor).dtype == np.float64:
        not_modelled("this operator on a Tensor of Float64")
    return floats(tensor)


def without_nan(array: Array, name: str) -> Array:
    """For the kernels that compare. Whether NaN comes through them depends on its place and its type."""
    if array.dtype.kind == "f" and np.isnan(getval(array)).any():
        not_modelled(f"{name} of NaN")
    return array


def finite(array: Array, name: str) -> Array:
    """For the kernels whose formula is not ours. Formulas agree on numbers, and part at infinity and NaN."""
    if not np.isfinite(getval(array)).all():
        not_modelled(f"{name} of infinity or NaN")
    return array


def finite_if_traced(array: Array, name: str) -> Array:
    """As `finite`, where only the formulas of the gradient differ."""
    return finite(array, f"the gradient of {name}") if isbox(array) else array


def whole(number: object, name: str, least: int = 0) -> int:
    """A size or a count. Operators differ in which other kinds of number they take, and in their errors."""
    if type(number) is not int or number < least:
        not_modelled(f"{name}={number!r}")
    return number


def plain(number: Any, name: str) -> float:
    """An option that is a number. Few operators take NumPy's."""
    if not isinstance(number, (int, float)):
        not_modelled(f"a {type(number).__name__} as `{name}`")
    return number


def converted(value: Array, dtype: Any) -> Array:
    if value.dtype == dtype:
        return value
    return (value if np.dtype(dtype).kind == "f" else getval(value)).astype(dtype)


def widened(array: Array) -> Array:
    """The kernels add half-precision values up in single precision."""
    return converted(array, np.float32) if array.dtype == np.float16 else array


def like(source: Array, value: Array) -> Tensor:
    """A result in the type of an operand. NumPy 1 widens what it takes for scalars."""
    return wrap(converted(value, source.dtype))


def promoted(*operands: Any) -> list[Array]:
    """The operands in one type. The higher kind decides, and a Python number only ever raises the kind."""
    tensors = [data(each).dtype for each in operands if not isinstance(each, (int, float))]
    if not tensors:
        not_modelled("an operator on Python numbers alone")
    if any(each.kind == "u" and each.itemsize > 1 for each in tensors):
        not_modelled("an operator on uint16, uint32 or uint64, which most operators refuse")
    dtype = functools.reduce(_wider, tensors)
    shaped = [each._data.dtype for each in operands if isinstance(each, Tensor) and each.ndim]
    if shaped and dtype not in shaped and _KINDS[dtype.kind] in {_KINDS[each.kind] for each in shaped}:
        not_modelled(f"a 0-d Tensor of {dtype} beside a narrower one, whose type some releases keep")
    for each in operands:
        if isinstance(each, float) and dtype.kind != "f":
            dtype = np.dtype(np.float32)
        elif type(each) is int and dtype.kind == "b":
            dtype = np.dtype(np.int64)
    arrays = [each._data if isinstance(each, Tensor) else _scalar(each, dtype) for each in operands]
    check_broadcast(*arrays)
    return [converted(each, dtype) for each in arrays]


def _scalar(number: float, dtype: np.dtype[Any]) -> Array:
    if dtype.kind in "iu" and not np.iinfo(dtype).min <= number <= np.iinfo(dtype).max:
        not_modelled(f"{number} with a Tensor of {dtype}")
    # MindSpore takes a Python float as a float32, even beside a float64.
    return np.asarray(np.float32(number) if isinstance(number, float) else number, dtype)


def _wider(first: np.dtype[Any], second: np.dtype[Any]) -> np.dtype[Any]:
    low, high = sorted((first, second), key=lambda each: (_KINDS[each.kind], each.itemsize))
    if {low.kind, high.kind} == {"i", "u"} and (low != np.uint8 or high.itemsize == 1):
        not_modelled(f"an operator on both {first} and {second}")
    return high


def check_broadcast(*arrays: Array) -> None:
    try:
        np.broadcast_shapes(*(each.shape for each in arrays))
    except ValueError:
        raise ValueError(f"The shapes {[each.shape for each in arrays]} can not broadcast.") from None


def axis_of(axis: object, rank: int) -> int:
    if not isinstance(axis, int) or isinstance(axis, bool) or rank == 0:
        not_modelled(f"the axis {axis!r} of a Tensor with {rank} dimensions")
    if not -rank <= axis < rank:
        raise ValueError(f"The 'axis' must be in range of [{-rank}, {rank}), but got {axis}.")
    return axis % rank
