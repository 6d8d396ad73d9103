"""Transforms of images that are arrays of height, width and perhaps channels."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..._gates import not_modelled, only_defaults, other_names
from .._checks import check_int, check_type
from .._rows import pipeline_error
from .._transform import RandomTransform, Transform
from ._resizing import Image, bilinear, nearest
from .utils import Inter

__all__ = [
    "HWC2CHW",
    "CenterCrop",
    "HorizontalFlip",
    "Normalize",
    "RandomHorizontalFlip",
    "RandomVerticalFlip",
    "Rescale",
    "Resize",
    "ToTensor",
    "VerticalFlip",
]


def _image(array: Image, transform: Transform) -> Image:
    if array.ndim < 2:
        raise pipeline_error(f"{type(transform).__name__}: input tensor is not in shape of <H,W> or <H,W,C>.")
    if array.ndim > 3 or array.dtype not in (np.uint8, np.float32) or not array.size:
        not_modelled(f"{type(transform).__name__} on anything but one image of uint8 or float32")
    return array


def _check_size(size: Any) -> None:
    if not isinstance(size, int) and not (isinstance(size, (tuple, list)) and len(size) == 2):
        raise TypeError("Size should be a single integer or a list/tuple (h, w) of length 2.")
    for side in [size] if isinstance(size, int) else size:
        check_int(side, "size", 1, 2**24)


class HWC2CHW(Transform):
    def _apply(self, array: Image) -> Image:
        return array if _image(array, self).ndim == 2 else array.transpose(2, 0, 1)


class HorizontalFlip(Transform):
    def _apply(self, array: Image) -> Image:
        return _image(array, self)[:, ::-1]


class VerticalFlip(Transform):
    def _apply(self, array: Image) -> Image:
        return _image(array, self)[::-1]


class RandomHorizontalFlip(RandomTransform, HorizontalFlip):
    pass


class RandomVerticalFlip(RandomTransform, VerticalFlip):
    pass


class CenterCrop(Transform):
    def __init__(self, size: int | Sequence[int]) -> None:
        _check_size(size)
        self.size = (size, size) if isinstance(size, int) else size

    def _apply(self, array: Image) -> Image:
        height, width = self.size
        top, left = (_image(array, self).shape[0] - height) // 2, (array.shape[1] - width) // 2
        if min(top, left) < 0:
            not_modelled("CenterCrop to a size beyond the image's")
        return array[top : top + height, left : left + width]


class Resize(Transform):
    def __init__(self, size: int | Sequence[int], interpolation: Inter = Inter.LINEAR) -> None:
        _check_size(size)
        check_type(interpolation, "interpolation", Inter)
        if interpolation not in (Inter.NEAREST, Inter.LINEAR):
            not_modelled(f"Resize with {interpolation!r}")
        self.size, self.interpolation = size, interpolation

    def _apply(self, array: Image) -> Image:
        sides = _image(array, self).shape[:2]
        if not isinstance(self.size, int):
            height, width = self.size
        elif any(side * self.size % min(sides) for side in sides):
            not_modelled("Resize by the shorter side, where the longer one needs rounding")
        else:
            height, width = (side * self.size // min(sides) for side in sides)
        if height > 1000 * sides[0] or width > 1000 * sides[1]:
            raise pipeline_error("Resize: the result would be more than 1000 times as high or as wide.")
        return (nearest if self.interpolation is Inter.NEAREST else bilinear)(array, height, width)


class Rescale(Transform):
    def __init__(self, rescale: float, shift: float) -> None:
        for name, value in (("rescale", rescale), ("shift", shift)):
            check_type(value, name, float, int)
            if abs(value) > 2**24:
                raise ValueError(
                    f"Input {name} is not within the required interval of [{-(2**24)}, {2**24}]."
                )
        self.rescale, self.shift = rescale, shift

    def _apply(self, array: Image) -> Any:
        if self.rescale < 0:
            raise pipeline_error("Rescale: rescale must be greater than or equal to 0.")
        if not (array.ndim and array.size) or array.dtype.char not in "bBhHiefd":
            not_modelled("Rescale on a scalar, an empty array, or a type that OpenCV lacks")
        scaled = array.astype(np.float64) * np.float32(self.rescale) + np.float32(self.shift)
        return scaled.astype(np.float32)


class Normalize(Transform):
    def __init__(self, mean: Sequence[float], std: Sequence[float], is_hwc: bool = True) -> None:
        check_type(mean, "mean", list, tuple)
        check_type(std, "std", list, tuple)
        check_type(is_hwc, "is_hwc", bool)
        for name, values in (("mean", mean), ("std", std)):
            for at, value in enumerate(values):
                check_type(value, f"{name}[{at}]", int, float)
        if len(mean) != len(std):
            raise ValueError("Length of mean and std must be equal.")
        if not all(0 < each <= 255 for each in std) or not all(0 <= each <= 255 for each in mean):
            raise ValueError("Input mean or std is not within the required interval.")
        self.mean, self.std, self.is_hwc = mean, std, is_hwc

    def _apply(self, array: Image) -> Any:
        if _image(array, self).ndim == 2:
            not_modelled("Normalize on an image without channels")
        if len(self.mean) not in (1, array.shape[2 if self.is_hwc else 0]):
            raise pipeline_error(
                "Normalize: number of channels does not match the size of mean and std vectors."
            )
        shape = (-1,) if self.is_hwc else (-1, 1, 1)
        mean, std = (np.array(each, np.float32).reshape(shape) for each in (self.mean, self.std))
        return (array.astype(np.float32) - mean) / std


class ToTensor(Transform):
    def __init__(self, output_type: Any = np.float32) -> None:
        only_defaults("ToTensor", output_type=(output_type, np.float32))

    def _apply(self, array: Image) -> Any:
        return np.atleast_3d(_image(array, self)).transpose(2, 0, 1) / np.float32(255)


__getattr__ = other_names(__name__)
