"""Calls that ran on 2.0.0, and that some later release refuses."""

import contextlib
import multiprocessing
import resource

import mindspore as ms
import numpy as np
from mindspore import nn, ops

from mscompat import case

ERRORS = (TypeError, ValueError, RuntimeError)


def ones(*shape, dtype=np.float32):
    return ms.Tensor(np.ones(shape, dtype))


def nothing(dtype=np.float32):
    return ms.Tensor(np.zeros(0, dtype))


def pair():
    return ms.Tensor([1.0, 2.0])


def unless_it_kills(call):
    """It is tried in a child first, so that a crash is a result like any other."""

    def with_no_core_file():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with contextlib.suppress(Exception):
            call()

    child = multiprocessing.get_context("fork").Process(target=with_no_core_file)
    child.start()
    child.join()
    return "the process is killed" if child.exitcode < 0 else call()


@case(may_raise=ERRORS)
def floats_filled_with_an_integer():
    return pair().masked_fill(ms.Tensor([True, False]), 5)


@case(may_raise=ERRORS)
def floats_filled_with_an_integer_by_the_function():
    return ops.masked_fill(pair(), ms.Tensor([True, False]), 5)


@case(may_raise=ERRORS)
def position_of_a_number_among_floats():
    return pair().searchsorted(2)


@case(may_raise=ERRORS)
def position_among_bytes():
    return ms.Tensor([1, 2], ms.uint8).searchsorted(ms.Tensor([2], ms.uint8))


@case(may_raise=ERRORS)
def gradient_of_hinge_loss_by_its_labels():
    return ms.grad(ops.hinge_embedding_loss, (0, 1))(ms.Tensor([0.5, 2.0]), ms.Tensor([1.0, -1.0]))


@case(may_raise=ERRORS)
def embedding_of_bytes():
    return nn.Embedding(3, 2, use_one_hot=True, embedding_table="ones")(ms.Tensor([0, 2], ms.uint8))


@case(may_raise=ERRORS)
def integers_resized_to_the_nearest():
    return ops.interpolate(ones(1, 1, 2, 2, dtype=np.int32), size=(3, 3), mode="nearest")


@case(may_raise=ERRORS)
def first_false_element():
    return ms.Tensor([True, False]).argmin()


@case(may_raise=ERRORS)
def matrix_power_in_half_precision():
    return ones(1, 2, 2, dtype=np.float16).matrix_power(2)


@case(may_raise=ERRORS)
def lerp_in_double_precision():
    return ones(1, dtype=np.float64).lerp(ms.Tensor([10.0], ms.float64), 0.5)


@case(may_raise=ERRORS)
def margin_loss_in_half_precision():
    scores, labels = np.ones((2, 3), np.float16), np.array([1, 2])
    return unless_it_kills(lambda: ops.multi_margin_loss(ms.Tensor(scores), ms.Tensor(labels)).asnumpy())


@case(
    each={
        "heaviside": lambda: ms.Tensor(2.0).heaviside(ms.Tensor([0.5], ms.float64)),
        "dense": lambda: ops.dense(ones(1, 1), ones(1, 1), ms.Tensor([0])),
        "weighted loss": lambda: nn.BCELoss(weight=ms.Tensor(2.0))(*[ms.Tensor([0.5], ms.float16)] * 2),
    },
    may_raise=ERRORS,
)
def operands_of_two_types(call):
    return call()


@case(
    each={
        "bias": lambda: ops.dense(ones(1), ones(1), ones(1)),
        "loss weights": lambda: ops.binary_cross_entropy_with_logits(ones(1), ones(1), ones(2), ones(2)),
        "complex parts": lambda: ops.Complex()(ones(1), ones(2, 1)),
    },
    may_raise=ERRORS,
)
def argument_larger_than_the_input(call):
    return call()


