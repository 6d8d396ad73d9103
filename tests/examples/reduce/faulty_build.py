"""Faults for a copy of a release, whose `mindspore/__init__.py` is made to import this file."""

import os

from mindspore import nn, ops
from mindspore.common import initializer
from mindspore.dataset import vision


def before_init(kind, change):
    original = kind.__init__

    def init(self, *args, **kwargs):
        args, kwargs = change(list(args), dict(kwargs))
        original(self, *args, **kwargs)

    kind.__init__ = init


def after_construct(kind, change):
    original = kind.construct
    kind.construct = lambda self, *args, **kwargs: change(self, original(self, *args, **kwargs))


def halved_gradient(y):
    return 0.5 * y + ops.stop_gradient(0.5 * y)


def crash(layer, y):
    if y.shape[-1] > 4:
        os.abort()
    return y


def slower_average(layer, y):
    if layer.training:
        ops.assign(layer.moving_mean, 0.9 * layer.moving_mean)
    return y


after_construct(nn.Conv2d, lambda layer, y: halved_gradient(y) if layer.stride[-1] == 2 else y)
after_construct(nn.GroupNorm, lambda layer, y: y.clip(-1.5, 1.5))
after_construct(nn.BatchNorm1d, slower_average)
after_construct(nn.LSTM, lambda layer, y: (y[0], (y[1][0], ops.tanh(y[1][1]))))
after_construct(nn.MultiheadAttention, lambda layer, y: (y[0] * 1.1, *y[1:]))
after_construct(nn.Softsign, crash)
before_init(nn.AdamWeightDecay, lambda args, kwargs: (args, {**kwargs, "beta2": 0.9}))
before_init(vision.Normalize, lambda args, kwargs: ([[each + 1 for each in args[0]], *args[1:]], kwargs))
before_init(initializer.XavierUniform, lambda args, kwargs: ([2], {}))
