"""Results that depend on earlier calls, or on the seeds."""

import contextlib

import mindspore as ms
from mindspore import nn, ops

from mscompat import case


def cropped(calls):
    x = ms.Tensor([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])
    return [ops.pad(x, (-1, 1)) for _ in range(calls)][-1]


@case
def second_call_with_negative_padding():
    return cropped(2)


@case
def negative_padding_is_the_same_in_every_call():
    layer = nn.ZeroPad2d((-1, 1, 0, 0))
    x = ms.Tensor([[[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]]])
    return len({layer(x).asnumpy().tobytes() for _ in range(4)}) == 1


@case
def own_seed_decides_the_draws():
    def draws(global_seed):
        ms.set_seed(global_seed)
        return ops.standard_normal((4,), seed=2).asnumpy().tolist()

    return draws(1) == draws(5)


@case(may_raise=RuntimeError)
def gradient_of_layernorm_after_a_failed_one():
    def failing(x):
        raise ValueError

    x, ones = ms.Tensor([[1.0, 2.0, 4.0]]), ms.Tensor([1.0, 1.0, 1.0])
    with contextlib.suppress(ValueError):
        ms.grad(failing)(x)
    return ms.grad(lambda scale: ops.LayerNorm()(x, scale, ones)[0])(ones)


@case(may_raise=RuntimeError)
def gradient_of_a_slice_after_a_failed_one():
    def failing(x):
        ops.slice(x, (0,), (2,))
        raise ValueError

    x = ms.Tensor([1.0, 2.0, 4.0, 8.0])
    with contextlib.suppress(ValueError):
        ms.grad(failing)(x)
    return ms.grad(lambda x: ops.slice(x, (0,), (2,)))(x)


@case
def scatter_result_survives_an_assignment():
    weight = ms.Parameter(ms.Tensor([3.0, 1.0, 2.0]), name="weight")
    result = ops.scatter_update(weight, ms.Tensor([0], ms.int32), ms.Tensor([1.0]))
    weight[...] = 0
    # These take over the freed memory, so that the outcome does not depend on the allocator.
    others = [ms.Tensor([7.0, 7.0, 7.0]) + 0 for _ in range(64)]
    return all(each.asnumpy()[0] == 7 for each in others) and bool(result.asnumpy()[0] == 1)


@case
def sum_of_an_empty_selection_is_zero():
    loss = ms.Tensor([1.0, 2.0, 3.0])
    # The other sums leave their results in freed memory. Garbage cannot be recorded, so the answer is a bool.
    sums = [[float(loss[loss > limit].sum()) for limit in (0, 9)] for _ in range(16)]
    return all(each == [6, 0] for each in sums)


@case
def global_seed_decides_the_coin_flips():
    def flips():
        ms.set_seed(1)
        return ops.bernoulli(ms.Tensor([0.0] * 64)).asnumpy().tolist()

    return flips() == flips()


@case(may_raise=RuntimeError)
def sorted_positions_in_another_type_than_before():
    values, wanted = ms.Tensor([1.0, 2.0, 3.0]), ms.Tensor([2.0])
    narrow = ops.searchsorted(values, wanted, out_int32=True).asnumpy()
    return narrow, ops.searchsorted(values, wanted)
