"""Find, read and replace the tensors in what MindSpore passes around."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import fields, is_dataclass
from functools import lru_cache
from itertools import islice
from types import FunctionType, SimpleNamespace
from typing import Any

import numpy as np

from mscompat.protocol.sketch import Array

MAX_LEAVES = 1000
_MAX_DEPTH = 8


def leaves(value: Any, name: str, skip: Callable[[Any], bool] = lambda _: False) -> list[tuple[str, Any]]:
    """The tensors, arrays, numbers and strings in `value`, each under its path from `name`."""
    return list(islice(_leaves(value, name, skip, 0), MAX_LEAVES))


def _leaves(value: Any, name: str, skip: Callable[[Any], bool], depth: int) -> Iterator[tuple[str, Any]]:
    if is_tensor(value) or isinstance(value, (np.ndarray, np.generic, int, float, str, bytes)):
        yield name, value
    elif isinstance(value, (dict, list, tuple)) and depth < _MAX_DEPTH and not skip(value):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(item, _path(name, key), skip, depth + 1)
    elif isinstance(value, SimpleNamespace) or (is_dataclass(value) and not isinstance(value, type)):
        names = [each.name for each in fields(value)] if is_dataclass(value) else vars(value)
        yield from _leaves({each: getattr(value, each, None) for each in names}, name, skip, depth + 1)


def replaced(value: Any, name: str, arrays: Mapping[str, Array], depth: int = 0) -> Any:
    """`value` with these arrays in place of its leaves, each in the form that its leaf had."""
    if name in arrays:
        if is_tensor(value):
            return sys.modules["mindspore"].Tensor(arrays[name])
        return arrays[name] if isinstance(value, np.ndarray) else type(value)(arrays[name].item())
    if depth < _MAX_DEPTH and type(value) is dict:
        return {key: replaced(item, _path(name, key), arrays, depth + 1) for key, item in value.items()}
    if depth < _MAX_DEPTH and type(value) in (list, tuple):
        items = (replaced(item, _path(name, at), arrays, depth + 1) for at, item in enumerate(value))
        return type(value)(items)
    return value


def _path(name: str, key: object) -> str:
    return f"{name}[{key}]" if name else str(key)


def is_tensor(value: object) -> bool:
    return hasattr(type(value), "asnumpy")


def is_parameter(value: object) -> bool:
    return isinstance(value, sys.modules["mindspore"].Parameter)


def is_readable(value: Any) -> bool:
    """Reading a tensor whose initializer has not run would run it, and use up random numbers early."""
    return not (is_tensor(value) and getattr(value, "init", None) is not None)


def read(value: Any) -> tuple[str, Array]:
    """Its dtype and its values, which may share its memory."""
    if is_tensor(value):
        if str(value.dtype) == "BFloat16":  # NumPy has no such type
            return "bfloat16", value.astype(sys.modules["mindspore"].float32).asnumpy()
        value = _unwatched(type(value).asnumpy)(value)
    array = np.asarray(value)
    return _dtype_name(array.dtype), array


@lru_cache(maxsize=256)
def _unwatched(method: Any) -> Any:
    """The capture watches `asnumpy`, and would only find out that it is itself the reader."""
    while isinstance(getattr(method, "__wrapped__", None), FunctionType):
        method = method.__wrapped__
    return method


@lru_cache(maxsize=256)  # NumPy works it out in Python
def _dtype_name(dtype: np.dtype[Any]) -> str:
    return {"U": "str", "S": "bytes"}.get(dtype.kind) or str(dtype)


def remember_formats() -> None:
    """`asnumpy` spends most of its time in this parser of NumPy's, which MindSpore's import looks up."""
    for name in ("numpy._core._internal", "numpy.core._internal"):
        namespace = vars(sys.modules.get(name, SimpleNamespace()))
        if parse := namespace.get("_dtype_from_pep3118"):
            namespace["_dtype_from_pep3118"] = lru_cache(maxsize=64)(parse)


def assign(parameter: Any, array: Array) -> None:
    """In place. After `set_data`, a compiled optimizer may go on updating the old memory."""
    mindspore = sys.modules["mindspore"]
    with getattr(mindspore, "_no_grad", nullcontext)():
        mindspore.ops.assign(parameter, mindspore.Tensor(array.reshape(parameter.shape), parameter.dtype))
