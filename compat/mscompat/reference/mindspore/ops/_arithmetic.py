"""Operators that work element by element, and matrix products."""

from __future__ import annotations

import builtins
import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import autograd.numpy as anp
import numpy as np
from autograd.extend import defvjp, primitive
from autograd.tracer import getval, isbox

from .._gates import decline_with, decline_without, has, not_modelled
from ..common import _compiled
from ..common.parameter import Parameter
from ..common.tensor import Array, Tensor, wrap
from ._operands import constant, converted, data, finite_if_traced, floats, like, promoted, without_nan

Unary = Callable[[Any], Tensor]
Binary = Callable[[Any, Any], Tensor]

__all__ = [
    "abs",
    "add",
    "addn",
    "bmm",
    "ceil",
    "clamp",
    "clip",
    "clip_by_global_norm",
    "clip_by_value",
    "cos",
    "div",
    "equal",
    "erf",
    "exp",
    "expm1",
    "floor",
    "floor_div",
    "floor_mod",
    "ge",
    "greater",
    "greater_equal",
    "gt",
    "isfinite",
    "isinf",
    "isnan",
    "le",
    "less",
    "less_equal",
    "log",
    "log1p",
    "logical_and",
    "logical_not",
    "logical_or",
    "logical_xor",
    "matmul",
    "maximum",
    "minimum",
    "mul",
    "ne",
    "neg",
    "not_equal",
    "pow",
    "reciprocal",
    "round",
    "rsqrt",
    "sign",
    "sin",
    "sqrt",
    "square",
    "sub",
]


def _logarithm(x: Array) -> Array:
    if not (getval(x) < np.inf).all() and not has("log-is-exact"):
        not_modelled("the finite logarithm that this release gives for NaN and infinity")
    return anp.log(x)


def _exponential(x: Array) -> Array:
    if np.isnan(getval(x)).any():
        decline_without("exp-passes-nan", "the exponential of NaN")
    return anp.exp(x)


def _is_near_zero(x: Array) -> bool:
    return bool(((getval(x) != 0) & (np.abs(getval(x)) < 2e-3)).any())


def _exponential_less_one(x: Array) -> Array:
    if _is_near_zero(x):
        if x.dtype == np.float16:
            not_modelled("expm1 near 0 in half precision")
        decline_with("expm1-loses-small-values", "expm1 near 0")
    return anp.expm1(x)


def _logarithm_of_one_more(x: Array) -> Array:
    if x.dtype == np.float16 and _is_near_zero(x):
        not_modelled("log1p near 0 in half precision")
    return anp.log1p(x)


def _sign(x: Array) -> Array:
    if x.dtype in (np.int8, np.int16):
        not_modelled("sign of integers that are narrower than Int32")
    return anp.sign(without_nan(x, "sign"))


def _ceiling(x: Array) -> Array:
    if x.dtype == np.float64:
        decline_without("more-operators-run", "ceil of Float64")
    return anp.ceil(x)


def _extreme(function: Callable[[Array, Array], Array]) -> Callable[[Array, Array], Array]:
    return lambda x, y: function(*(without_nan(each, "the maximum or the minimum") for each in (x, y)))


def _unary(function: Callable[[Array], Array], kinds: str = "f") -> Unary:
    def unary(x: Any, /) -> Tensor:
        return like(data(x, kinds), function(x._data))

    return unary


def _test(function: Callable[[Array], Array], kinds: str) -> Unary:
    return lambda x, /: wrap(function(constant(x, kinds)))


def _numbers(x: Any, y: Any) -> list[Array]:
    arrays = promoted(x, y)
    if arrays[0].dtype.kind == "b":
        not_modelled("arithmetic on two booleans")
    return arrays


def _binary(function: Callable[[Array, Array], Array]) -> Binary:
    def binary(x: Any, y: Any, /) -> Tensor:
        left, right = _numbers(x, y)
        return like(left, function(left, right))

    return binary


