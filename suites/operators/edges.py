"""Operators on empty tensors, on NaN and infinity, and on numbers that a narrower type cannot hold."""

import mindspore as ms
import numpy as np
from mindspore import ops

from mscompat import case


def floats(*numbers):
    return ms.Tensor(np.array(numbers, np.float32))


@case(each={"max": lambda x: x.max(), "min": lambda x: x.min()}, may_raise=ValueError)
def extreme_of_nothing(extreme):
    return extreme(floats()).shape  # its value was never written


@case(may_raise=(RuntimeError, ValueError))
def assigned_to_an_empty_row():
    table = ms.Tensor(np.zeros((2, 0), np.float32))
    table[0] = 2.5
    return table.shape


@case
def log_softmax_beside_nan():
    return ops.log_softmax(floats(np.nan, 1, 0))


@case
def zeta_at_infinity():
    return ops.zeta(floats(10, np.inf), floats(np.inf, 2))


@case
def scaled_image_with_nan():
    image, size = floats(np.nan, 1).reshape(1, 2, 1, 1), ms.Tensor([2, 2], ms.int32)
    return ops.ScaleAndTranslate()(image, size, floats(1, 1), floats(1, 1))


@case
def copy_of_large_integers():
    return ms.Tensor([2**24 + 1, 7], ms.int32).copy(), ms.Tensor([2**53 + 1], ms.int64).copy()


@case
def trace_in_half_precision():
    return ops.trace(ms.Tensor(np.diag([1e4, 20, -1e4]), ms.float16))


@case(may_raise=AttributeError)
def small_diagonal_over_a_large_one():
    return ops.diagonal_scatter(ms.Tensor(np.diag([1e9, 2]), ms.float32), floats(1, 5))


@case
def exponential_of_nan():
    return ops.exp(floats(np.nan, 1))


@case
def exponential_of_a_tiny_number():
    return ops.expm1(floats(1e-7)) * 1e7


@case
def softmax_beside_nan():
    return ops.softmax(floats(np.nan, 1, 0).astype(ms.float16))


@case
def log_sum_exp_of_infinity():
    return ops.logsumexp(floats(np.inf, 1, -np.inf, -np.inf).reshape(2, 2), 1)


@case
def median_beside_nan():
    return ops.median(floats(np.nan, 1, -2).reshape(1, 3), 1)[0]


@case
def nan_is_close_to_itself():
    return ops.IsClose()(floats(np.nan), floats(np.nan))


@case
def diagonal_beside_infinity():
    return floats(1, np.inf, 3, 4).reshape(2, 2).diagonal()
