"""The kinds of argument that operators take, and the names of their parameters."""

import mindspore as ms
import numpy as np
from mindspore import nn, ops

from mscompat import case


def pair():
    return ms.Tensor([1.0, 2.0], ms.float32)


def row():
    return pair().reshape(1, 2)


@case(each={"tuple": lambda x: x * (2, 3), "list first": lambda x: [2, 3] * x}, may_raise=TypeError)
def times_a_sequence(multiply):
    return multiply(pair())


@case(each={"list": lambda x: x / [2, 4], "tuple first": lambda x: (2, 4) / x}, may_raise=TypeError)
def divided_by_a_sequence(divide):
    return divide(pair())


@case(
    each={"operand": lambda: pair() + np.float32(1), "size": lambda: ops.eye(np.int64(2))},
    may_raise=TypeError,
)
def numpy_number(call):
    return call()


@case(
    each={
        "lerp": lambda: ops.lerp(pair(), pair() * 3, np.float32(0.5)),
        "xlogy": lambda: pair().xlogy(np.int64(2)),
        "gcd": lambda: ops.gcd(ms.Tensor([6]), np.int64(4)),
    },
    may_raise=TypeError,
)
def numpy_number_that_stays_refused(call):
    return call()


@case(may_raise=TypeError)
def filled_with_a_numpy_number():
    return pair().masked_fill(ms.Tensor([True, False]), np.float32(0.5))


@case(
    each={"size": lambda: ops.eye(ms.Tensor(2)), "axis": lambda: pair().argmax(axis=ms.Tensor(0))},
    may_raise=TypeError,
)
def scalar_tensor_for_a_number(call):
    return call()


@case(may_raise=(TypeError, AttributeError))
def mean_of_numbers_along_a_tensor_axis():
    return ops.nanmean(pair(), ms.Tensor(0))


@case(
    each={"view": lambda: pair().view([2, 1]), "permute": lambda: ops.permute(row(), [1, 0])},
    may_raise=TypeError,
)
def list_for_a_tuple(call):
    return call()


@case(may_raise=(TypeError, AttributeError))
def list_for_the_permutation_of_mint():
    return ms.mint.permute(row(), [1, 0])


@case(may_raise=TypeError)
def transposed_by_keyword():
    return ops.transpose(row(), input_perm=(1, 0))


@case(may_raise=TypeError)
def expanded_by_keyword():
    return row().expand(size=ms.Tensor([2, 2], ms.int32))


@case(may_raise=TypeError)
def converted_with_a_copy():
    return pair().to(ms.int32, copy=True)


@case(may_raise=TypeError)
def deviation_with_a_boolean():
    return ms.Tensor([1.0, 2.0, 4.0]).std(0, True)


@case(
    each={
        "larger": lambda: ops.clamp(ms.Tensor(1.5), pair(), pair() + 1),
        "boolean": lambda: ops.clamp(pair(), False, True),
    },
    may_raise=ValueError,
)
def clamped_by_unusual_bounds(clamp):
    return clamp()


@case(may_raise=TypeError)
def clamped_by_a_tensor_and_a_number():
    return pair().clamp(ms.Tensor(1.25), 1.5)


@case(
    each={
        "function": lambda: ops.clamp(pair(), ms.Tensor(1.25), 1.5),
        "bound with an axis": lambda: pair().clamp(ms.Tensor([1.25, 1.25]), 1.5),
    },
    may_raise=TypeError,
)
def mixed_bounds_that_stay_refused(call):
    return call()


@case(
    each={
        "view as a type": lambda: ms.Tensor([0, 1065353216], ms.int32).view(ms.float32),
        "keyword of Zeros": lambda: ops.Zeros()((2,), dtype=ms.float32),
    },
    may_raise=TypeError,
)
def further_form_of_a_call(call):
    return call()


@case(may_raise=TypeError)
def sampling_from_a_parameter():
    image = ms.Parameter(ops.ones((1, 1, 2, 2), ms.float32), "image")
    return ops.grid_sample(image, ops.zeros((1, 1, 1, 2), ms.float32))


@case(may_raise=RuntimeError)
def padding_index_of_the_second_order_embedding():
    return nn.EmbeddingThor(4, 2, padding_idx=0)(ms.Tensor([0], ms.int32)).shape


@case(may_raise=RuntimeError)
def shape_as_a_tensor():
    return ops.DynamicShape()(row())


@case(
    each={
        "maximum": lambda x: ops.maximum(x=x, y=x),
        "where": lambda x: ops.where(x > 1, x=x, y=-x),
        "method": lambda x: x.mul(value=x),
    },
    may_raise=TypeError,
)
def keyword_of_2_0(call):
    return call(pair())


@case(may_raise=(TypeError, RuntimeError))
def repeated_as_in_numpy():
    return row().repeat(2, axis=1)


@case(may_raise=TypeError)
def matrix_product_of_two_types():
    return ops.matmul(pair(), ms.Tensor([1, 0], ms.int32))


@case(may_raise=TypeError)
def product_in_place_with_a_sequence():
    x = pair()
    x *= (2, 3)
    return x


@case(may_raise=(TypeError, RuntimeError))
def bernoulli_with_a_probability():
    return pair().bernoulli(1.0)


@case(
    each={"power of numbers": lambda: ops.pow(2, 3.0), "range of numbers": lambda: ops.range(0, 6, 2)},
    may_raise=TypeError,
)
def numbers_for_tensors(call):
    return call()


@case(may_raise=TypeError)
def log_sum_exp_keeping_its_axes():
    return ops.logsumexp(pair(), 0, keep_dims=True)