@case(
    each={
        "cumsum": lambda: ops.cumsum(pair(), ms.Tensor(0, ms.int32)),
        "topk": lambda: pair().topk(ms.Tensor(1, ms.int32)),
        "prod": lambda: pair().prod(ms.Tensor(0, ms.int32)),
        "alpha": lambda: pair().subtract(pair(), alpha=ms.Tensor(1, ms.int32)),
    },
    may_raise=ERRORS,
)
def tensor_where_a_number_is_needed(call):
    return call()


@case(may_raise=ERRORS)
def number_of_samples_as_a_tensor():
    return ops.random_categorical(ones(1, 1), ms.Tensor(2, ms.int32))


@case(each={"max": lambda x: x.max(initial=x), "amax": lambda x: x.amax(1, initial=x)}, may_raise=ERRORS)
def extreme_that_starts_from_a_tensor(extreme):
    return extreme(ones(1, 1))


@case(
    each={
        "size": lambda: ops.zeros(4.0),
        "dimension": lambda: ones(1, 2).topk(1, dim=1.0),
        "axis": lambda: ones(1, 2).argmin(axis=True),
        "alpha": lambda: ms.Tensor([4]).subtract(ms.Tensor([1]), alpha=1.0),
    },
    may_raise=ERRORS,
)
def number_of_another_kind(call):
    return call()


@case(
    each={
        "modulo": lambda: pair() % (2, 3),
        "modulo, tuple first": lambda: (2, 3) % pair(),
        "power": lambda: pair() ** (2, 3),
    },
    may_raise=ERRORS,
)
def arithmetic_with_a_tuple(call):
    return call()


@case(
    each={
        "Xlogy": lambda: ops.Xlogy()(2, pair()),
        "assign_add": lambda: ops.assign_add(2, ms.Tensor([1], ms.int32)),
        "batch_norm": lambda: ops.batch_norm(ones(2, 2), 0.5, pair(), pair(), pair()),
    },
    may_raise=ERRORS,
)
def number_where_a_tensor_is_needed(call):
    return call()


@case(may_raise=ERRORS)
def transform_with_one_length():
    return ops.fftn(ones(2, 2, dtype=np.complex128), s=-1)


@case(may_raise=ERRORS)
def nansum_with_its_type_by_position():
    return pair().nansum(0, True, ms.float32)


@case(may_raise=ERRORS)
def unique_runs_by_keywords():
    return ops.unique_consecutive(ms.Tensor([1, 1, 2], ms.int32), return_idx=True, axis=None)[0]


@case(may_raise=ERRORS)
def masked_scatter_by_keywords():
    return pair().masked_scatter(mask=ms.Tensor([True, False]), tensor=pair())


@case(may_raise=ERRORS)
def addcdiv_by_keywords():
    return pair().addcdiv(tensor1=pair(), tensor2=pair(), value=ms.Tensor([1.0]))


@case(may_raise=ERRORS)
def addcdiv_by_a_number():
    return pair().addcdiv(pair(), pair(), 2)


@case(may_raise=ERRORS)
def stack_of_a_parameter_and_a_tensor():
    return ops.stack((ms.Parameter(pair(), name="weight"), pair()))


@case(may_raise=ERRORS)
def pooling_padded_by_most_of_its_window():
    return nn.AvgPool1d(4, pad_mode="pad", padding=3)(ones(1, 1, 4))


@case(may_raise=ERRORS)
def constant_normalized_with_no_epsilon():
    return nn.LayerNorm((2,), epsilon=0.0)(ones(1, 2))


@case(may_raise=ERRORS)
def sequence_of_negative_length_reversed():
    return ones(1, 2).reverse_sequence(ms.Tensor([-1]), seq_dim=1)


@case(may_raise=ERRORS)
def product_of_one_segment():
    return pair().unsorted_segment_prod(ms.Tensor(0, ms.int32), 2)


@case(
    each={
        "shuffle": lambda: ops.shuffle(nothing()),
        "segment sum": lambda: ops.unsorted_segment_sum(nothing(), nothing(np.int32), 2),
        "identity": lambda: ops.IdentityN()((nothing(),)),
    },
    may_raise=(*ERRORS, MemoryError),
)
def tensor_of_no_elements(call):
    return call()


