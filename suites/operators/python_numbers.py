"""Operators between a tensor and a Python number, above all one that the tensor's type cannot hold."""

import mindspore as ms
from mindspore import ops

from mscompat import case


def labels():
    return ms.Tensor([0, 7, 255], ms.uint8)


@case(
    each={
        "operator": lambda: labels() < 256,
        "number first": lambda: 256 > labels(),  # noqa: SIM300
        "less": lambda: ops.less(labels(), 256),
        "method": lambda: labels().less(256),
        "equal": lambda: ops.equal(labels(), -1),
        "half precision": lambda: ops.equal(ms.Tensor([0.1, 0.5], ms.float16), 0.1),
    }
)
def compared_with_a_number_out_of_range(compare):
    return compare()


@case(each={"greater": lambda x: x > 256, "at most": lambda x: x <= 256, "at least": lambda x: x >= 256})
def ordered_by_a_number_that_wraps_round(compare):
    return compare(labels())


@case(each={"less": lambda x: ops.less(3, x), "equal": lambda x: ops.equal(7, x)}, may_raise=TypeError)
def number_compared_with_a_tensor(compare):
    return compare(labels())


@case(each={"operator": lambda x: x / 300, "function": lambda x: ops.div(x, 300)})
def divided_by_an_integer_out_of_range(divide):
    return divide(labels())


@case(
    each={
        "integers": lambda: ops.div(ms.Tensor([7, 12], ms.int32), 5, rounding_mode="floor"),
        "half precision": lambda: ops.div(ms.Tensor([7, 12], ms.float16), 2.5, rounding_mode="floor"),
    },
    may_raise=RuntimeError,
)
def floor_division_by_a_number(divide):
    return divide()
