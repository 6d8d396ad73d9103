"""Kernels that slide a window over NCHW images, and bilinear resizing."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import autograd.numpy as anp
import numpy as np
from autograd.extend import defvjp, primitive
from autograd.tracer import getval

from .._gates import not_modelled
from ..common.tensor import Array
from ._operands import converted, finite, widened, without_nan

Pair = tuple[int, int]


class Window(NamedTuple):
    size: Pair
    stride: Pair
    pad_mode: str
    padding: tuple[int, ...] = (0, 0, 0, 0)  # top, bottom, left, right
    dilation: Pair = (1, 1)

    def reach(self, axis: int) -> int:
        return (self.size[axis] - 1) * self.dilation[axis] + 1

    def margins(self, shape: tuple[int, ...], axis: int) -> Pair:
        if self.pad_mode != "same":
            return self.padding[2 * axis], self.padding[2 * axis + 1]
        length = shape[2 + axis]
        total = max((length - 1) // self.stride[axis] * self.stride[axis] + self.reach(axis) - length, 0)
        return total // 2, total - total // 2


@primitive  # type: ignore[untyped-decorator]
def _patches(images: Array, window: Window, filler: float) -> Array:
    """What each position of the window sees, as (N, C, rows, columns, window rows, window columns)."""
    if images.ndim != 4:
        not_modelled(f"a window over a Tensor of {images.ndim} dimensions")
    margins = [(0, 0), (0, 0), window.margins(images.shape, 0), window.margins(images.shape, 1)]
    padded = np.pad(images, margins, constant_values=filler)
    views = np.lib.stride_tricks.sliding_window_view(padded, (window.reach(0), window.reach(1)), (2, 3))
    return views[..., :: window.stride[0], :: window.stride[1], :: window.dilation[0], :: window.dilation[1]]


def _spread(patches: Array, images: Array, window: Window, filler: float) -> Callable[[Array], Array]:
    def gradient(upstream: Array) -> Array:
        (top, bottom), (left, right) = window.margins(images.shape, 0), window.margins(images.shape, 1)
        total = np.pad(np.zeros_like(images), [(0, 0), (0, 0), (top, bottom), (left, right)])
        for row, column in np.ndindex(*window.size):
            seen = total[..., row * window.dilation[0] :, column * window.dilation[1] :]
            seen = seen[..., :: window.stride[0], :: window.stride[1]]
            seen[..., : patches.shape[2], : patches.shape[3]] += upstream[..., row, column]
        return total[..., top : top + images.shape[2], left : left + images.shape[3]]

    return gradient


defvjp(_patches, _spread)


def convolve(images: Array, weight: Array, window: Window, groups: int) -> Array:
    if images.dtype != weight.dtype or images.shape[1] != weight.shape[1] * groups:
        not_modelled("a convolution whose input does not fit its weight")
    patches = _patches(images, window, 0)
    inputs, outputs = weight.shape[1], weight.shape[0] // groups
    parts = [
        anp.tensordot(
            patches if groups == 1 else patches[:, group * inputs : (group + 1) * inputs],
            weight[group * outputs : (group + 1) * outputs],
            ((1, 4, 5), (1, 2, 3)),
        )
        for group in range(groups)
    ]
    return anp.transpose(anp.concatenate(parts, 3), (0, 3, 1, 2))


def max_pool(images: Array, window: Window) -> Array:
    """Of equal values, the first takes the gradient."""
    patches = _patches(without_nan(images, "max pooling"), window, -np.inf)
    flat = anp.reshape(patches, (*patches.shape[:4], -1))
    return flat[(*np.indices(flat.shape[:4], sparse=True), np.argmax(getval(flat), 4))]


def average_pool(images: Array, window: Window) -> Array:
    """Padding is left out of the average."""
    counts = _patches(np.ones((1, 1, *images.shape[2:]), images.dtype), window, 0).sum((4, 5))
    return converted(anp.sum(_patches(widened(images), window, 0), (4, 5)) / counts, images.dtype)


def resize_bilinear(images: Array, size: Pair, align_corners: bool) -> Array:
    def blend(old: int, new: int) -> Array:
        scale = (old - 1) / (new - 1) if align_corners and new > 1 else old / new
        places = np.minimum(np.arange(new, dtype=np.float32) * np.float32(scale), old - 1)
        return np.maximum(1 - np.abs(places[:, None] - np.arange(old)), 0).astype(images.dtype)

    if images.ndim != 4:
        not_modelled(f"resizing a Tensor of {images.ndim} dimensions")
    if finite(images, "resizing").dtype != np.float32:
        not_modelled("resizing in another type than Float32")
    return anp.matmul(anp.matmul(blend(images.shape[2], size[0]), images), blend(images.shape[3], size[1]).T)
