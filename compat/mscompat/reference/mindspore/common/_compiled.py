"""Code that MindSpore would compile runs eagerly here, and is declined where that would show.

A compiled function's Python runs once: it prints and has its other side effects at that time only, and the
plain values that it reads become constants.
"""

from __future__ import annotations

import dis
from collections.abc import Callable, Iterator
from functools import cache
from types import CodeType
from typing import Any

import numpy as np

from .._gates import decline_without, not_modelled
from .tensor import Tensor

_EAGER_NAMES = frozenset({"print", "asnumpy", "numpy", "item", "tolist", "random", "time"})
_EAGER_INSTRUCTIONS = frozenset({"STORE_GLOBAL", "PUSH_EXC_INFO", "YIELD_VALUE"})
_OWN = __name__.partition(".")[0] + "."

Constants = dict[tuple[int, str], object]  # by the identity of their owner, and their name
_graph: Constants | None = None  # those of the graph that is running


def is_running() -> bool:
    return _graph is not None


def run(function: Callable[..., Any], args: Any, kwargs: Any, constants: Constants) -> Any:
    """Call a function as the whole of a graph, or as a part of the one that is running."""
    global _graph
    if _graph is not None:
        return _checked_call(function, args, kwargs, _graph)
    if any(isinstance(each, np.ndarray) for each in (*args, *kwargs.values())):
        not_modelled("a NumPy array as the input of a graph")
    _graph = constants
    try:
        result = _checked_call(function, args, kwargs, constants)
    finally:
        _graph = None
    if not _is_tensors(result):
        not_modelled("a graph that returns anything but tensors and tuples of them")
    return result


def _is_tensors(result: object) -> bool:
    if isinstance(result, tuple):
        return all(map(_is_tensors, result))
    if isinstance(result, bool):
        decline_without("compiled-truth-is-a-bool", "a graph that returns a bool")
    return result is None or isinstance(result, (Tensor, bool))


def _checked_call(function: Any, args: Any, kwargs: Any, constants: Constants) -> Any:
    if not hasattr(function, "__code__") or function.__module__.startswith(_OWN):
        return function(*args, **kwargs)
    _check_code(function.__code__)
    _check_constants(function, constants)
    result = function(*args, **kwargs)
    _check_constants(function, constants)
    return result


def freeze(owner: object, name: str, value: object) -> None:
    """Note a plain value on which one of the reference's own cells depends."""
    if _graph is not None and _graph.setdefault((id(owner), name), value) != value:
        not_modelled(f"a change to `{name}` after a graph that reads it was compiled")


@cache
def _check_code(code: CodeType) -> None:
    if code.co_name == "<lambda>":
        not_modelled("compiling a lambda, which works or fails by how its source line is written")
    for name in sorted(_EAGER_NAMES.intersection(code.co_names)):
        not_modelled(f"`{name}` in compiled code")
    if any(each.opname in _EAGER_INSTRUCTIONS for each in dis.get_instructions(code)):
        not_modelled("`global`, `try`, `with` and `yield` in compiled code")


def _check_constants(function: Any, constants: Constants) -> None:
    for owner, name, value in _outer_values(function):
        if isinstance(value, (list, dict, set)):
            items = value.values() if isinstance(value, dict) else value
            value = [each if isinstance(each, (int, float, str)) else None for each in items]
        if isinstance(value, (int, float, str, list)):
            freeze(owner, name, value)


def _outer_values(function: Any) -> Iterator[tuple[object, str, object]]:
    code = function.__code__
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        yield cell, name, cell.cell_contents
    for scope in (function.__globals__, getattr(getattr(function, "__self__", None), "__dict__", {})):
        yield from ((scope, name, scope[name]) for name in code.co_names if name in scope)
