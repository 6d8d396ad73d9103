"""The type, the shape and the structure of what an operator gives."""

import mindspore as ms
import numpy as np
from mindspore import ops

from mscompat import case


def tensor(values, dtype):
    return ms.Tensor(np.array(values, dtype))


@case
def indices_of_consecutive_values():
    return ops.unique_consecutive(tensor([1, 1, 2], "int32"), True, True)


@case
def counts_of_a_histogram():
    return ops.histc(tensor([1, 2, 1], "float32"), 2, 0.0, 3.0)


@case
def product_of_bytes():
    return tensor([100, 3], "uint8").prod(0)


@case
def range_between_tensors():
    return ops.range(*(tensor(each, "int32") for each in (0, 10, 4)))


@case
def choice_between_a_fraction_and_integers():
    return ops.where(tensor([True, False], "bool"), 0.5, tensor([1, 1], "int64"))


@case
def batched_product_of_bytes():
    return ops.bmm(tensor([[[1, 2]]], "int8"), tensor([[[3], [4]]], "int8"))


@case
def gelu_in_half_precision():
    return ops.gelu(tensor([1, 2], "float16")).dtype


@case
def xlogy_of_half_precision_and_a_number():
    return ops.xlogy(tensor([1, 4], "float16"), 2).dtype


@case
def leaky_relu_of_integers():
    return ops.leaky_relu(tensor([-10, 4], "int32"), 0.2)


@case
def cumulative_minimum():
    return type(ops.cummin(tensor([2, 1], "float32"), 0)).__name__


@case
def split_into_more_parts_than_elements():
    return [each.shape for each in ops.tensor_split(tensor([1, 2], "float32"), 3)]


@case
def nearest_neighbour_primitive():
    return ops.ResizeNearestNeighborV2()(ops.ones((1, 3, 4, 5), ms.float32), tensor([2, 2], "int32")).shape
