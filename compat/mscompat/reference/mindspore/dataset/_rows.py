"""What flows through a pipeline, and how a failure in it reaches the reader."""

import contextlib
import multiprocessing
import platform
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mscompat.probe.modelling import disown_accident

from .._gates import not_modelled

Cell = Any  # an ndarray, or a dict that passes through as it is
Row = tuple[Cell, ...]
Passes = Callable[[], Iterator[Row]]  # each call starts the next pass over the data

_BANNER = "\n\n" + "-" * 66 + "\n- {}: \n" + "-" * 66 + "\n"


@dataclass
class Run:
    """One reading of a pipeline, by an iterator or to answer a question about it."""

    is_query: bool = False  # asking for shapes or types starts no workers
    epoch: int = 0


def pipeline_error(message: str) -> RuntimeError:
    """Whatever goes wrong in MindSpore's C++ engine arrives as this."""
    headline = "Exception thrown from dataset pipeline. Refer to 'Dataset Pipeline Error Message'."
    return RuntimeError(f"{headline} {_BANNER.format('Dataset Pipeline Error Message')}[ERROR] {message}")


def call_user(function: Callable[..., Any], *args: Any) -> Any:
    """Run the user's code inside a pipeline, where any exception becomes a RuntimeError."""
    is_forked = multiprocessing.parent_process() is not None
    try:
        # MindSpore runs it in a thread of its own, which the program's `np.seterr` does not reach.
        with np.errstate() if is_forked else np.errstate(all="warn", under="ignore"):
            return function(*args)
    except (Exception, SystemExit) as error:
        if is_forked and isinstance(error, SystemExit):
            raise
        disown_accident(error.with_traceback(error.__traceback__ and error.__traceback__.tb_next))
        headline = "Exception thrown from user defined Python function in dataset."
        stack = "".join(traceback.format_exception(error))
        raise RuntimeError(f"{headline} {_BANNER.format('Python Call Stack')}{stack}") from None


def user_items(items: Any) -> Iterator[Any]:
    """Iterate over something of the user's inside a pipeline."""
    iterator, end = call_user(iter, items), object()
    while (item := call_user(next, iterator, end)) is not end:
        yield item


def to_cell(value: Any) -> Cell:
    """A value as the engine holds it. A contiguous array of numbers is not copied."""
    if isinstance(value, dict):
        return value
    if isinstance(value, np.ndarray) and value.dtype.kind in "US" and not value.flags.c_contiguous:
        not_modelled("an array of strings that is not contiguous, which MindSpore reads in memory order")
    try:
        array = np.asarray(value, order="C")
    except ValueError as error:
        raise pipeline_error(f"Failed to create tensor: {error}") from None
    if array.dtype.kind in "US":  # strings are stored without their padding
        width = max(1, int(np.char.str_len(array).max(initial=0)))
        return array.astype(f"{array.dtype.kind}{width}")
    if array.dtype.kind not in "biuf" or array.itemsize > 8 or not array.dtype.isnative:
        raise pipeline_error("Failed to create tensor from numpy array, data type is unknown.")
    return array


def cast(array: np.ndarray[Any, Any], dtype: np.dtype[Any]) -> np.ndarray[Any, Any]:
    """As the engine converts numbers, which is not always as NumPy does."""
    with np.errstate(all="ignore"):
        if dtype == np.float16:  # so a float64 is rounded twice
            array = array.astype(np.float32)
        elif array.dtype.kind == "f" and dtype.kind in "iu" and platform.machine() != "x86_64":
            if (
                not (np.iinfo(dtype).min <= np.trunc(array)).all()
                or not (array < np.iinfo(dtype).max + 1).all()
            ):
                not_modelled(f"a float that does not fit into {dtype}, on this processor")
        elif array.dtype.kind == "f" and dtype == np.uint32:  # what does not fit wraps round
            array = array.astype(np.int64)
        return array.astype(dtype)


def to_int(value: Any, source: str) -> int:
    """A size that the user's function returned. The engine takes all that `int` does, but floats and text."""
    if not isinstance(value, (float, str, bytes)):
        with contextlib.suppress(TypeError, ValueError, OverflowError):
            if -(2**31) <= (number := int(value)) < 2**31:
                return number
    raise pipeline_error(f"Invalid {source}, it should return an integer, but got: {value}")


def text_cell(data: bytes) -> Cell:
    try:
        return to_cell(data.decode())
    except UnicodeDecodeError as error:
        raise pipeline_error(f"Invalid data, the text is not UTF-8: {error}") from None


def copy_of(cell: Cell) -> Cell:
    return cell if isinstance(cell, dict) else cell.copy()


def type_of(cell: Cell) -> np.dtype[Any]:
    """Strings of all widths are one type."""
    if isinstance(cell, dict):
        return np.dtype(object)
    dtype: np.dtype[Any] = cell.dtype
    return np.dtype(dtype.kind) if dtype.kind in "US" else dtype


def shape_of(cell: Cell) -> tuple[int, ...]:
    return (0,) if isinstance(cell, dict) else tuple(cell.shape)


def places_of(wanted: list[str], columns: list[str]) -> list[int]:
    for name in wanted:
        if name not in columns:
            raise pipeline_error(
                f"Invalid parameter, input column name: {name} doesn't exist in the dataset columns."
            )
    return [columns.index(name) for name in wanted]


def drain(rows: Iterator[Row]) -> int:
    """Read to the end of the pass, as the engine does even with rows that nothing wants."""
    return sum(1 for _ in rows)
