"""Tensor: an array and its conversions. Arithmetic and most methods are the functions of `ops`."""

from __future__ import annotations

import functools
import importlib
import math
from collections.abc import Callable, Iterator
from typing import Any, Literal
from weakref import WeakValueDictionary, ref

import numpy as np
from autograd.tracer import getval, isbox

from .._gates import decline_with, has, no_attribute, not_modelled, only_defaults, other_names, was_measured
from . import _printing
from . import dtype as mstype

Array = Any  # an ndarray, or autograd's stand-in for one while a gradient is being traced
traced: list[Tensor] = []  # those that hold such a stand-in, which they must lose when its trace ends


def _in_ops(name: str) -> Any:
    """`ops` is built on Tensor, so it is looked up when it is first needed."""
    return importlib.import_module("..ops._methods", __package__).METHODS.get(name)


def _operator(name: str) -> Callable[..., Any]:
    def apply(*operands: Any) -> Any:
        return (_in_ops(name) or not_modelled(f"Tensor.{name}"))(*operands)

    return apply


class _TensorClass(type):
    def __getattr__(cls, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return _in_ops(name) or no_attribute(cls.__name__, name)


class Tensor(metaclass=_TensorClass):
    _value: Array = None  # None until `init` has run, and for a shape that only describes inputs
    _declared: tuple[tuple[int, ...], mstype.Type]  # shape and type while there is no value
    _sharers: WeakValueDictionary[int, Tensor] | None = None  # see `may_share`
    _lent: ref[Array] | None = None  # the last result of `asnumpy`
    _origin: Literal["data", "numpy", "operator"] = "operator"  # where its memory comes from
    _is_assigned_in_a_graph = False  # it stood left of `+=` or its like, which gave a new Tensor here
    init: Any = None

    def __init__(
        self,
        input_data: Any = None,
        dtype: mstype.Type | None = None,
        shape: Any = None,
        init: Any = None,
        const_arg: bool = False,
        device: str | None = None,
        internal: bool = False,
    ) -> None:
        only_defaults("Tensor", device=(device, None), internal=(internal, False))
        self._origin = "data"
        if dtype is not None and not isinstance(dtype, mstype.Type):
            raise TypeError(f"For 'Tensor', the 'dtype' should be a MindSpore type, but got {dtype}.")
        if init is not None:
            if input_data is not None or dtype is None or not all(size and size > 0 for size in shape):
                not_modelled("Tensor(init=...) with data, or without a full shape and a type")
            self.init, self._declared = init, (tuple(shape), dtype)
        elif input_data is None and dtype is not None:
            if shape is None or None not in shape:
                not_modelled("a Tensor without data whose shape has no None in it")
            self._declared = tuple(-1 if size is None else size for size in shape), dtype
        elif shape is not None:
            not_modelled("Tensor(shape=...) with data, or without a type")
        else:
            self._value = _array_from(input_data, dtype)
            if isinstance(input_data, Tensor):
                may_share(input_data, self)

    @staticmethod
    def from_numpy(array: np.ndarray[Any, Any]) -> Tensor:
        """A Tensor that shares the array's memory, if that is contiguous."""
        if not isinstance(array, np.ndarray):
            not_modelled(f"Tensor.from_numpy of a {type(array).__name__}")
        mstype.of_numpy(array.dtype)
        tensor = wrap(np.asarray(array, order="C"))
        tensor._origin = "numpy"
        return tensor

    @property
    def _data(self) -> Array:
        """The value as an operator sees it. Operators do not run an initializer."""
        if self._is_assigned_in_a_graph:
            decline_with(
                "compiled-assignment-edits-in-place", "another name for a Tensor that `+=` was used on"
            )
        if self._value is not None:
            return self._value
        if not self.has_init:
            not_modelled("the value of a Tensor that only describes a shape")
        if has("uninitialized-tensor-raises"):
            raise RuntimeError(f"The Tensor(shape={list(self.shape)}, dtype={self.dtype}) is uninitialized.")
        return np.zeros(self.shape, mstype.dtype_to_nptype(self.dtype))

    @property
    def has_init(self) -> bool:
        return self.init is not None

    def init_data(self, slice_index: Any = None, shape: Any = None, opt_shard_group: Any = None) -> Tensor:
        only_defaults("Tensor.init_data", slice_index=(slice_index, None), shape=(shape, None))
        if self.init is None:
            raise TypeError("init_data must be set Tensor.init, init can't be None")
        value = np.zeros(self.shape, mstype.dtype_to_nptype(self.dtype))
        self.init(value)
        self._value, self.init = value, None
        return self

    @property
    def shape(self) -> tuple[int, ...]:
        return self._declared[0] if self._value is None else tuple(self._value.shape)

    @property
    def dtype(self) -> mstype.Type:
        return self._declared[1] if self._value is None else mstype.of_numpy(self._value.dtype)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def itemsize(self) -> int:
        return np.dtype(mstype.dtype_to_nptype(self.dtype)).itemsize

    @property
    def nbytes(self) -> int:
        return self.size * self.itemsize

    @property
    def T(self) -> Tensor:
        transposed: Tensor = self.transpose()
        return transposed

    def asnumpy(self) -> np.ndarray[Any, Any]:
        """The value, in the Tensor's own memory."""
        if self.has_init:
            self.init_data()
        array = as_handed_out(np.asarray(getval(self._data)))
        if self._origin == "operator" and type(self) is Tensor and not has("asnumpy-shares-results"):
            return array.copy()
        self._lent = ref(array)
        return array

    def numpy(self) -> np.ndarray[Any, Any]:
        return self.asnumpy()

    def _as_array(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray[Any, Any]:
        return np.array(self.asnumpy(), dtype) if copy else np.asarray(self.asnumpy(), dtype)

    def item(self, index: Any = None) -> Any:
        if index is not None:
            not_modelled("Tensor.item with an index")
        if has("tensor-item-is-a-number"):
            return self._only_element()
        # Only the measured release is known to refuse a scalar. Those after it may not.
        if not self.shape and was_measured("tensor-item-is-a-number"):
            raise ValueError("Can only convert an array of size 1 to a Tensor scalar")
        return self[0] if self.shape == (1,) else not_modelled(f"Tensor.item of the shape {self.shape}")

    def _only_element(self) -> Any:
        if self.size != 1:
            raise ValueError("Only one element tensors can be converted to Python scalars")
        return self.asnumpy().item()

    def __bool__(self) -> bool:
        return bool(self._only_element())

    def __float__(self) -> float:
        return float(self._only_element())

    def __int__(self) -> int:
        if self.ndim > 1:
            not_modelled("int() of a matrix")
        return int(self._only_element())

    def __index__(self) -> int:
        if self.size != 1 or self.asnumpy().dtype.kind not in "iub":
            not_modelled("a Tensor as an index, unless it is one integer")
        return int(self)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("Not support len of a 0-D tensor")
        return self.shape[0]

    def __iter__(self) -> Iterator[Tensor]:
        if not self.shape:
            raise TypeError("iteration over a 0-d tensor")
        return (self[index] for index in range(self.shape[0]))

    def __str__(self) -> str:
        if self.has_init:
            not_modelled("the text of a Tensor whose initializer has not run")
        return str(self.asnumpy())

    def __repr__(self) -> str:
        if self.has_init:
            not_modelled("the text of a Tensor whose initializer has not run")
        value = "\n" if -1 in self.shape else _printing.value_text(self.asnumpy())
        return f"Tensor(shape={list(self.shape)}, dtype={self.dtype}, value={value})"

    def __hash__(self) -> int:
        return id(self)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_value": getval(self._value), "_sharers": None, "_lent": None}

    def __getattr__(self, name: str) -> Any:
        if name == "__array__" and has("tensor-converts-to-array"):  # NumPy asks the instance for it
            return self._as_array
        method = None if name.startswith("_") else _in_ops(name)
        return functools.partial(method, self) if method else no_attribute("Tensor", name)

    __getitem__, __setitem__ = _operator("__getitem__"), _operator("__setitem__")
    __neg__, __pos__ = _operator("__neg__"), _operator("__pos__")
    __abs__, __invert__, __round__ = _operator("__abs__"), _operator("__invert__"), _operator("__round__")
    __eq__, __ne__ = _operator("__eq__"), _operator("__ne__")
    __lt__, __le__ = _operator("__lt__"), _operator("__le__")
    __gt__, __ge__ = _operator("__gt__"), _operator("__ge__")
    __add__, __radd__ = _operator("__add__"), _operator("__radd__")
    __sub__, __rsub__ = _operator("__sub__"), _operator("__rsub__")
    __mul__, __rmul__ = _operator("__mul__"), _operator("__rmul__")
    __truediv__, __rtruediv__ = _operator("__truediv__"), _operator("__rtruediv__")
    __floordiv__, __rfloordiv__ = _operator("__floordiv__"), _operator("__rfloordiv__")
    __mod__, __rmod__ = _operator("__mod__"), _operator("__rmod__")
    __pow__, __rpow__ = _operator("__pow__"), _operator("__rpow__")
    __matmul__, __rmatmul__ = _operator("__matmul__"), _operator("__rmatmul__")
    __iadd__, __isub__, __imul__ = _operator("__iadd__"), _operator("__isub__"), _operator("__imul__")
    __itruediv__, __ifloordiv__ = _operator("__itruediv__"), _operator("__ifloordiv__")
    __imod__ = _operator("__imod__")
    __and__, __or__, __xor__ = _operator("__and__"), _operator("__or__"), _operator("__xor__")


def as_handed_out(array: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
    """A view of an array. MindSpore's 64-bit integers are C's long long, which NumPy names in a repr."""
    return array.view({"l": "q", "L": "Q"}.get(array.dtype.char, array.dtype))


def wrap(value: Array) -> Tensor:
    """A Tensor round an array, with no copy and no check."""
    tensor = object.__new__(Tensor)
    rebind(tensor, value)
    return tensor


def rebind(tensor: Tensor, value: Array) -> None:
    tensor._value = np.asarray(value) if isinstance(value, np.generic) else value
    if isbox(value):
        traced.append(tensor)


def may_share(source: Tensor, result: Tensor) -> Tensor:
    """Note a result that is a view of its source on some releases and a copy on others."""
    if source._sharers is None:
        source._sharers = WeakValueDictionary({id(source): source})
    source._sharers[id(result)], result._sharers = result, source._sharers
    return result


def _array_from(data: Any, dtype: mstype.Type | None) -> Array:
    if isinstance(data, Tensor):
        if isbox(data._value):
            not_modelled("Tensor(tensor) inside a function that is being differentiated")
        array = data.asnumpy()
    elif isinstance(data, (np.ndarray, np.generic)):
        array = np.array(data, order="C")
    elif isinstance(data, (bool, int, float, complex, list, tuple)):
        array = _array_from_python(data, keep_precision=dtype is not None)
    else:
        raise TypeError(f"For 'Tensor', 'input_data' cannot be of type '{type(data).__name__}'.")
    if not array.size and not has("tensor-lists"):
        not_modelled("an empty Tensor on this release")
    found = mstype.of_numpy(array.dtype)
    if dtype is None or dtype is found:
        return array
    if found is mstype.string:
        not_modelled("a Tensor of numbers made from strings")
    return array.astype(mstype.dtype_to_nptype(dtype))


def _array_from_python(data: Any, keep_precision: bool) -> Array:
    """Python's numbers become Int64 and Float32, and so do signed arrays inside a list."""
    try:
        array = np.array(_without_tensors(data))
    except ValueError:
        not_modelled("a Tensor made from a ragged list")
    if array.dtype.kind not in "biufc":
        raise TypeError(f"For Tensor, the input_data is {data} that contain unsupported element.")
    default = {"i": np.int64, "f": np.float32}.get(array.dtype.kind)
    return array if keep_precision or default is None else array.astype(default)


def _without_tensors(data: Any) -> Any:
    if isinstance(data, (list, tuple)):
        return [_without_tensors(item) for item in data]
    if not isinstance(data, Tensor):
        return data
    if not has("tensor-lists"):
        raise TypeError("For Tensor, the input_data is a list that contain unsupported element.")
    return data.asnumpy()


__getattr__ = other_names(__name__)
