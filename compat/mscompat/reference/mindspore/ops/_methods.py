"""Tensor's methods and operators, by name. Most are the function of the same name."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from autograd.tracer import isbox

from .._gates import decline_with, decline_without, has, not_modelled
from ..common import _compiled
from ..common import dtype as mstype
from ..common.tensor import Tensor, wrap
from . import _arithmetic, _arrays, _indexing, _reductions, functional
from ._operands import data, guarded

Method = Callable[..., Any]

_AS_FUNCTIONS = """
    abs add all any argmin bmm ceil chunk clamp clip cos div equal erf exp expm1 floor ge greater
    greater_equal gt isfinite isinf isnan le less less_equal log log1p logical_and logical_not logical_or
    matmul maximum mean minimum mul ne neg not_equal pow prod reciprocal round rsqrt sigmoid sign
    sin split sqrt square std sub tanh tile var
"""
_RESHAPING = "broadcast_to expand_dims squeeze swapaxes unsqueeze"
_CASTS = {"float": "float32", "half": "float16", "int": "int32", "long": "int64", "bool": "bool_"}
_ARITHMETIC = {"add": "add", "sub": "sub", "mul": "times", "truediv": "over", "floordiv": "floor_div"}
_ARITHMETIC |= {"mod": "floor_mod", "pow": "pow", "matmul": "matmul"}
_OTHER_OPERATORS = {"lt": "less", "le": "le", "gt": "gt", "ge": "ge", "neg": "neg"}
_OTHER_OPERATORS |= {"and": "logical_and", "or": "logical_or", "xor": "logical_xor", "invert": "logical_not"}
_REFUSING_SEQUENCES = {
    "mul": "product-refuses-sequence",
    "truediv": "quotient-refuses-sequence",
    "mod": "modulo-refuses-sequence",
    "pow": "power-refuses-sequence",
}


def _sequence(values: tuple[Any, ...]) -> Any:
    return values[0] if len(values) == 1 and isinstance(values[0], (tuple, list)) else values


def reshape(x: Tensor, /, *shape: Any) -> Tensor:
    return _arrays.reshape(x, _sequence(shape))


def view(x: Tensor, /, *shape: Any) -> Tensor:
    if isinstance(_sequence(shape), list):
        decline_without("shapes-take-lists", "a list as the shape of a view")
    return reshape(x, *shape)


def transpose(x: Tensor, /, *axes: Any) -> Tensor:
    order = _sequence(axes) if axes else range(x.ndim)[::-1]
    if len(order) != x.ndim or (x.ndim == 2 and tuple(order) == (0, 1)):
        not_modelled("Tensor.transpose of two axes, which some releases take as a swap")
    return _arrays.transpose(x, tuple(order))


def flatten(x: Tensor, /, *, start_dim: int = 0, end_dim: int = -1) -> Tensor:
    return _arrays.flatten(x, start_dim=start_dim, end_dim=end_dim)


def astype(x: Tensor, /, dtype: Any, copy: bool = True) -> Tensor:
    return _arrays.cast(x, mstype.pytype_to_dtype(np.dtype(dtype) if isinstance(dtype, str) else dtype))


def total(x: Tensor, /, axis: Any = None, *, keepdims: bool = False) -> Tensor:
    return _reductions.total(x, axis, keepdims)


def masked_fill(x: Tensor, /, mask: Tensor, value: Any) -> Tensor:
    return _arrays.filled(x, mask, value, "masked-fill-needs-number-of-its-kind")


def argmax(x: Tensor, /, axis: int | None = None, keepdims: bool = False) -> Tensor:
    if axis is None and x.ndim > 1 and _compiled.is_running():
        decline_with("compiled-argmax-takes-last-axis", "Tensor.argmax with no axis in compiled code")
    return _reductions.argmax(x, axis, keepdims)


def _refusing_keepdims_when_compiled(function: Method) -> Method:
    @functools.wraps(function)
    def method(*args: Any, **kwargs: Any) -> Any:
        if "keepdims" in kwargs and _compiled.is_running():
            decline_with("compiled-amax-refuses-keepdims", "`keepdims=` of amax and amin in compiled code")
        return function(*args, **kwargs)

    return method


def _compiling_late(function: Method) -> Method:
    @functools.wraps(function)
    def method(x: Tensor, /) -> Any:
        if _compiled.is_running():
            decline_without("more-calls-compile", "Tensor.floor and Tensor.sigmoid in compiled code")
        return function(x)

    return method


def builtin_abs(x: Tensor, /) -> Tensor:
    if isbox(data(x)):
        decline_without("builtin-abs-has-a-gradient", "the gradient of Python's abs")
    return _arithmetic.abs(x)


def copy(x: Tensor, /) -> Tensor:
    values = data(astype(x, x.dtype))
    if values.dtype.kind == "i" and (np.abs(values) > 2**24).any():
        decline_without("copy-keeps-large-integers", "a copy of large integers")
    return wrap(values.astype(x._data.dtype))


def cumsum(x: Tensor, /, axis: int | None = None) -> Tensor:
    return _reductions.cumsum(flatten(x), 0) if axis is None else _reductions.cumsum(x, axis)


def tolist(x: Tensor, /) -> Any:
    if not has("tensor-lists"):
        raise AttributeError("'Tensor' object has no attribute 'tolist'")
    return x.asnumpy().tolist()


def _extreme(values: Method, find: Method) -> Method:
    def extreme(x: Tensor, /, *args: Any, **kwargs: Any) -> Any:
        if len(args) > 2:
            not_modelled("Tensor.max and Tensor.min with `initial` or `where`")
        if kwargs.get("keepdims") and not args and kwargs.get("axis") is None:
            not_modelled("Tensor.max and Tensor.min with `keepdims` and no axis")
        if args and type(args[0]) is int and not kwargs and has("tensor-max-returns-indices"):
            return _reductions.with_position(find, x, args[0], bool(args[1:] and args[1]), np.int64)
        return guarded(values, "Tensor.max or Tensor.min")(x, *args, **kwargs)

    return extreme


def _initialising(method: Method) -> Method:
    @functools.wraps(method)
    def call(x: Tensor, /, *args: Any, **kwargs: Any) -> Any:
        if x.has_init and not has("reshaped-initializer-is-zeros"):
            x.init_data()
        return method(x, *args, **kwargs)

    return call


def _operand(value: Any, beside: Tensor, operator: str) -> Any:
    if not isinstance(value, (list, tuple)):
        return value
    if operator == "matmul":
        not_modelled("a list or a tuple beside `@`")
    if operator in _REFUSING_SEQUENCES:
        decline_with(_REFUSING_SEQUENCES[operator], "a list or a tuple as an operand")
    fits = beside.dtype is mstype.float32 or Tensor(value).dtype is beside.dtype
    return Tensor(value, beside.dtype) if fits else value


def _operators(name: str, function: Method) -> dict[str, Method]:
    def assigning(x: Tensor, other: Any) -> Any:
        if isinstance(other, (list, tuple)):
            not_modelled("a list or a tuple after `*=` and its like")
        result = function(x, _operand(other, x, name))
        if type(x) is Tensor and _compiled.is_running():
            x._is_assigned_in_a_graph = True
        return result

    return {
        f"__{name}__": lambda x, other: function(x, _operand(other, x, name)),
        f"__r{name}__": lambda x, other: function(_operand(other, x, name), x),
        f"__i{name}__": assigning,
    }


def _equality(function: Method, otherwise: bool) -> Method:
    def compare(x: Tensor, other: Any) -> Any:
        if isinstance(other, np.ndarray):
            not_modelled("`==` or `!=` between a Tensor and a NumPy array")
        if isinstance(other, float) and x.dtype is mstype.bool_:
            decline_without("more-operators-run", "a comparison of a Bool Tensor and a float")
        return otherwise if other is None or type(other) is str else function(x, other)

    return compare


def _methods() -> dict[str, Method]:
    reshaping = {name: getattr(functional, name) for name in _RESHAPING.split()}
    reshaping |= {"reshape": reshape, "view": view, "flatten": flatten, "ravel": lambda x: flatten(x)}
    reshaping |= {"transpose": transpose, "permute": lambda x, *axes: _arrays.transpose(x, _sequence(axes))}
    methods = {name: _initialising(method) for name, method in reshaping.items()}
    methods |= {name: getattr(functional, name) for name in _AS_FUNCTIONS.split()}
    methods |= {name: _compiling_late(methods[name]) for name in ("floor", "sigmoid")}
    methods |= {name: functools.partial(astype, dtype=getattr(mstype, to)) for name, to in _CASTS.items()}
    methods |= {f"__{name}__": getattr(functional, function) for name, function in _OTHER_OPERATORS.items()}
    for name, function in _ARITHMETIC.items():
        methods |= _operators(name, getattr(_arithmetic, function))
    return methods | {
        "amax": _refusing_keepdims_when_compiled(_reductions.amax),
        "amin": _refusing_keepdims_when_compiled(_reductions.amin),
        "argmax": argmax,
        "masked_fill": masked_fill,
        "astype": astype,
        "copy": copy,
        "cumsum": cumsum,
        "dim": _arrays.rank,
        "max": _extreme(_reductions.amax, np.argmax),
        "min": _extreme(_reductions.amin, np.argmin),
        "numel": _arrays.size,
        "sum": total,
        "to": _arrays.cast,
        "tolist": tolist,
        "__abs__": builtin_abs,
        "__eq__": _equality(_arithmetic.equal, False),
        "__ne__": _equality(_arithmetic.not_equal, True),
        "__pos__": lambda x: x,
        "__round__": _arithmetic.round,
        "__getitem__": _indexing.get_item,
        "__setitem__": _indexing.set_item,
    }


METHODS = {name: guarded(method, f"Tensor.{name}") for name, method in _methods().items()}
