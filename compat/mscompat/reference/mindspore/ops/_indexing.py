"""Reading and writing a part of a Tensor."""

from __future__ import annotations

from typing import Any

import numpy as np
from autograd.tracer import isbox

from .._gates import decline_with, decline_without, has, not_modelled
from ..common import _compiled
from ..common.tensor import Tensor, may_share, wrap
from ._operands import constant, data


def _part(part: Any) -> Any:
    if isinstance(part, Tensor):
        return constant(part, "bi")
    if isinstance(part, slice):
        return slice(*(each if each is None else int(each) for each in (part.start, part.stop, part.step)))
    if type(part) is int or part is None or part is ...:
        return part
    if not (isinstance(part, list) and part and all(type(each) is int for each in part)):
        not_modelled(f"a {type(part).__name__} as an index")
    return np.array(part)


def _checked(x: Tensor, index: Any) -> tuple[Any, ...]:
    """The index as NumPy takes it. It always holds `...`, so that NumPy gives a view and not a scalar."""
    if not x.shape:
        not_modelled("an index into a scalar Tensor")
    parts = tuple(map(_part, index if isinstance(index, tuple) else (index,)))
    parts = parts if any(each is ... for each in parts) else (*parts, ...)
    try:
        np.broadcast_to(False, x.shape)[parts]
    except IndexError as error:
        if any(isinstance(each, np.ndarray) for each in parts):
            not_modelled("a Tensor or a list as an index that does not fit")
        raise IndexError(str(error)) from None
    return parts


def _is_reversing(parts: tuple[Any, ...]) -> bool:
    return any(isinstance(each, slice) and (each.step or 1) < 0 for each in parts)


def get_item(x: Tensor, index: Any) -> Tensor:
    if x.has_init:
        not_modelled("an index into a Tensor whose initializer has not run")
    parts = _checked(x, index)
    chosen = data(x)[parts]
    if isbox(chosen):
        if _is_reversing(parts):
            not_modelled("the gradient of a reversed slice, which every release gets wrong on the CPU")
        if not chosen.size:
            decline_with("empty-slice-has-no-gradient", "the gradient of a slice of no elements")
    if not chosen.size and _compiled.is_running():
        decline_without("more-calls-compile", "a slice of no elements in compiled code")
    is_view = not any(isinstance(each, np.ndarray) for each in parts)
    return may_share(x, wrap(chosen)) if is_view else wrap(chosen)


def set_item(x: Tensor, index: Any, value: Any) -> None:
    new = data(value) if isinstance(value, Tensor) else value
    if not isinstance(value, (Tensor, int, float, list, tuple)) or x.has_init:
        not_modelled(f"assigning a {type(value).__name__} to a part of this Tensor")
    if isbox(data(x)) or isbox(new):
        not_modelled("assigning to a part of a Tensor inside a function that is being differentiated")
    if _compiled.is_running():
        not_modelled("assigning to a part of a Tensor in compiled code, which other names for it do not see")
    if len(x._sharers or ()) > 1 or (x._lent and x._lent() is not None):
        not_modelled(
            "assigning to a Tensor that shares its memory with another or with an array on some releases"
        )
    if not x.size:
        decline_with("empty-row-refuses-assignment", "assigning to an empty Tensor")
    if x._origin == "numpy" and not has("from-numpy-writes-through"):
        x._value, x._origin = x._value.copy(), "data"
    parts = _checked(x, index)
    if _is_reversing(parts):
        not_modelled("assigning to a reversed slice")
    if x._data.dtype.kind == "u":
        decline_without("more-operators-run", "assigning to a part of an unsigned Tensor")
    x._data[parts] = new