def _comparison(function: Callable[[Array, Array], Array]) -> Binary:
    def compare(x: Any, y: Any, /) -> Tensor:
        left, right = map(getval, promoted(x, y))
        if not isinstance(x, Tensor):
            decline_with("comparison-needs-tensor-first", "a number as the first operand of a comparison")
        elif isinstance(y, float) and right.dtype == np.float16 and float(right) != y:
            decline_with("comparison-keeps-python-number", "a comparison with a number that Float16 rounds")
        return wrap(function(left, right))

    return compare


def _logical(function: Callable[[Array, Array], Array]) -> Binary:
    def logical(x: Tensor, y: Tensor, /) -> Tensor:
        if isinstance(x, Parameter) or isinstance(y, Parameter):
            decline_without("more-operators-run", "a logical operator on a Parameter")
        return wrap(function(constant(x, "b"), constant(y, "b")))

    return logical


@primitive  # type: ignore[untyped-decorator]
def error_function(x: Array) -> Array:
    return np.vectorize(math.erf, otypes=[x.dtype])(x)


defvjp(error_function, lambda _, x: lambda g: g * 2 / math.sqrt(math.pi) * anp.exp(-x * x))


@primitive  # type: ignore[untyped-decorator]
def magnitude(x: Array) -> Array:
    """`abs`, whose gradient in autograd is NaN at infinity."""
    return np.abs(x)


defvjp(magnitude, lambda _, x: lambda g: g * np.sign(getval(x)))


def _nonzero(divisor: Array) -> Array:
    if divisor.dtype.kind != "f" and not divisor.all():
        not_modelled("an integer division by zero")
    return divisor


def _power(base: Array, exponent: Array) -> Array:
    if base.dtype.kind != "f" and (exponent < 0).any():
        not_modelled("a negative power of an integer")
    if base.dtype.kind != "f" and (np.abs(base.astype(float)) ** exponent > np.iinfo(base.dtype).max).any():
        not_modelled("a power that does not fit into its integer type")
    if isbox(exponent) and (getval(base) <= 0).any():
        not_modelled("the gradient of a power by its exponent, where the base is not positive")
    return base**exponent


def _remainder(x: Array, y: Array) -> Array:
    if np.isinf(getval(y)).any():
        not_modelled("the remainder of a division by infinity")
    return anp.mod(x, _nonzero(y))


def _floor_quotient(x: Array, y: Array) -> Array:
    if x.dtype.kind != "f":
        return x // _nonzero(y)
    quotient = anp.floor(x / y)
    exact = np.floor(np.float64(getval(x)) / np.float64(getval(y))).astype(x.dtype)
    if not np.array_equal(getval(quotient), exact, equal_nan=True):
        not_modelled("a floor division whose result depends on the precision that it is done in")
    return quotient


def pick(condition: Array, chosen: Array, other: Array) -> Array:
    """`where`, whose gradient in autograd does not undo broadcasting."""
    zeros = np.zeros(np.broadcast_shapes(condition.shape, chosen.shape, other.shape), chosen.dtype)
    return anp.where(condition, chosen + zeros, other + zeros)


abs, neg = _unary(magnitude, "if"), _unary(anp.negative, "if")
square, sign = _unary(anp.square, "if"), _unary(_sign, "if")
exp, expm1 = _unary(_exponential), _unary(_exponential_less_one)
log, log1p = _unary(_logarithm), _unary(_logarithm_of_one_more)
sqrt = _unary(lambda x: anp.sqrt(finite_if_traced(x, "sqrt")))
rsqrt, reciprocal = _unary(lambda x: 1 / anp.sqrt(x)), _unary(lambda x: 1 / x)
sin, cos, erf = _unary(anp.sin), _unary(anp.cos), _unary(error_function)
floor, ceil, round = _unary(anp.floor), _unary(_ceiling), _unary(anp.rint)
isnan, isinf, isfinite = _test(np.isnan, "f"), _test(np.isinf, "f"), _test(np.isfinite, "f")
logical_not = _test(np.logical_not, "b")

