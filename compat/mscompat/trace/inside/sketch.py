"""Reduce an array of any size to a few numbers, from which its distance to another can be told."""

from __future__ import annotations

import zlib
from functools import cache
from typing import Any

import numpy as np

WHOLE = 256  # arrays of up to this many elements are kept as they are
_LENGTH = 128  # and the others folded to at most this many
_MAX_FOLD, _MIN_FOLD = 32, 8

Array = np.ndarray[Any, Any]


def sketch(array: Array) -> tuple[int, Array]:
    """A checksum of what must be equal exactly, and a linear projection of the rest."""
    flat = array.reshape(-1)
    if flat.dtype.kind == "c":
        flat = np.concatenate([flat.real, flat.imag])
    if flat.dtype.kind in "biu":
        is_narrow = flat.dtype.itemsize < 4
        folded = _fold(flat.astype(np.float32 if is_narrow else np.float64))
        return zlib.crc32(np.ascontiguousarray(flat, None if is_narrow else np.int64).data), folded
    if flat.dtype.kind != "f":
        return _text_checksum(flat), np.zeros(0)
    with np.errstate(all="ignore"):
        folded = _fold(flat.astype(np.float32) if flat.dtype.itemsize < 4 else flat)
        if np.isfinite(folded).all():
            return 0, folded
        oddities = np.isnan(flat) + 2 * np.isposinf(flat) + 3 * np.isneginf(flat)
        finite = np.where(oddities, 0, flat).astype(np.float64).clip(-1e300, 1e300)
    return zlib.crc32(oddities.astype(np.uint8).data) if oddities.any() else 0, _fold(finite)


def row_checksums(column: Array, rows: int) -> list[int]:
    table = np.ascontiguousarray(column).reshape(rows, -1)
    checksum: Any = zlib.crc32 if table.dtype.kind in "biufc" else _text_checksum
    return list(map(checksum, table))


def _text_checksum(flat: Array) -> int:
    return zlib.crc32(ascii(flat.tolist()).encode())  # NumPy pads text to the longest in its batch


def _fold(values: Array) -> Array:
    """In short sums, which round little; by einsum, which unlike BLAS starts no threads."""
    if values.size <= WHOLE:
        return values
    while values.size > _LENGTH:
        weights = _weights(min(_MAX_FOLD, max(_MIN_FOLD, -(-values.size // _LENGTH))), values.dtype)
        width = -(-values.size // len(weights))
        width += values.size > _LENGTH * _MAX_FOLD and not width % 2  # so as not to line up with its rows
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
