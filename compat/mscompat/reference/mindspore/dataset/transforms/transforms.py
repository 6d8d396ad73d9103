"""Transforms for any column."""

from typing import Any

import numpy as np

from ..._gates import not_modelled, other_names
from ...common import dtype as mstype
from .._checks import check_int, check_type
from .._rows import cast, pipeline_error
from .._transform import Compose, Transform
from ..engine._schema import numpy_type
from ..engine._stacking import pad_end

__all__ = ["Compose", "OneHot", "PadEnd", "TypeCast"]


class TypeCast(Transform):
    def __init__(self, data_type: Any) -> None:
        is_numpy = isinstance(data_type, np.dtype) or (
            isinstance(data_type, type) and issubclass(data_type, np.generic)
        )
        if not is_numpy and not isinstance(data_type, (mstype.Type, str)):
            not_modelled(f"TypeCast({data_type!r})")
        if not isinstance(data_type, mstype.Type):
            if np.dtype(data_type).kind not in "biuf":
                not_modelled(f"TypeCast({data_type!r})")
            data_type = np.dtype(data_type).name
        self._dtype = numpy_type(data_type)

    def _apply(self, array: np.ndarray[Any, Any]) -> Any:
        if {array.dtype.kind, self._dtype.kind} & set("US"):
            not_modelled("TypeCast from or to strings")
        return cast(array, self._dtype)


class OneHot(Transform):
    def __init__(self, num_classes: int, smoothing_rate: float = 0.0) -> None:
        check_int(num_classes, "num_classes", 1)
        check_type(smoothing_rate, "smoothing_rate", int, float)
        if not 0 <= smoothing_rate <= 1:
            raise ValueError("Input smoothing_rate is not within the required interval of [0.0, 1.0].")
        self.num_classes, self.smoothing_rate = num_classes, smoothing_rate

    def _apply(self, array: np.ndarray[Any, Any]) -> Any:
        if array.dtype.kind not in "iu":
            raise pipeline_error("OneHot only support input of int type.")
        array = array.squeeze()
        if array.ndim > 1 or not array.size or array.min() < 0:
            not_modelled("OneHot on anything but one label or a vector of them")
        if array.max() >= self.num_classes:
            raise pipeline_error(f"OneHot: index value should be less than num_classes: {self.num_classes}.")
        hot = array[..., np.newaxis] == np.arange(self.num_classes)
        if not self.smoothing_rate:
            return hot.astype(array.dtype)
        hot.reshape(-1, self.num_classes)[:-1] = False  # MindSpore marks the last label alone
        return hot * (1 - self.smoothing_rate) + self.smoothing_rate / self.num_classes


class PadEnd(Transform):
    def __init__(self, pad_shape: list[int | None], pad_value: Any = None) -> None:
        check_type(pad_value, "pad_value", str, float, bool, int, bytes, type(None))
        check_type(pad_shape, "pad_shape", list)
        for size in pad_shape:
            if size is not None:
                check_int(size, "pad_shape", 1)
        self.pad_shape, self.pad_value = pad_shape, pad_value

    def _apply(self, array: np.ndarray[Any, Any]) -> Any:
        if array.ndim == 0 or None in self.pad_shape:
            not_modelled("PadEnd on a scalar, or with None in its shape")
        if array.ndim != len(self.pad_shape):
            raise pipeline_error("PadEnd: invalid pad shape, its rank is not that of the input.")
        return pad_end(array, [size or 0 for size in self.pad_shape], self.pad_value)


__getattr__ = other_names(__name__)
