"""Digests of arrays, and sketches: short linear projections, for where an array cannot be kept whole."""

from __future__ import annotations

import zlib
from functools import cache, lru_cache
from typing import Any

import numpy as np

WHOLE, LONG, SHORT = range(3)  # how much of an array is kept; each level can be made from the one before
# For each kind of sketch: arrays up to the first size stay as they are, and the rest fold to the second.
SIZES = {LONG: (1 << 14, 1 << 12), SHORT: (256, 128)}
_MAX_FOLD, _MIN_FOLD = 32, 8
_SAMPLED = 1000  # about this many elements
_TABLE_WIDTH = 509  # a prime, so that it lines up with no array's own rows

Array = np.ndarray[Any, Any]


def numbers_of(array: Array) -> Array:
    """An array's elements in a row, with complex ones as pairs. Text has none: it goes by its digest."""
    flat = np.ascontiguousarray(array).reshape(-1)
    if flat.dtype.kind == "c":
        return flat.view(flat.real.dtype)
    return flat if flat.dtype.kind in "biuf" else np.zeros(0)


def digest_of(array: Array) -> int:
    if array.dtype.kind not in "biufc":
        return _text_checksum(array)
    content = numbers_of(array).view(np.uint8)
    if array.dtype.kind == "f" and array.size > SIZES[LONG][0]:
        return _table_checksum(content)
    return zlib.crc32(content.data)


@lru_cache(maxsize=4096)
def level_for(size: int, wanted: int) -> int:
    """The level at which `size` numbers are kept, when `wanted` is asked for."""
    return max((level for level in range(LONG, wanted + 1) if size > SIZES[level][0]), default=WHOLE)


def sketch(numbers: Array, level: int) -> tuple[int, Array]:
    """A checksum of where NaN and infinities are, and a projection of the rest."""
    if level == WHOLE:
        return 0, numbers
    if numbers.dtype.kind != "f" or numbers.dtype.itemsize < 4:
        numbers = numbers.astype(np.float32 if numbers.dtype.itemsize < 4 else np.float64)
    with np.errstate(all="ignore"):
        folded = _folded(numbers, level)
        if np.isfinite(folded).all():
            return 0, folded
        oddities = np.isnan(numbers) + 2 * np.isposinf(numbers) + 3 * np.isneginf(numbers)
        finite = np.where(oddities, 0, numbers).astype(np.float64).clip(-1e300, 1e300)
    return zlib.crc32(oddities.astype(np.uint8).data) if oddities.any() else 0, _folded(finite, level)


def sample_of(numbers: Array) -> Array:
    """Evenly spaced elements of a long array. A sample can stand for it as a long sketch does."""
    return numbers[:: numbers.size // _SAMPLED | 1].copy()


def row_checksums(column: Array, rows: int) -> list[int]:
    table = np.ascontiguousarray(column).reshape(rows, -1)
    checksum: Any = zlib.crc32 if table.dtype.kind in "biufc" else _text_checksum
    return list(map(checksum, table))


def _table_checksum(content: Array) -> int:
    """Of the sums of the rows and of the columns, with the bytes read as a table of 64-bit integers.

    Gradients and batches are digested at every step, and CRC-32 would take four times as long. To go
    unseen here, a change must cancel exactly in each row and in each column that it touches.
    """
    end = content.size - content.size % (8 * _TABLE_WIDTH)
    table = content[:end].view(np.uint64).reshape(-1, _TABLE_WIDTH)
    checksum = zlib.crc32(content[end:].data)
    for sums in ("ij->i", "ij->j"):
        checksum = zlib.crc32(np.einsum(sums, table).data, checksum)
    return checksum


def _text_checksum(array: Array) -> int:
    return zlib.crc32(ascii(array.ravel().tolist()).encode())  # NumPy pads text to the longest in its batch


def _folded(values: Array, level: int) -> Array:
    for whole, length in (SIZES[each] for each in range(LONG, level + 1)):
        if values.size > whole:
            values = _fold(values, length)
    return values


def _fold(values: Array, length: int) -> Array:
    """In short sums, which round little; by einsum, which unlike BLAS starts no threads."""
    while values.size > length:
        weights = _weights(min(_MAX_FOLD, max(_MIN_FOLD, -(-values.size // length))), values.dtype)
        width = -(-values.size // len(weights))
        width += values.size > length * _MAX_FOLD and not width % 2  # so as not to line up with its rows
        rows, rest = divmod(values.size, width)
        folded = np.einsum("i,ij->j", weights[:rows], values[: rows * width].reshape(rows, width))
        if rest:
            folded[:rest] += weights[rows] * values[-rest:]
        values = folded
    return values


@cache
def _weights(count: int, dtype: np.dtype[Any]) -> Array:
    """None is near zero. They sum to 1, as do their squares: a shift keeps its size, and so does noise."""
    generator = np.random.RandomState(count)
    spread = generator.permutation(np.resize([1.0, -1.0], count)) * generator.uniform(0.8, 1.2, count)
    spread -= spread.mean()
    spread *= np.sqrt((1 - 1 / count) / (spread**2).sum())
    weights: Array = (spread + 1 / count).astype(dtype)
    return weights
