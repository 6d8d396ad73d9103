"""Calls that few programs make, and calls that come after one that failed."""

import contextlib

import mindspore as ms
from mindspore import nn, ops

from mscompat import case


@case(may_raise=TypeError)
def gradient_after_a_failed_one():
    def failing(x):
        raise ValueError

    x = ms.Tensor([1.0, 2.0])
    with contextlib.suppress(ValueError):
        ms.grad(failing)(x)
    return ms.grad(lambda x: x[0])(x)


@case(may_raise=(AttributeError, RuntimeError))
def gradient_of_buckets():
    return ms.grad(lambda x: ops.bucketize(x, [1.0]))(ms.Tensor([3.0]))


@case
def log_gamma_in_half_precision():
    return nn.LGamma()(ms.Tensor([2.0], ms.float16)) * 1000
