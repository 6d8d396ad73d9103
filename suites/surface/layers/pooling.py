"""Pooling and unpooling, with padding, ragged edges, indices and ties."""

import mindspore as ms
import numpy as np
from exercising import exercise, exercise_all, floats, gradients, ints
from mindspore import nn

from mscompat import case
from observing import outcome

SHAPES = {1: (1, 2, 6), 2: (1, 1, 5, 4), 3: (1, 1, 3, 3, 4)}
PADDED = {"pad_mode": "pad", "padding": 1}


def averages(kind):
    return {
        "valid": kind(2),
        "same": kind(3, 2, "same"),
        "padded": kind(3, 2, **PADDED),
        "uncounted padding": kind(3, 2, **PADDED, ceil_mode=True, count_include_pad=False),
    }


def maxima(kind):
    return {
        "valid": kind(2),
        "same": kind(3, 2, "same"),
        "indices": kind(3, 2, **PADDED, return_indices=True, ceil_mode=True),
        "dilated": kind(2, 1, "pad", dilation=2),
    }


POOLS = {
    "AvgPool1d": (1, lambda: averages(nn.AvgPool1d)),
    "AvgPool2d": (2, lambda: {**averages(nn.AvgPool2d), "divisor": nn.AvgPool2d(2, 2, divisor_override=3)}),
    "AvgPool3d": (3, lambda: {**averages(nn.AvgPool3d), "divisor": nn.AvgPool3d(2, 2, divisor_override=3)}),
    "MaxPool1d": (1, lambda: maxima(nn.MaxPool1d)),
    "MaxPool2d": (2, lambda: maxima(nn.MaxPool2d)),
    "MaxPool3d": (3, lambda: maxima(nn.MaxPool3d)),
    "AdaptiveAvgPool1d": (1, lambda: {"thirds": nn.AdaptiveAvgPool1d(3)}),
    "AdaptiveAvgPool2d": (2, lambda: {"3": nn.AdaptiveAvgPool2d(3), "rows": nn.AdaptiveAvgPool2d((None, 1))}),
    "AdaptiveAvgPool3d": (
        3,
        lambda: {"2": nn.AdaptiveAvgPool3d(2), "odd": nn.AdaptiveAvgPool3d((1, None, 3))},
    ),
    "AdaptiveMaxPool1d": (1, lambda: {"thirds": nn.AdaptiveMaxPool1d(3)}),
    "AdaptiveMaxPool2d": (
        2,
        lambda: {"3": nn.AdaptiveMaxPool2d(3), "at": nn.AdaptiveMaxPool2d((2, 1), True)},
    ),
    "AdaptiveMaxPool3d": (3, lambda: {"indices": nn.AdaptiveMaxPool3d((2, 1, 3), True)}),
    "LPPool1d": (1, lambda: {"squares": nn.LPPool1d(2, 2), "ragged": nn.LPPool1d(1, 3, 2, True)}),
    "LPPool2d": (2, lambda: {"squares": nn.LPPool2d(2, 2), "ragged": nn.LPPool2d(1, 3, 2, True)}),
}


@case(each=POOLS)
def pool(row):
    dimensions, make = row
    return exercise_all(make(), floats(*SHAPES[dimensions]))


@case(
    each={
        "FractionalMaxPool2d": lambda at: nn.FractionalMaxPool2d(2, (3, 2), None, True, at(1, 1, 2)),
        "FractionalMaxPool3d": lambda at: nn.FractionalMaxPool3d(2, (2, 2, 2), None, True, at(1, 1, 3)),
    }
)
def fractional_pool(make):
    layer = make(lambda *shape: floats(*shape, low=0.0, high=1.0))
    x = floats(1, 1, *[4, 5, 4][-len(layer.output_size) :])
    output = layer(x)
    return {"output": output, "gradients": outcome(lambda: gradients(layer, [x], output))}


@case
def maxima_of_ties_and_of_nan():
    ties = ms.Tensor(np.ones((1, 1, 2, 4), np.float32))
    holed = ms.Tensor(np.array([[[[np.nan, 1, 2, 3], [0, 1, 2, np.nan]]]], np.float32))
    layers = {"plain": nn.MaxPool2d(2, 2), "indices": nn.MaxPool2d(2, 2, "pad", return_indices=True)}
    return {name: (exercise(layer, ties), layer(holed)) for name, layer in layers.items()}


UNPOOLS = {
    "MaxUnpool1d": lambda: (nn.MaxUnpool1d(2), ints([[[1, 2]]], "int64"), (1, 1, 5)),
    "MaxUnpool2d": lambda: (nn.MaxUnpool2d(2), ints([[[[1, 6]]]], "int64"), (1, 1, 3, 4)),
    "MaxUnpool3d": lambda: (nn.MaxUnpool3d(2), ints([[[[[1, 14]]]]], "int64"), (1, 1, 2, 3, 4)),
}


@case(each=UNPOOLS)
def unpool(make):
    layer, indices, size = make()
    x = floats(*indices.shape)
    return {"sized": layer(x, indices, size), **exercise_all({"default": layer}, x, indices)}
