"""Gradients at points where an operator has none, or where one that is not finite arrives."""

import os

import mindspore as ms
from mindspore import ops

from mscompat import case


@case
def of_a_batch_with_only_ignored_labels():
    labels = ms.Tensor([-100, -100], ms.int32)
    return ms.grad(lambda x: ops.cross_entropy(x, labels))(ms.Tensor([[1.0, 2.0], [0.5, 0.1]]))


@case(
    each={
        "method": lambda x, mask: x.masked_fill(mask, 0.0),
        "function": lambda x, mask: ops.masked_fill(x, mask, 0.0),
    }
)
def infinite_one_through_a_mask(fill):
    mask = ms.Tensor([True, False])
    return ms.grad(lambda x: (fill(x, mask) * float("inf")).sum())(ms.Tensor([1.5, -3.0]))


@case
def of_a_power_by_its_exponent():
    bases = ms.Tensor([-2.0, 0.0, 2.0])
    return ms.grad(lambda exponents: bases**exponents)(ms.Tensor([2.0, 2.0, 2.0]))


@case
def of_a_ranking_loss_at_its_margin():
    return ms.grad(ops.margin_ranking_loss)(*map(ms.Tensor, ([1.0, 3.0], [1.0, 1.0], [1.0, -1.0])))


@case
def of_a_binary_loss_by_its_labels():
    logits, labels, ones = ms.Tensor([50.0, 200.0, -200.0]), ms.Tensor([0.0, 1.0, 1.0]), ms.Tensor([1.0] * 3)
    return ms.grad(ops.binary_cross_entropy_with_logits, 1)(logits, labels, ones, ones * 2)


@case
def of_polar_coordinates():
    """It runs in a process of its own, because one release crashes."""
    if not (child := os.fork()):
        try:
            pair = ms.Tensor([1.0, 2.0]), ms.Tensor([0.0, 1.0])
            gradients = ms.grad(lambda r, angle: ops.polar(r, angle), (0, 1))(*pair)
            os._exit(0 if gradients[0].asnumpy()[0] == 1 else 2)
        finally:
            os._exit(1)
    return {"exit code": os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])}


@case
def of_the_builtin_abs():
    return ms.grad(lambda x: abs(x))(ms.Tensor([-1.0, 2.0]))


@case
def of_a_clamp_at_its_bound():
    return ms.grad(lambda x: ops.clamp(x, ms.Tensor(5.0), ms.Tensor(20.0)))(ms.Tensor([1.0, 5.0, 7.0]))


@case
def of_binary_cross_entropy_by_its_labels():
    return ms.grad(ops.binary_cross_entropy, 1)(ms.Tensor([0.2, 0.7]), ms.Tensor([0.0, 1.0]))


@case
def of_a_divergence_with_a_negative_target():
    return ms.grad(lambda x: ops.KLDivLoss("sum")(x, ms.Tensor([-1.0, 1.0])))(ms.Tensor([0.5, 0.5]))


@case
def of_the_value_of_index_fill():
    table, columns = ms.Tensor([[1.0, 2.0], [3.0, 4.0]]), ms.Tensor([0], ms.int32)
    return ms.grad(lambda value: ops.index_fill(table, 1, columns, value))(ms.Tensor(-2.0))


@case
def of_a_reversed_slice():
    return ms.grad(lambda x: x[:, ::-1])(ms.Tensor([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]))


@case
def of_an_inverse_from_its_cholesky_factor():
    return ms.grad(ops.cholesky_inverse)(ms.Tensor([[2.0, 0.0], [4.0, 1.0]]))


@case
def of_xlogy_at_zero():
    return ms.grad(ops.xlogy)(ms.Tensor([0.0, 4.0]), ms.Tensor([2.0, 2.0]))


@case(each={"amax": lambda x: ops.amax(x), "maximum": lambda x: ops.maximum(x, ms.Tensor([0.0, 0.0]))})
def of_an_extreme_beside_nan(extreme):
    return ms.grad(extreme)(ms.Tensor([float("nan"), 1.0]))
