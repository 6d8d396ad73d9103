"""Padding cells to one shape, and stacking them into a batch."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..._gates import has, not_modelled
from .._rows import Cell, Row, cast, pipeline_error, places_of, to_cell, type_of

PadInfo = dict[str, Any]  # for each column None, or its shape and the value to pad with


def stack(cells: Sequence[Cell], join: Callable[[list[Any]], Any] = np.array) -> Cell:
    """`join` puts together the values that a column of dicts has under one key."""
    first = cells[0]
    for cell in cells:
        if type_of(cell) != type_of(first):
            if type_of(first).kind in "US":
                not_modelled("a batch that starts with strings and goes on with another type")
            raise pipeline_error(
                "Cannot batch tensors with different types. "
                f"First element had type {type_of(first)} and this element had type {type_of(cell)}"
            )
        if not isinstance(cell, dict) and cell.shape != first.shape:
            if cell.dtype.kind in "US" and cell.size == first.size:
                not_modelled("a batch of strings of one size and several shapes")
            raise pipeline_error(
                "Cannot batch tensors with different shapes. "
                f"First element had shape {list(first.shape)} and this element had shape {list(cell.shape)}"
            )
    if isinstance(first, dict):
        return _stack_dicts(cells, join)
    return first[np.newaxis] if len(cells) == 1 else np.stack(cells)


def _stack_dicts(cells: Sequence[dict[Any, Any]], join: Callable[[list[Any]], Any]) -> dict[Any, Any]:
    if len(cells) == 1 and not has("dict-batch-of-one"):
        return cells[0]
    if len(cells) == 1 and join is list:
        not_modelled("a batch of one dict beside per_batch_map, which some releases make an array of")
    if any(cell.keys() != cells[0].keys() for cell in cells):
        raise pipeline_error("Python dictionary keys do not match when creating a batch.")
    for value in cells[0].values():
        if not isinstance(value, (int, float, str, list, np.ndarray, np.generic)):
            not_modelled(f"a batch of dicts that hold a {type(value).__name__}")
    columns = {key: [cell[key] for cell in cells] for key in cells[0]}
    if join is np.array:
        for values in columns.values():
            to_cell(values)  # refuses what makes no array
    stacked = {key: join(values) for key, values in columns.items()}
    if len(cells) == 1 and not has("batch-of-one-leaves-dict-alone"):
        cells[0].update(stacked)  # which the source sees in the next epoch, if it kept the dict
    return stacked


def stack_rows(rows: Sequence[Row]) -> Row:
    return tuple(map(stack, zip(*rows, strict=True)))


def pad_end(array: np.ndarray[Any, Any], shape: Sequence[int], value: Any) -> Cell:
    """An axis that is too long is cut."""
    is_text = array.dtype.kind in "US"
    if value is not None and isinstance(value, (str, bytes)) != is_text:
        raise pipeline_error("PadEnd: pad_value and item of dataset are not of the same type.")
    if is_text and value is not None and np.array(value).dtype.kind != array.dtype.kind:
        not_modelled("padding strings with bytes, or bytes with a string")
    if array.shape == tuple(shape):
        return array
    if not array.size:
        not_modelled("padding an empty array")
    if is_text:
        filling = np.array(value or "", array.dtype.kind)
        padded = np.full(shape, filling, np.result_type(array, filling))
    else:
        filling = cast(np.array(value or 0, float), np.dtype(np.float32))  # the engine passes it as a float
        padded = np.full(shape, cast(filling, array.dtype))
    common = tuple(slice(min(sizes)) for sizes in zip(array.shape, shape, strict=True))
    padded[common] = array[common]
    return to_cell(padded)


def pad_rows(rows: Sequence[Row], names: list[str], pad_info: PadInfo) -> list[Row]:
    """An empty `pad_info` pads every column to the batch's longest."""
    columns = list(zip(*rows, strict=True))
    for place in places_of(list(pad_info or names), names):
        cells = columns[place]
        if isinstance(cells[0], dict):
            not_modelled("padding a column of dicts")
        wanted, value = pad_info.get(names[place]) or (None, None)
        wanted = wanted or [None] * cells[0].ndim
        if any(cell.ndim != len(wanted) for cell in cells):
            raise pipeline_error(
                "Invalid pad_info, rank of pad_shape must be equal to rank of specified column."
            )
        shape = [size or max(cell.shape[axis] for cell in cells) for axis, size in enumerate(wanted)]
        columns[place] = tuple(pad_end(cell, shape, value) for cell in cells)
    return list(zip(*columns, strict=True))
