"""Primitives: operators as objects, whose options are given when they are made."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import autograd.numpy as anp
import numpy as np

from .._gates import decline_without, has, no_attribute, not_modelled, other_names
from ..common import dtype as mstype
from ..common.tensor import Tensor, wrap
from . import _activations, _arithmetic, _arrays, _reductions, _windows, functional
from ._operands import data, floats, guarded, like, whole

Function = Callable[..., Any]


class Primitive:
    _configure: Function  # takes the options, and gives the function that takes the operands

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        if not hasattr(type(self), "_configure"):
            not_modelled("a user-defined Primitive")
        self.name = type(self).__name__
        self._options = args, kwargs
        self._function()

    def _function(self) -> Function:
        args, kwargs = self._options
        function: Function = guarded(type(self)._configure, f"ops.{self.name}")(*args, **kwargs)
        return function

    def __call__(self, *operands: Any, **named: Any) -> Any:
        if named:
            not_modelled(f"a keyword in a call of ops.{self.name}")
        return guarded(self._function(), f"ops.{self.name}")(*operands)

    def __repr__(self) -> str:
        not_modelled("the text of a Primitive")

    def __getattr__(self, name: str) -> Any:
        no_attribute(type(self).__name__, name)


def _primitive(name: str, configure: Function) -> type[Primitive]:
    return type(name, (Primitive,), {"_configure": staticmethod(configure), "__module__": __name__})


def _matrix_product(is_batched: bool) -> Function:
    def configure(transpose_a: bool = False, transpose_b: bool = False) -> Function:
        def multiply(x: Tensor, y: Tensor, /) -> Tensor:
            left, right = floats(x), floats(y)
            if not (left.ndim > 2 and right.ndim > 1 if is_batched else left.ndim == right.ndim == 2):
                not_modelled(f"this matrix product of the shapes {x.shape} and {y.shape}")
            left = anp.swapaxes(left, -1, -2) if transpose_a else left
            return wrap(_arithmetic.product(left, anp.swapaxes(right, -1, -2) if transpose_b else right))

        return multiply

    return configure


def _reducer(function: Function, kinds: str = "if") -> Function:
    return lambda keep_dims=False: (
        lambda x, axis=(): _reductions.reduce(function, data(x, kinds), axis, keep_dims)
    )


def _argmax(axis: int = -1, output_type: mstype.Type = mstype.int32) -> Function:
    if output_type not in (mstype.int32, mstype.int64):
        not_modelled(f"Argmax(output_type={output_type})")
    return lambda x, /: _reductions.argmax(x, axis).astype(output_type)


def _flatten(x: Tensor, /) -> Tensor:
    if _arrays.rank(x) < 2:
        not_modelled("Flatten of fewer than two dimensions")
    return _arrays.flatten(x)


def _maker(function: Function) -> Function:
    def make(shape: Any, dtype: mstype.Type, /) -> Any:
        if isinstance(shape, list):
            decline_without("more-operators-run", "a list as the shape of Ones and Zeros")
        return function(shape, dtype)

    return lambda: make


def _bias_add(x: Tensor, bias: Tensor, /) -> Tensor:
    if x.ndim < 2 or bias.shape != x.shape[1:2] or bias.dtype is not x.dtype:
        not_modelled("BiasAdd with a bias that does not fit")
    return wrap(floats(x) + anp.reshape(bias._data, (-1,) + (1,) * (x.ndim - 2)))


def _equal_parts(axis: int = 0, output_num: int = 1) -> Function:
    def split(x: Tensor, /) -> tuple[Tensor, ...]:
        if x.shape[axis] % whole(output_num, "output_num", 1):
            not_modelled("Split into unequal parts")
        return _arrays.chunk(x, output_num, axis)

    return split


def resize_bilinear(size: Any, align_corners: bool = False, half_pixel_centers: bool = False) -> Function:
    if half_pixel_centers or not (isinstance(size, (tuple, list)) and len(size) == 2 and min(size) > 0):
        not_modelled("ResizeBilinear with half_pixel_centers, or a size that is not two positive numbers")
    return lambda x, /: like(floats(x), _windows.resize_bilinear(x._data, (size[0], size[1]), align_corners))


def _without_options(function: Function) -> Function:
    return lambda: function


_PLAIN = """
    Abs:abs Add:add AddN:addn Assign:assign AssignAdd:assign_add AssignSub:assign_sub Cast:cast Ceil:ceil
    Cos:cos DType:dtype Depend:depend Div:div Equal:equal Erf:erf Exp:exp ExpandDims:expand_dims Fill:fill
    Floor:floor FloorDiv:floor_div FloorMod:floor_mod Gather:gather Greater:gt GreaterEqual:ge
    HSigmoid:hardsigmoid HSwish:hardswish IsFinite:isfinite IsNan:isnan Less:less LessEqual:le Log:log
    LogicalAnd:logical_and LogicalNot:logical_not LogicalOr:logical_or Maximum:maximum Minimum:minimum Mul:mul
    Neg:neg NotEqual:ne OnesLike:ones_like Pow:pow Rank:rank ReLU:relu ReLU6:relu6
    Reciprocal:reciprocal Reshape:reshape Round:round Rsqrt:rsqrt Select:select Shape:shape Sigmoid:sigmoid
    Sign:sign Sin:sin Size:size Sqrt:sqrt Square:square Sub:sub Tanh:tanh Tile:tile Transpose:transpose
    ZerosLike:zeros_like
