"""Values and gradients at 0, at infinity, at NaN, and where Float16 overflows."""

import mindspore as ms
from mindspore import nn, ops

from mscompat import case

NAN, INF = float("nan"), float("inf")


def by_both(function, first, second):
    return ms.grad(function, (0, 1))(ms.Tensor(first), ms.Tensor(second))


@case
def incomplete_gamma_at_infinity():
    shape, limit = ms.Tensor([2.0]), ms.Tensor([INF])
    return ops.igamma(shape, limit), ops.igammac(shape, limit)


@case
def incomplete_gamma_of_large_values():
    return nn.IGamma()(ms.Tensor([100.0]), ms.Tensor([100.0]))


@case
def softplus_of_nan():
    return ops.Softplus()(ms.Tensor([NAN, 0.0]))


@case
def logsumexp_of_nan():
    return ops.logsumexp(ms.Tensor([0.5, NAN]), 0)


@case
def layernorm_of_large_halves():
    return nn.LayerNorm((4,))(ms.Tensor([[1000, -1000, 100, 0]], ms.float16))


@case
def decomposition_of_large_halves():
    return ms.Tensor([[20, -31, 7], [4, 270, -90], [-8, 17, -32]], ms.float16).qr()


@case
def truncated_modulo_by_zero():
    return ops.truncate_mod(ms.Tensor([2], ms.int32), 0)


@case
def gradient_of_zero_over_zero():
    return by_both(ops.div, [0.0], [0.0])


@case
def gradient_of_a_modulo_by_zero():
    return ms.grad(lambda x: x.fmod(0.0))(ms.Tensor([0.0]))


@case
def gradient_of_a_negative_norm_at_zero():
    return ms.grad(lambda x: x.norm(ord=-1))(ms.Tensor([0.0, 1.0, 2.0]))


@case
def gradient_of_huber_loss_at_nan():
    return by_both(ops.huber_loss, [1.0], [NAN])


@case
def gradient_of_logit_loss_at_nan():
    return by_both(nn.BCEWithLogitsLoss(), [NAN], [0.3])


@case(
    each={
        "erfinv": lambda: ms.grad(ops.erfinv)(ms.Tensor([1.2])),
        "igamma": lambda: ms.grad(ops.igamma, 1)(ms.Tensor([3.0]), ms.Tensor([-2.5])),
        "betainc": lambda: ms.grad(lambda x: ops.Betainc()(x, x, x))(ms.Tensor([1.0])),
    }
)
def gradient_outside_the_domain(gradient):
    return gradient()


@case
def gradient_of_digamma_in_half_precision():
    return ms.grad(nn.DiGamma())(ms.Tensor([2.0], ms.float16))


@case
def gradient_of_log_gamma_at_zero():
    return ms.grad(nn.LGamma())(ms.Tensor([0.0]))


@case
def gradient_of_softmin_in_half_precision():
    return ms.grad(ops.softmin)(ms.Tensor([0, 0, 0, 0.001, 0], ms.float16)) * 4


@case
def gradient_of_a_matrix_power_at_nan():
    matrices = ms.Tensor([[[NAN, 1.0], [-2.0, NAN]], [[1.0, -2.0], [NAN, 1.0]]])
    return ms.grad(lambda x: ops.MatrixPower(n=2)(x))(matrices)


@case
def compiled_quotient_of_tiny_values():
    @ms.jit
    def quotient(x, y):
        return x / y

    tiny = ms.Tensor([1.0, 1.0, 1.0, 1.0, 1e-40, 1.0])
    return quotient(tiny, tiny + 0)


@case
def gradient_of_a_gate_that_is_wide_open():
    return ms.grad(lambda x: ops.GLU(axis=0)(x))(ms.Tensor([1e8, 20.0]))


@case
def polygamma_of_the_largest_order():
    return ops.polygamma(ms.Tensor(2**31 - 1, ms.int32), ms.Tensor([-2.5], ms.float64))