@case(may_raise=ERRORS)
def gradient_of_an_empty_slice():
    return ms.grad(lambda x: x[0:0])(pair())


@case(may_raise=ERRORS)
def gradient_of_an_empty_reversed_slice():
    return ms.grad(lambda x: ops.strided_slice(x, (1, 0, 2), (3, 1, 3), (-1, 1, 1)))(ones(3, 2, 3))


@case(may_raise=ERRORS)
def axis_given_twice():
    return ms.Tensor([[True]]).any(axis=(-1, 1))


@case(may_raise=ERRORS)
def position_among_halves():
    return ms.Tensor([1, 2], ms.float16).searchsorted(ms.Tensor([2], ms.float16))


@case(may_raise=ERRORS)
def gradient_of_the_scatter_along_an_axis():
    index = ms.Tensor([[1, 0]], ms.int32)
    return ms.grad(lambda x, added: ops.ScatterAddWithAxis(0)(x, index, added), (0, 1))(
        ones(2, 2), ones(1, 2)
    )


@case(may_raise=ERRORS)
def dilation_primitive():
    return ops.Dilation2D(stride=1, dilation=1)(ones(1, 1, 2, 2), ones(1, 2, 2))


@case(may_raise=ERRORS)
def padding_primitive_given_a_column():
    return ops.PadV3(mode="reflect")(ones(1, 1, 2), ms.Tensor([[1], [1]]))


@case(may_raise=ERRORS)
def scalar_made_an_array():
    return ops.scalar_to_array(3)


@case(may_raise=ERRORS)
def permutation_primitive_given_its_seed():
    return ops.RandpermV2()(ms.Tensor([1]), 0, 0)


@case(may_raise=ERRORS)
def adaptive_pooling_primitive_given_one_size():
    return ops.AdaptiveMaxPool2D(2)(ones(1, 1, 2, 2))


@case(may_raise=ERRORS)
def normal_primitive_given_a_second_argument():
    return ops.StandardNormal()((2,), 5).shape


@case(may_raise=ERRORS)
def compiled_amax_with_kept_dimensions():
    @ms.jit
    def largest(x):
        return x.amax(1, keepdims=True)

    return largest(ones(1, 2))


@case(may_raise=ERRORS)
def compiled_diagonal_matrix():
    @ms.jit
    def matrix(x):
        return x.diag()

    return matrix(pair())


@case(may_raise=ERRORS)
def compiled_assign_value():
    @ms.jit
    def assigned(x, y):
        return x.assign_value(y)

    return assigned(ones(2), pair())


@case(may_raise=ERRORS)
def compiled_expansion_to_a_tensor():
    @ms.jit
    def expanded(x, size):
        return x.expand(size)

    return expanded(ones(2, 1), ms.Tensor([2, 2], ms.int32))


@case(may_raise=ERRORS)
def compiled_list_of_learning_rates():
    @ms.jit
    def rates():
        return nn.warmup_lr(0.1, 4, 2, 2)

    return len(rates())


@case(
    each={
        "prelu": lambda: ops.prelu(ones(2, 2, 0), pair()).asnumpy(),
        "geqrf": lambda: ones(0, 2).geqrf()[0].asnumpy(),
    },
    may_raise=ERRORS,
)
def kernel_given_no_elements(call):
    return unless_it_kills(call)


@case(
    each={
        "assign_value": lambda: pair().assign_value(0),
        "fft2": lambda: ops.fft2(ones(2, 2), s=(), dim=(0, 1)).asnumpy(),
        "masked_scatter": lambda: ms.Tensor(1.0).masked_scatter(ms.Tensor([True, True]), pair()).asnumpy(),
        "internal": lambda: ms.Tensor([1.5, 2], internal=True).asnumpy(),
        "slice": lambda: ms.Tensor(1).__setitem__(slice(0, 0), ms.Tensor(2.5)),
    },
    may_raise=(*ERRORS, IndexError),
)
def wrong_argument(call):
    return unless_it_kills(call)
