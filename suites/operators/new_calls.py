"""Calls that 2.0.0 refused, and that later releases run."""

import mindspore as ms
import numpy as np
from mindspore import nn, ops

from mscompat import case

ERRORS = (AttributeError, NameError, RuntimeError, TypeError, ValueError)


@case(may_raise=ERRORS)
def tensor_of_bfloat16():
    return float(ms.Tensor(2.5, ms.bfloat16))


@case(
    each={
        "NthElement": lambda: ops.NthElement()(ms.Tensor([3.0, 1.0, 2.0]), 1),
        "Unpack": lambda: ops.Unpack()(ms.Tensor([3.0, 1.0])),
        "Range": lambda: nn.Range(0, 6, 2)(),
        "0-d relu6": lambda: ops.relu6(ms.Tensor(-1.0, ms.float16)),
        "resize": lambda: ms.Tensor(np.ones((2, 3), np.float32)).resize(0, 3).asnumpy(),
        "comparison": lambda: ms.Tensor([True]) != 2.0,
    },
    may_raise=ERRORS,
)
def call_that_failed_inside(call):
    return call()


@case(may_raise=ERRORS)
def gradient_of_sorted_positions():
    return ms.grad(ops.searchsorted)(ms.Tensor([1.0, 3.0]), ms.Tensor([2.0]))


@case(may_raise=ERRORS)
def compiled_floor_method():
    @ms.jit
    def floor(x):
        return x.floor()

    return floor(ms.Tensor([1.5]))


@case(may_raise=ERRORS)
def synchronized_batchnorm_in_one_process():
    return nn.SyncBatchNorm(1)(ms.Tensor(np.ones((1, 1, 1, 2), np.float32)))


@case(may_raise=ERRORS)
def positions_in_several_rows():
    return ms.Tensor([[1.0, 2.0, 3.0], [2.0, 4.0, 6.0]]).searchsorted(ms.Tensor([[2.0, 3.0], [2.0, 5.0]]))


@case(may_raise=ERRORS)
def diagonal_at_a_numpy_offset_after_a_python_one():
    x = ms.Tensor(np.arange(4, dtype=np.float32).reshape(2, 2))
    return x.diagonal(1), x.diagonal(np.int64(1))


@case(may_raise=ERRORS)
def gradient_of_a_meshgrid():
    return ms.grad(lambda x: ops.meshgrid(x, ms.Tensor([1.0, 2.0]))[0])(ms.Tensor([1.0, 2.0]))


@case(may_raise=ERRORS)
def fused_adafactor_in_half_precision():
    shapes = {"weight": (2, 2), "mean": (2, 2), "rows": (2,), "columns": (2,), "squares": (2, 2)}
    state = [ms.Parameter(np.ones(shape, np.float16), name=name) for name, shape in shapes.items()]
    gradient = ms.Tensor(np.ones((2, 2), np.float16))
    ops.FusedAdaFactor()((1e-30, 1e-3), 1.0, 0.9, 0.8, 0.01, 0.03, gradient, *state)
    return state[0]
