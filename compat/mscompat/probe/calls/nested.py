"""Find, replace and make the tensors in a call's arguments and results."""

from __future__ import annotations

import copy
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from mscompat.probe.capture.tensors import is_tensor
from mscompat.protocol.sketch import Array

MAX_DEPTH = 10


def mapped(
    value: Any, change: Callable[[Any], Any], is_leaf: Callable[[Any], bool] = is_tensor, depth: int = 0
) -> Any:
    """`value` with each tensor changed, in order. A container in which nothing changes is kept as it is."""
    if is_leaf(value):
        return change(value)
    if not isinstance(value, (tuple, list, dict, slice)) or depth >= MAX_DEPTH:
        return value
    if isinstance(value, slice):
        items = [value.start, value.stop, value.step]
    else:
        items = list(value.values() if isinstance(value, dict) else value)
    changed = [mapped(each, change, is_leaf, depth + 1) for each in items]
    if all(new is old for new, old in zip(changed, items)):
        return value
    if isinstance(value, dict):
        rebuilt = copy.copy(value)
        rebuilt.update(zip(value, changed))
        return rebuilt
    return (
        type(value)(*changed)
        if isinstance(value, slice) or hasattr(value, "_fields")
        else type(value)(changed)
    )


def listed(value: Any) -> list[Any]:
    """The tensors that `mapped` meets."""
    found: list[Any] = []

    def note(tensor: Any) -> Any:
        found.append(tensor)
        return tensor

    mapped(value, note)
    return found


def is_tensor_or_array(value: object) -> bool:
    return is_tensor(value) or isinstance(value, np.ndarray)


def from_array(dtype: str, array: Array) -> Any:
    """The tensor that `tensors.read` gave these for."""
    mindspore = sys.modules["mindspore"]
    return mindspore.Tensor(array, mindspore.bfloat16) if dtype == "bfloat16" else mindspore.Tensor(array)
