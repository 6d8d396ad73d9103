"""The type of an operator's result when its operands have different types."""

import mindspore as ms
import numpy as np
from mindspore import ops

from mscompat import case


def scale():
    return ms.Tensor(1024.0, ms.float32)


@case(
    each={
        "operator": lambda x: x * scale(),
        "scalar first": lambda x: scale() * x,
        "function": lambda x: ops.mul(x, scale()),
        "method": lambda x: x.mul(scale()),
        "parameter": lambda x: x * ms.Parameter(scale(), "scale"),
        "doubles": lambda x: x.astype(ms.float32) * ms.Tensor(2.0, ms.float64),
        "integers": lambda x: x.astype(ms.int32) * ms.Tensor(2**30, ms.int64),
    }
)
def times_a_wider_scalar_tensor(multiply):
    return multiply(ms.Tensor([100.0, 2.0], ms.float16))


@case(
    each={
        "operator": lambda x: x / scale(),
        "function": lambda x: ops.div(x, scale()),
        "method": lambda x: x.div(scale()),
        "doubles": lambda x: x.astype(ms.float32) / ms.Tensor(3.0, ms.float64),
    }
)
def divided_by_a_wider_scalar_tensor(divide):
    return divide(ms.Tensor([2e-5, 2.0], ms.float16))


@case(
    each={
        "sum": lambda x: x + scale(),
        "difference": lambda x: x - scale(),
        "maximum": lambda x: ops.maximum(x, scale()),
        "product with a vector": lambda x: x * scale().reshape(1),
        "product of two scalars": lambda x: x[0] * scale(),
    }
)
def promoted_to_the_wider_type(combine):
    return combine(ms.Tensor([100.0, 2.0], ms.float16))


@case(
    each={
        "function": lambda x: ops.clamp(x, 0, 255.0),
        "method": lambda x: x.clamp(0, 255.0),
        "fractions": lambda x: ops.clip(x, 0.5, 200.5),
        "tensors": lambda x: ops.clamp(x.astype(ms.float16), ms.Tensor(0.0), ms.Tensor(255.0)),
    }
)
def clamped_by_wider_bounds(clamp):
    return clamp(ms.Tensor(np.array([-3, 100, 300], np.int32)))
