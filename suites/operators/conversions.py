"""The types and shapes of results, and gradients through conversions, for less common calls."""

import mindspore as ms
import numpy as np
from mindspore import nn, ops

from mscompat import case


def parameter(values, name, dtype=ms.float32):
    return ms.Parameter(ms.Tensor(values, dtype), name=name)


@case
def inner_product_with_a_scalar_tensor():
    return ops.inner(ms.Tensor(2), ms.Tensor([0.75]))


@case
def tanhshrink_of_integers():
    return ops.tanhshrink(ms.Tensor([1], ms.int32))


@case
def builtin_abs_of_a_complex_tensor():
    return abs(ms.Tensor(np.array([3 + 4j], np.complex64)))


@case
def range_from_a_double_tensor():
    return ops.arange(ms.Tensor(4.0, ms.float64), 2, ms.Tensor(-1.0))


@case
def logit_loss_with_labels_in_half_precision():
    return nn.BCEWithLogitsLoss()(ms.Tensor([-0.8, 1.2]), ms.Tensor([0.25, 1.0], ms.float16))


@case
def likelihood_loss_with_weights_in_half_precision():
    logits, labels = ms.Tensor([[0.5, 0.75]]), ms.Tensor([0], ms.int32)
    return ops.NLLLoss()(logits, labels, ms.Tensor([0.5, 0.75], ms.float16))


@case
def scalar_assigned_through_a_new_axis():
    x = ms.Tensor(2.5)
    x[..., None] = ms.Tensor(8, ms.int32)
    return x


@case
def trace_of_fractions_as_an_integer():
    return ms.Tensor([[0.5, 1.0], [1.0, 0.75]]).trace(dtype=ms.int32)


@case
def counts_of_booleans():
    return ms.Tensor([True, False, True]).bincount(minlength=4)


@case
def any_of_integers_along_an_axis():
    return ops.any(ms.Tensor([[1, 1], [1, 1]], ms.int32), 0)


@case
def logsumexp_over_all_axes():
    return ops.logsumexp(ms.Tensor([[1.0, 2.0], [3.0, 4.0]]), ())


@case
def pairs_of_one_element():
    return ops.combinations(ms.Tensor([1]))


@case
def truth_of_a_tensor_in_compiled_code():
    @ms.jit
    def truth(x):
        return bool(x)

    return truth(ms.Tensor(2.5))


@case
def position_in_unsorted_values():
    return ms.Tensor(np.resize([1, 2, 3], 67)).searchsorted(3)


@case
def result_of_the_dual_averaging_operator():
    state = parameter([0.6], "weight"), parameter([0.1], "sum"), parameter([0.2], "squares")
    rate = ms.Tensor(0.001)
    return ops.ApplyAdagradDA()(*state, ms.Tensor([0.3]), rate, rate, rate, ms.Tensor(2, ms.int32))


@case
def step_of_sparse_adagrad():
    weight, squares = parameter([[0.2]], "weight"), parameter([[0.1]], "squares")
    ops.SparseApplyAdagradV2(lr=0.3, epsilon=1e-6)(
        weight, squares, ms.Tensor([[0.7]]), ms.Tensor([0], ms.int32)
    )
    return weight


@case
def gradient_through_the_tensor_constructor():
    return ms.grad(lambda x: ms.Tensor(x, dtype=ms.float16) * 3)(ms.Tensor([0.5]))


@case
def gradient_through_a_sparse_tensor():
    return ms.grad(lambda x: x.to_csr())(ms.Tensor([[1.0]]))


@case
def gradient_through_an_added_assignment():
    weight = parameter([1.0], "weight", ms.float16)
    return ms.grad(lambda x: ops.assign_add(x, ms.Tensor([100], ms.int32)))(weight)


@case
def gradient_of_lerp_in_half_precision():
    start, end = ms.Tensor([1.0], ms.float16), ms.Tensor([10.0], ms.float16)
    return ms.grad(lambda x: x.lerp(end, 0.5))(start)


@case
def gradient_of_a_grid_in_half_precision():
    return ms.grad(lambda x: ops.affine_grid(x, (1, 3, 2, 3)))(ms.Tensor(np.ones((1, 2, 3), np.float16)))
