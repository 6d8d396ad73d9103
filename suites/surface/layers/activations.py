"""Activations, on ordinary values and on the values at which they bend, saturate or overflow."""

import mindspore as ms
import numpy as np
from exercising import exercise, exercise_all, exercise_each, floats, gradients
from mindspore import nn

from mscompat import case
from observing import outcome

ELEMENTWISE = {
    "CELU": lambda: {"default": nn.CELU(), "alpha": nn.CELU(2.0)},
    "ELU": lambda: {"default": nn.ELU()},
    "FastGelu": lambda: {"default": nn.FastGelu()},
    "GELU": lambda: {"default": nn.GELU(), "exact": nn.GELU(approximate=False)},
    "HShrink": lambda: {"default": nn.HShrink(), "lambd": nn.HShrink(1.0)},
    "HSigmoid": lambda: {"default": nn.HSigmoid()},
    "HSwish": lambda: {"default": nn.HSwish()},
    "Hardtanh": lambda: {"default": nn.Hardtanh(), "bounds": nn.Hardtanh(-0.5, 1.5)},
    "LeakyReLU": lambda: {"default": nn.LeakyReLU(), "steep": nn.LeakyReLU(1.5)},
    "Mish": lambda: {"default": nn.Mish()},
    "PReLU": lambda: {"default": nn.PReLU()},
    "ReLU": lambda: {"default": nn.ReLU()},
    "ReLU6": lambda: {"default": nn.ReLU6()},
    "SeLU": lambda: {"default": nn.SeLU()},
    "SiLU": lambda: {"default": nn.SiLU()},
    "Sigmoid": lambda: {"default": nn.Sigmoid()},
    "SoftShrink": lambda: {"default": nn.SoftShrink(), "lambd": nn.SoftShrink(1.0)},
    "Softsign": lambda: {"default": nn.Softsign()},
    "Tanh": lambda: {"default": nn.Tanh()},
    "Tanhshrink": lambda: {"default": nn.Tanhshrink()},
    "Threshold": lambda: {"default": nn.Threshold(0.5, -7.0)},
}


@case(each=ELEMENTWISE)
def elementwise(make):
    layers = make()
    first = layers["default"]
    corners = ms.Tensor(np.array([[-100, -3, -1, -0.5, 0, 0.5, 1, 3, 6, 100]], np.float32))
    return {
        "corners": exercise(first, corners),
        "not finite": first(ms.Tensor(np.array([[np.nan, np.inf, -np.inf]], np.float32))),
        "double": outcome(lambda: first(ms.Tensor(np.array([[-1.25, 0.75]])))),
        **exercise_all(layers, floats(2, 4, seed=1)),
    }


# The logarithm of 2.0.0 is an approximation, which moves by 1.4e-6 with the instruction set.
@case(atol=2e-6)
def log_sigmoid():
    return elementwise(lambda: {"default": nn.LogSigmoid()})


ALONG_AN_AXIS = {
    "GLU": lambda: {"default": nn.GLU(), "axis": nn.GLU(1)},
    "LRN": lambda: {"default": nn.LRN(), "narrow": nn.LRN(1, 2.0, 0.5, 0.75)},
    "PReLU": lambda: {"channels": nn.PReLU(4, [0.1, 0.2, 0.3, 0.4])},
    "Softmax": lambda: {"default": nn.Softmax(), "axis": nn.Softmax(1)},
    "Softmax2d": lambda: {"default": nn.Softmax2d()},
    "Softmin": lambda: {"default": nn.Softmin(), "axis": nn.Softmin(1)},
}


@case(each=ALONG_AN_AXIS)
def along_an_axis(make):
    return exercise_each(make(), floats(1, 4, 2, 2, seed=2))


# Its kernels approximate the exponential, each in its own way, and are off by up to 6e-6.
@case(atol=7e-6)
def log_softmax():
    return exercise_each({"default": nn.LogSoftmax(), "axis": nn.LogSoftmax(1)}, floats(1, 4, 2, 2, seed=2))


@case
def softmax_of_masked_and_large_scores():
    scores = ms.Tensor(np.array([[1000, 999, -np.inf], [-1e9, -1e9, -1e9]], np.float32))
    return {"Softmax": nn.Softmax()(scores), "LogSoftmax": nn.LogSoftmax()(scores)}


@case
def mish_of_large_values():
    return exercise(nn.Mish(), ms.Tensor([-50.0, 30.0, 50.0]))


@case
def slopes_of_rrelu():
    ms.set_seed(3)
    layer, x = nn.RReLU(0.1, 0.4), floats(2, 6, high=0.5)
    return {"first": layer(x), "second": layer(x), "gradients": gradients(layer, [x], x)}


@case
def by_name():
    names = ("relu", "gelu", "fast_gelu", "leakyrelu", "prelu", "hswish", "logsoftmax", "softshrink")
    return {
        **{name: nn.get_activation(name)(floats(1, 4, seed=1)) for name in names},
        "none": nn.get_activation(None),
        "capitals": outcome(lambda: nn.get_activation("ReLU")),
        "lacking arguments": outcome(lambda: nn.get_activation("threshold")),
    }


@case(
    each={
        "ReLU": lambda x: nn.ReLU()(x=x),
        "HSigmoid": lambda x: nn.HSigmoid()(input_x=x),
        "BCEWithLogitsLoss": lambda x: nn.BCEWithLogitsLoss()(logits=x, labels=x.abs() / 2),
    },
    may_raise=TypeError,
)
def input_given_by_keyword(call):
    return call(floats(1, 4, seed=1))