add, sub, times, pow = _binary(operator.add), _binary(operator.sub), _binary(operator.mul), _binary(_power)
maximum, minimum = _binary(_extreme(anp.maximum)), _binary(_extreme(anp.minimum))
floor_mod = _binary(_remainder)
floor_div = _binary(_floor_quotient)
equal = _comparison(np.equal)
not_equal = ne = _comparison(np.not_equal)
less = _comparison(np.less)
less_equal = le = _comparison(np.less_equal)
greater = gt = _comparison(np.greater)
greater_equal = ge = _comparison(np.greater_equal)
logical_and, logical_or, logical_xor = map(_logical, (np.logical_and, np.logical_or, np.logical_xor))


def _check_scalars(change_id: str, x: Any, y: Any) -> None:
    """Unlike `*` and `/`, the functions take a number as a 0-d Tensor of Int64 or Float32."""
    for tensor, number in (x, y), (y, x):
        is_scalar = isinstance(tensor, Tensor) and not tensor.ndim and isinstance(number, (int, float))
        if is_scalar and data(tensor).dtype not in (np.int64, np.float32, np.float64):
            decline_with(change_id, f"a number beside a 0-d Tensor of {tensor.dtype}")


def mul(x: Any, y: Any, /) -> Tensor:
    _check_scalars("product-ignores-scalar-tensor-type", x, y)
    return times(x, y)


def div(x: Any, y: Any, /) -> Tensor:
    _check_scalars("quotient-ignores-scalar-tensor-type", x, y)
    return _quotient(x, y)


def over(x: Any, y: Any, /) -> Tensor:
    if _compiled.is_running() and _numbers(x, y)[0].dtype.kind != "f" and has("integer-true-division"):
        decline_without("compiled-integer-true-division", "`/` on integers in compiled code")
    return _quotient(x, y)