"""
_CONFIGURERS: dict[str, Function] = {
    **{
        name: _without_options(getattr(functional, function))
        for name, function in (each.split(":") for each in _PLAIN.split())
    },
    "Argmax": _argmax,
    "BatchMatMul": _matrix_product(is_batched=True),
    "BiasAdd": lambda: _bias_add,
    "BroadcastTo": lambda shape: lambda x: _arrays.broadcast_to(x, shape),
    "Concat": lambda axis=0: lambda tensors: _arrays.concat(tensors, axis),
    "Eye": lambda: lambda n, m, dtype, /: _arrays.eye(n, m, dtype),
    "Flatten": lambda: _flatten,
    "GeLU": lambda: lambda x: _activations.gelu(x, "tanh"),
    "LogSoftmax": lambda axis=-1: lambda x: _activations.log_softmax(x, axis),
    "MatMul": _matrix_product(is_batched=False),
    "OneHot": lambda axis=-1: lambda x, depth, on, off: _arrays.one_hot(x, depth, on, off, axis=axis),
    "Ones": _maker(_arrays.ones),
    "RealDiv": lambda: lambda x, y: _arithmetic.over(wrap(floats(x)), y),
    "ReduceAll": _reducer(np.all, "b"),
    "ReduceAny": _reducer(np.any, "b"),
    "ReduceMax": lambda keep_dims=False: lambda x, axis=(): _reductions.amax(x, axis, keep_dims),
    "ReduceMean": _reducer(anp.mean),
    "ReduceMin": lambda keep_dims=False: lambda x, axis=(): _reductions.amin(x, axis, keep_dims),
    "ReduceSum": _reducer(anp.sum),
    "ResizeBilinearV2": lambda align_corners=False: lambda x, size: resize_bilinear(size, align_corners)(x),
    "Softmax": lambda axis=-1: lambda x: _activations.softmax(x, axis),
    "Split": _equal_parts,
    "Squeeze": lambda axis=(): lambda x: _arrays.squeeze(x, axis),
    "Stack": lambda axis=0: lambda tensors: _arrays.stack(tensors, axis),
    "Zeros": _maker(_arrays.zeros),
}
globals().update({name: _primitive(name, configure) for name, configure in _CONFIGURERS.items()})
__all__ = ["Primitive"]
__all__ += _CONFIGURERS

OLD_NAMES = {
    "ResizeBilinear": (
        _primitive("ResizeBilinear", resize_bilinear),
        lambda: not has("resize-bilinear-removed"),
    )
}
__getattr__ = other_names(__name__, OLD_NAMES)
