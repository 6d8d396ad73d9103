"""Operators that make, convert, reshape, join, select and assign."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import autograd.numpy as anp
import numpy as np
from autograd.extend import defvjp, primitive
from autograd.tracer import getval, isbox

from .._gates import decline_with, decline_without, has, not_modelled
from ..common import dtype as mstype
from ..common.parameter import Parameter
from ..common.tensor import Array, Tensor, may_share, wrap
from ._arithmetic import add, pick, sub
from ._operands import axis_of, constant, converted, data, plain, promoted, whole

__all__ = [
    "arange",
    "assign",
    "assign_add",
    "assign_sub",
    "broadcast_to",
    "cast",
    "cat",
    "chunk",
    "concat",
    "depend",
    "dtype",
    "expand_dims",
    "eye",
    "fill",
    "flatten",
    "full",
    "gather",
    "masked_fill",
    "one_hot",
    "ones",
    "ones_like",
    "permute",
    "rank",
    "reshape",
    "select",
    "shape",
    "size",
    "split",
    "squeeze",
    "stack",
    "stop_gradient",
    "swapaxes",
    "tile",
    "transpose",
    "unsqueeze",
    "unstack",
    "where",
    "zeros",
    "zeros_like",
]


def _new(dtype: mstype.Type, shape: Any, value: Any) -> Tensor:
    sizes = [shape] if isinstance(shape, int) else shape
    if not isinstance(sizes, (tuple, list)) or not all(isinstance(each, int) and each > 0 for each in sizes):
        not_modelled(f"a new Tensor of the shape {shape!r}")
    value = constant(value) if isinstance(value, Tensor) else plain(value, "value")
    return wrap(np.full(sizes, value).astype(mstype.dtype_to_nptype(dtype)))


def fill(type: mstype.Type, shape: Any, value: Any) -> Tensor:
    if isinstance(shape, list):
        not_modelled("a list as the shape of `fill`")
    return _new(type, shape, value)


def full(size: Any, fill_value: Any, *, dtype: mstype.Type | None = None) -> Tensor:
    return _new(dtype or mstype.int64, size, fill_value)


def _filled(shape: Any, dtype: mstype.Type | None, value: int) -> Tensor:
    if dtype is None and isinstance(shape, (tuple, list)) and not shape:
        decline_with("ones-refuses-empty-shape", "ones and zeros with no axes and no dtype")
    return _new(dtype or mstype.float32, shape, value)


def ones(shape: Any, dtype: mstype.Type | None = None) -> Tensor:
    return _filled(shape, dtype, 1)


def zeros(size: Any, dtype: mstype.Type | None = None) -> Tensor:
    return _filled(size, dtype, 0)


def ones_like(x: Tensor, /, *, dtype: mstype.Type | None = None) -> Tensor:
    return ones(shape(x), dtype or x.dtype)


def zeros_like(x: Tensor, /, *, dtype: mstype.Type | None = None) -> Tensor:
    return zeros(data(x).shape, dtype) if dtype else zeros(shape(x), x.dtype)


def eye(n: int, m: int | None = None, dtype: mstype.Type | None = None) -> Tensor:
    if not all(each is None or type(each) is int for each in (n, m)):
        not_modelled("a size of eye that is not Python's int")
    return Tensor(np.eye(n, m), dtype or mstype.float32)


def arange(start: float = 0, end: float | None = None, step: float = 1, *, dtype: Any = None) -> Tensor:
    start, end = (0, start) if end is None else (start, end)
    values = np.arange(plain(start, "start"), plain(end, "end"), plain(step, "step"))
    if not values.size:
        not_modelled("an empty arange")
    return Tensor(values, dtype or (mstype.float32 if values.dtype.kind == "f" else mstype.int64))


def _indices(tensor: Tensor) -> Array:
    if data(tensor, "i").dtype.itemsize < 4:
        not_modelled(f"indices of {tensor.dtype}")
    return constant(tensor)


def one_hot(indices: Tensor, depth: int, *values: Any, axis: int = -1, **named: Any) -> Tensor:
    if not values and not named:
        if not has("one-hot-default-values"):
            raise TypeError("one_hot() missing 2 required positional arguments: 'on_value' and 'off_value'")
        values = Tensor(1), Tensor(0)
    on, off = values or (named["on_value"], named["off_value"])
    if on.dtype is not off.dtype or not indices.size:
        not_modelled("one_hot with values of two types, or with no indices")
    is_on = _indices(indices)[..., None] == np.arange(whole(depth, "depth", 1))
    return wrap(anp.moveaxis(anp.where(is_on, constant(on), constant(off)), -1, axis))


def shape(x: Tensor, /) -> tuple[int, ...]:
    return x.shape if isinstance(x, Tensor) else tuple(data(x).shape)


def rank(x: Tensor, /) -> int:
    return len(shape(x))


def size(x: Tensor, /) -> int:
    return math.prod(shape(x))


def dtype(x: Tensor, /) -> mstype.Type:
    return mstype.of_numpy(data(x).dtype)


def cast(x: Any, dtype: mstype.Type, /) -> Tensor:
    if isinstance(x, (int, float)):
        return Tensor(x, dtype)
    if isinstance(x, Tensor) and x.has_init:
        not_modelled("a cast of a Tensor whose initializer has not run")
    if isbox(data(x)) and dtype not in mstype.float_type:
        not_modelled("the gradient through a cast to integers")
    result = wrap(converted(data(x), mstype.dtype_to_nptype(dtype)))
    return may_share(x, result) if dtype is x.dtype else result


def stop_gradient(value: Any) -> Any:
    return tuple(map(stop_gradient, value)) if isinstance(value, tuple) else wrap(constant(value).copy())


def depend(value: Any, expr: Any) -> Any:
    return value


def reshape(x: Tensor, /, shape: Sequence[int]) -> Tensor:
    array = data(x)
    if not isinstance(shape, (tuple, list)) or not all(type(each) is int and each >= -1 for each in shape):
        not_modelled(f"reshape to {shape!r}")
    try:
        return may_share(x, wrap(anp.reshape(array, tuple(shape))))
    except ValueError:
        raise ValueError(f"For 'Reshape', the shape {shape} is invalid for input of size {x.size}") from None


def flatten(x: Tensor, /, *, start_dim: int = 1, end_dim: int = -1) -> Tensor:
    sizes = shape(x)
    if len(sizes) < 2:
        return reshape(x, (-1,))
    start, end = axis_of(start_dim, len(sizes)), axis_of(end_dim, len(sizes))
    if start > end:
        raise ValueError("For 'flatten', 'start_dim' cannot come after 'end_dim'.")
    return reshape(x, (*sizes[:start], math.prod(sizes[start : end + 1]), *sizes[end + 1 :]))


def expand_dims(x: Tensor, /, axis: int) -> Tensor:
    axis = axis_of(axis, rank(x) + 1)
    return reshape(x, (*x.shape[:axis], 1, *x.shape[axis:]))


def unsqueeze(x: Tensor, /, dim: int) -> Tensor:
    return expand_dims(x, dim)


def squeeze(x: Tensor, /, axis: Any = None) -> Tensor:
    listed = () if axis is None else axis if isinstance(axis, (tuple, list)) else [axis]
    named = [axis_of(each, rank(x)) for each in listed]
    if any(x.shape[each] != 1 for each in named):
        not_modelled("squeeze of an axis that is longer than 1")
    return reshape(x, [n for at, n in enumerate(shape(x)) if n != 1 or (named and at not in named)])


def transpose(x: Tensor, order: Sequence[int], /) -> Tensor:
    if not rank(x):
        decline_without("more-operators-run", "the transpose of a 0-d Tensor")
    if isinstance(order, list):
        decline_without("shapes-take-lists", "a list as the order of the axes")
    return may_share(x, wrap(anp.transpose(data(x), [axis_of(each, x.ndim) for each in order])))


permute = transpose


def swapaxes(x: Tensor, /, axis0: int, axis1: int) -> Tensor:
    return may_share(x, wrap(anp.swapaxes(data(x), axis_of(axis0, x.ndim), axis_of(axis1, x.ndim))))


def broadcast_to(x: Tensor, /, shape: tuple[int, ...]) -> Tensor:
    array = data(x)
    if -1 in shape or np.broadcast_shapes(array.shape, shape) != shape:
        not_modelled(f"broadcast_to {shape!r}")
    return may_share(x, wrap(array + np.zeros(shape, array.dtype)))


def tile(x: Tensor, repeats: tuple[int, ...], /) -> Tensor:
    if not isinstance(repeats, tuple) or len(repeats) < rank(x):
        not_modelled("tile without a count for each axis")
    return wrap(anp.tile(anp.reshape(data(x), (1,) * (len(repeats) - x.ndim) + x.shape), repeats))


def _of_one_type(tensors: Sequence[Tensor]) -> list[Array]:
    arrays = [data(each) for each in tensors]
    if len({each.dtype for each in arrays}) != 1:
        not_modelled("joining tensors of different types")
    return arrays


def concat(tensors: Sequence[Tensor], axis: int = 0) -> Tensor:
    return wrap(anp.concatenate(_of_one_type(tensors), axis_of(axis, tensors[0].ndim)))


cat = concat


def stack(tensors: Sequence[Tensor], axis: int = 0) -> Tensor:
    if len({isinstance(each, Parameter) for each in tensors}) > 1:
        decline_with("stack-refuses-parameter-beside-tensor", "a stack of a Parameter and another Tensor")
    return wrap(anp.stack(_of_one_type(tensors), axis_of(axis, tensors[0].ndim + 1)))


def split(x: Tensor, /, split_size_or_sections: Any, axis: int = 0) -> tuple[Tensor, ...]:
    axis, sizes = axis_of(axis, rank(x)), split_size_or_sections
    if not x.size:
        not_modelled("a split of an empty Tensor")
    if not isinstance(sizes, (tuple, list)):
        sizes = [sizes] * -(-x.shape[axis] // whole(sizes, "split_size_or_sections", 1))
    elif sum(whole(each, "split_size_or_sections") for each in sizes) != x.shape[axis]:
        raise ValueError("For 'split', the sections must add up to the length of the axis.")
    elif isbox(data(x)):
        decline_without("more-operators-run", "the gradient of a split into sections")
    ends = list(np.cumsum(sizes))
    if isbox(data(x)) and ends[-1] != x.shape[axis]:
        decline_without("more-operators-run", "the gradient of a split into unequal parts")
    parts = [
        (slice(None),) * axis + (slice(start, end),) for start, end in zip([0, *ends], ends, strict=False)
    ]
    return tuple(may_share(x, wrap(data(x)[each])) for each in parts)


def chunk(x: Tensor, /, chunks: int, axis: int = 0) -> tuple[Tensor, ...]:
    length = x.shape[axis_of(axis, x.ndim)]
    if length % whole(chunks, "chunks", 1) and isbox(data(x)):
        decline_without(
            "more-operators-run", "the gradient of chunk, where the count does not divide the axis"
        )
    return split(x, -(-length // chunks), axis)


def unstack(x: Tensor, /, axis: int = 0) -> tuple[Tensor, ...]:
    return tuple(squeeze(each, axis) for each in split(x, 1, axis))


def gather(input_params: Tensor, input_indices: Tensor, axis: int) -> Tensor:
    axis, indices = axis_of(axis, rank(input_params)), _indices(input_indices)
    if indices.min() < 0 or indices.max() >= input_params.shape[axis]:
        not_modelled(
            "an index that is out of range, which gives zeros on some releases and an error on others"
        )
    return wrap(data(input_params)[(slice(None),) * axis + (indices,)].astype(input_params._data.dtype))


def where(condition: Tensor, x: Any, y: Any, /) -> Tensor:
    if isinstance(x, Tensor) and isinstance(y, Tensor):
        _of_one_type([x, y])
    elif any(isinstance(each, float) for each in (x, y)) and any(
        isinstance(each, Tensor) and data(each).dtype.kind != "f" for each in (x, y)
    ):
        decline_without("where-keeps-fractions", "where between a float and a Tensor of integers")
    if not rank(condition):
        decline_without("more-operators-run", "where with a 0-d condition")
    return wrap(pick(constant(condition, "b"), *promoted(x, y)))


def select(condition: Tensor, x: Any, y: Any, /) -> Tensor:
    if not all(isinstance(each, Tensor) and each.shape == shape(condition) for each in (x, y)):
        decline_without("more-operators-run", "select of numbers, or of tensors that must be broadcast")
    return where(condition, x, y)


@primitive  # type: ignore[untyped-decorator]
def _under_a_mask(values: Array) -> Array:
    """The same values. It is there to see the gradient that arrives."""
    return values


def _checked_gradient(gradient: Array) -> Array:
    if not np.isfinite(getval(gradient)).all():
        decline_without("masked-gradient-is-zero", "a gradient through masked_fill that is not finite")
    return gradient


defvjp(_under_a_mask, lambda *_: _checked_gradient)


def masked_fill(x: Tensor, /, mask: Tensor, value: Any) -> Tensor:
    return filled(x, mask, value, "masked-fill-function-needs-number-of-its-kind")


def filled(x: Tensor, mask: Tensor, value: Any, refusal: str) -> Tensor:
    """`refusal` is the change with which this spelling refuses a number of another kind."""
    array = data(x, "bif")
    if not x.size or (isinstance(value, Tensor) and value.dtype is not x.dtype):
        not_modelled("masked_fill of an empty Tensor, or with a Tensor of another type")
    if isinstance(value, (int, float)) and np.dtype(type(value)).kind != array.dtype.kind:
        if isinstance(value, float) or array.dtype == np.float16:
            not_modelled(f"masked_fill of {x.dtype} with {value!r}")
        decline_with(refusal, "masked_fill with a number of another kind")
    return wrap(_under_a_mask(data(where(mask, cast(value, x.dtype), x))))


def assign(variable: Parameter, value: Any) -> Tensor:
    if not isinstance(variable, Parameter):
        not_modelled("assign to a Tensor that is not a Parameter")
    if sum(isinstance(each, Parameter) for each in (variable._sharers or {}).values()) > 1:
        not_modelled("assign to a Parameter that `set_data` has tied to another, which some releases untie")
    own, new = promoted(variable, value)
    if own.dtype != variable._data.dtype or new.shape != own.shape:
        not_modelled("assign of a value of a wider type or another shape")
    variable.asnumpy()[...] = wrap(new).asnumpy()
    return variable.value()


def assign_add(variable: Parameter, value: Any) -> Tensor:
    return assign(variable, add(variable, value))


def assign_sub(variable: Parameter, value: Any) -> Tensor:
    return assign(variable, sub(variable, value))