def _quotient(x: Any, y: Any) -> Tensor:
    left, right = _numbers(x, y)
    if left.dtype.kind == "f":
        if any(isinstance(each, Tensor) and each._data.dtype == np.float16 for each in (x, y)):
            left, right = _halves(left, right)
        _check_divisor(left, right)
        return like(left, left / right)
    if has("integer-true-division"):
        return wrap(converted(left, np.float32) / converted(right, np.float32))
    return like(left, np.sign(left) * np.sign(right) * (np.abs(left) // np.abs(_nonzero(right))))


def _check_divisor(left: Array, right: Array) -> None:
    size = np.abs(getval(right))
    if isbox(right) and ((size == 0) & (getval(left) == 0)).any():
        decline_with("gradient-of-zero-over-zero", "the gradient of 0 / 0")
    if ((size > 0) & (size < np.finfo(np.float32).tiny)).any():
        decline_with("compiled-quotient-of-tiny-values", "a division by a subnormal value")


def _halves(left: Array, right: Array) -> tuple[Array, Array]:
    if left.dtype != np.float16 and not (left.ndim and right.ndim):
        not_modelled("a division of Float16 and a wider scalar Tensor, whose type differs between releases")
    return left, right


def addn(x: Sequence[Tensor]) -> Tensor:
    if len({(each.shape, each.dtype) for each in x}) != 1:
        not_modelled("addn of tensors that differ in shape or type")
    return functools.reduce(add, x)


def _check_bounds(x: Tensor, low: Any, high: Any) -> None:
    if low is None and high is None:
        raise ValueError("At least one of the two bounds must not be None.")
    if any(bound is not None and promoted(x, bound)[0].dtype != data(x).dtype for bound in (low, high)):
        not_modelled("clipping to bounds of a wider type")


def clip_by_value(x: Any, clip_value_min: Any = None, clip_value_max: Any = None) -> Any:
    if isinstance(x, (list, tuple)):
        return type(x)(clip_by_value(each, clip_value_min, clip_value_max) for each in x)
    _check_bounds(x, clip_value_min, clip_value_max)
    x = x if clip_value_min is None else maximum(x, clip_value_min)
    return x if clip_value_max is None else minimum(x, clip_value_max)


def _is_unusual_bound(bound: Any, x: Tensor) -> bool:
    if isinstance(bound, Tensor):
        return bool(np.broadcast_shapes(bound.shape, x.shape) != x.shape or data(bound).dtype == bool)
    return isinstance(bound, bool)


def clamp(x: Any, /, min: Any = None, max: Any = None) -> Any:
    bounds = [each for each in (min, max) if each is not None]
    if not isinstance(x, Tensor):
        decline_with("clip-refuses-several-tensors", "clamp of several tensors")
    elif builtins.any(_is_unusual_bound(each, x) for each in bounds):
        decline_with("clamp-checks-its-bounds", "a bound that is boolean, or larger in shape than the input")
    if len({isinstance(each, Tensor) for each in bounds}) > 1:
        not_modelled("a tensor as one bound and a number as the other, which few releases and spellings take")
    is_traced = isinstance(x, Tensor) and data(x) is not constant(x)
    if is_traced and builtins.any(constant(equal(x, bound)).any() for bound in bounds):
        not_modelled("the gradient of clamp at a bound, which differs between releases")
    return clip_by_value(x, min, max)


clip = clamp


def clip_by_global_norm(x: Sequence[Tensor], clip_norm: float = 1.0) -> Sequence[Tensor]:
    if type(x) not in (list, tuple) or not isinstance(clip_norm, (int, float)) or clip_norm <= 0:
        not_modelled("clip_by_global_norm of anything but a sequence, to a positive number")
    if not all(each.ndim for each in x):
        not_modelled("clip_by_global_norm of a 0-d Tensor, to which it gives an axis")
    squares = sum(anp.sum(anp.square(floats(each))) for each in x)
    norm = anp.maximum(anp.sqrt(without_nan(squares, "clip_by_global_norm")), clip_norm)
    clipped = [like(each._data, each._data * clip_norm / norm) for each in x]
    return clipped if isinstance(x, list) else tuple(clipped)


def product(left: Array, right: Array) -> Array:
    """The matrix product of the MatMul primitives, with their errors."""
    if left.dtype != right.dtype:
        raise TypeError(f"For 'MatMul', the types must be the same, but got {left.dtype} and {right.dtype}.")
    if left.shape[-1] != right.shape[-2]:
        raise ValueError(f"For 'MatMul', the shapes {left.shape} and {right.shape} do not fit.")
    if left.ndim != right.ndim and right.ndim > 2:
        not_modelled("a product of batches of matrices that differ in rank")
    return anp.matmul(left, right)


def matmul(x: Tensor, y: Tensor, /) -> Tensor:
    left, right = data(x, "if"), data(y, "if")
    if not (left.ndim and right.ndim) or left.shape[-1] != right.shape[-builtins.min(right.ndim, 2)]:
        not_modelled("matmul of shapes that do not fit, whose error differs between releases")
    if left.dtype in (np.int8, np.int16):
        decline_without("more-operators-run", "matmul of narrow integers")
    if left.dtype != right.dtype:
        if (left.ndim, right.ndim) != (2, 2):
            decline_without("matmul-needs-one-type", "matmul of two types")
        raise TypeError(f"For 'MatMul', the types must be the same, but got {x.dtype} and {y.dtype}.")
    return wrap(anp.matmul(left, right))


def bmm(x: Tensor, y: Tensor, /) -> Tensor:
    if x.ndim < 3 or y.ndim < 3:
        not_modelled("bmm of fewer than three dimensions")
    return wrap(product(floats(x), floats(y)))
