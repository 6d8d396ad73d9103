"""Operators and types for which the CPU has a kernel in some releases only."""

import mindspore as ms
from mindspore import ops

from mscompat import case


def row():
    return ms.Tensor([[1.0, 2.0]], ms.float32)


@case(
    each={
        "flatten": lambda: ms.mint.flatten(row()),
        "unbind": lambda: ms.mint.unbind(row(), 1),
        "gradient of transpose": lambda: ms.grad(lambda x: ms.mint.transpose(x, 0, 1))(row()),
    },
    may_raise=(AttributeError, RuntimeError),
)
def view(call):
    return call()


@case(may_raise=(AttributeError, RuntimeError))
def compiled_view():
    narrow = ms.mint.narrow

    @ms.jit
    def first_column(x):
        return narrow(x, 1, 0, 1)

    return first_column(row())


@case(may_raise=(AttributeError, RuntimeError))
def mint_product_with_a_number():
    return ms.mint.mul(row(), 2)


@case(may_raise=(AttributeError, RuntimeError))
def uninitialised_tensor():
    return row().new_empty((3,)).shape


@case(may_raise=(AttributeError, TypeError))
def zeros_in_bfloat16():
    return ops.zeros((2,), ms.bfloat16).astype(ms.float32)


@case(
    each={
        "floor division of booleans": lambda: ms.Tensor([True, False]) // True,
        "fmod of integers": lambda: ms.Tensor([3, -3], ms.int16).fmod(2),
    },
    may_raise=TypeError,
)
def arithmetic_on_a_further_type(call):
    return call()


@case(
    each={
        "softplus": lambda functional: functional.softplus(row()),
        "dropout": lambda functional: functional.dropout(row(), 0.0),
        "softmax of a scalar": lambda functional: functional.softmax(ms.Tensor(1.5)),
    },
    may_raise=(AttributeError, RuntimeError, ValueError),
)
def mint_activation(call):
    return call(ms.mint.nn.functional)
