"""Common functions and Tensor methods, called in ways that worked on 2.0.0."""

import mindspore as ms
import numpy as np
from mindspore import nn, ops

from mscompat import case

REFUSALS = (TypeError, ValueError, RuntimeError)


def tensor(numbers, dtype="float32"):
    return ms.Tensor(np.array(numbers, dtype))


@case
def gradient_of_a_product():
    return ms.grad(lambda x: x.prod())(tensor([2, 3, 4]))


@case(may_raise=REFUSALS)
def product_along_a_named_axis():
    return tensor([[1, 2], [3, 4]]).prod(axis=1)


@case
def position_of_the_least_with_kept_dimensions():
    return tensor([[2, 1], [3, 4]]).argmin(keepdims=True)


@case(may_raise=REFUSALS)
def position_of_the_largest_in_compiled_code():
    @ms.jit
    def position(x):
        return x.argmax()

    return position(tensor([[1, 9, 3], [4, 5, 6]]))


@case
def sum_of_fractions_as_an_integer():
    return tensor([0.5, 0.75, 1.75]).sum(dtype=ms.int32)


@case(may_raise=REFUSALS)
def any_of_bytes():
    return ops.any(tensor([0, 3], "uint8"))


@case(may_raise=REFUSALS)
def difference_of_booleans():
    return tensor([False, True], "bool").subtract(tensor([True, True], "bool"))


@case
def half_precision_is_signed():
    return tensor([1], "float16").is_signed()


@case(may_raise=REFUSALS)
def log_of_summed_infinities():
    return ops.logaddexp(tensor([np.inf, -np.inf, 0]), tensor([np.inf, -np.inf, 0]))


@case
def gradient_of_sinc_at_zero():
    return ms.grad(ops.sinc)(tensor([0, 0.5]))


@case
def integer_assigned_through_true():
    x = tensor([0.5, 1.5])
    x[True] = 2
    return x


@case(may_raise=REFUSALS)
def remainder_in_half_precision():
    return ops.fmod(tensor([7], "float16"), 2.5)


@case(may_raise=REFUSALS)
def several_tensors_clipped():
    return ops.clip((tensor([1]), tensor([30])), 5, 20)


@case(may_raise=REFUSALS)
def signal_to_noise_of_two_images():
    image = tensor(np.arange(4).reshape(1, 1, 2, 2) / 4)
    return nn.PSNR()(image, image / 2)


@case(may_raise=REFUSALS)
def ones_with_no_dimension():
    return ops.ones(())


@case(may_raise=REFUSALS)
def common_divisor_with_a_number():
    return ops.gcd(tensor([12, 7], "int64"), 8)


@case(may_raise=REFUSALS)
def gathered_by_the_old_operator():
    return ops.GatherV2()(tensor([5, 6]), tensor([1], "int32"), 0)
