"""Loss functions."""

from __future__ import annotations

import autograd.numpy as anp
import numpy as np
from autograd.extend import defvjp, primitive
from autograd.tracer import getval, isbox

from .._gates import decline_without, has, not_modelled
from ..common import _compiled
from ..common.tensor import Array, Tensor
from ._activations import log_shares, log_softmax
from ._arithmetic import magnitude, pick
from ._operands import arguments, constant, data, finite, floats, like, plain, promoted, single_or_half

__all__ = [
    "binary_cross_entropy",
    "binary_cross_entropy_with_logits",
    "cross_entropy",
    "huber_loss",
    "l1_loss",
    "mse_loss",
    "nll_loss",
    "smooth_l1_loss",
]

_TINY = 1e-12  # added to a probability before its logarithm is taken
_LARGE_LOGIT = 5  # beyond it, the logarithm of one less its sigmoid loses digits
_LARGE_HALF = 250  # its square is near the largest Float16
_first_counts: dict[int, int] = {}  # by rank, the size of the first logits that were differentiated


def reduced(losses: Array, reduction: str) -> Tensor:
    if reduction not in ("mean", "sum", "none"):
        raise ValueError(f"The 'reduction' must be in ['mean', 'sum', 'none'], but got {reduction}.")
    if not losses.size:
        not_modelled("a loss of an empty Tensor")
    return like(losses, losses if reduction == "none" else getattr(anp, reduction)(losses))


def _alike(input: Tensor, target: Tensor) -> tuple[Array, Array]:
    if (input.shape, floats(input).dtype) != (target.shape, floats(target).dtype):
        not_modelled("this loss of a prediction and a target that differ in shape or type")
    if not input.ndim:
        not_modelled("this loss of a 0-d Tensor")
    return input._data, target._data


def _moderate(array: Array) -> Array:
    """Each kernel has its own order of steps, and so overflows in its own way."""
    if array.dtype == np.float16 and (np.abs(getval(array)) > _LARGE_HALF).any():
        not_modelled("this loss of large values in half precision")
    return finite(array, "this loss")


def mse_loss(input: Tensor, target: Tensor, reduction: str = "mean") -> Tensor:
    return reduced(anp.square(anp.subtract(*_alike(input, target))), reduction)


def l1_loss(input: Tensor, target: Tensor, reduction: str = "mean") -> Tensor:
    floats(input)
    data(target)
    return reduced(magnitude(anp.subtract(*promoted(input, target))), reduction)


def _huber(input: Tensor, target: Tensor, delta: float) -> Array:
    if plain(delta, "delta") <= 0:
        not_modelled("this loss with a threshold that is not positive")
    gap = anp.abs(finite(anp.subtract(*_alike(input, target)), "this loss"))
    return pick(np.asarray(getval(gap) < delta), gap * gap / 2, delta * (gap - delta / 2))


def huber_loss(input: Tensor, target: Tensor, reduction: str = "mean", delta: float = 1.0) -> Tensor:
    return reduced(_huber(input, target, delta), reduction)


def smooth_l1_loss(input: Tensor, target: Tensor, beta: float = 1.0, reduction: str = "none") -> Tensor:
    if not isinstance(beta, float):
        not_modelled(f"smooth_l1_loss(beta={beta!r})")
    return reduced(_huber(input, target, beta) / beta, reduction)


def _fixed(weight: Array) -> Array:
    """The binary losses give their weights no gradient."""
    return _moderate(getval(weight))


def binary_cross_entropy(
    logits: Tensor, labels: Tensor, weight: Tensor | None = None, reduction: str = "mean"
) -> Tensor:
    chance, target = map(_moderate, _alike(logits, labels))
    if single_or_half(logits).size == 1:
        not_modelled("binary_cross_entropy of one element, which the CPU kernel counts twice")
    if not ((getval(chance) > 0) & (getval(chance) < 1)).all():
        not_modelled("binary_cross_entropy of a probability that is not between 0 and 1")
    if isbox(target):
        decline_without("binary-loss-trains-its-labels", "the gradient of binary_cross_entropy by its labels")
    losses = -(target * anp.log(chance + _TINY) + (1 - target) * anp.log(1 - chance + _TINY))
    return reduced(losses if weight is None else losses * _fixed(_alike(logits, weight)[1]), reduction)


def binary_cross_entropy_with_logits(
    input: Tensor,
    target: Tensor,
    /,
    weight: Tensor | None = None,
    pos_weight: Tensor | None = None,
    reduction: str = "mean",
) -> Tensor:
    single_or_half(input)
    logits, labels = map(_moderate, _alike(input, target))
    if isbox(labels) and (np.abs(getval(logits)) > _LARGE_LOGIT).any():
        decline_without("label-gradient-is-finite", "the gradient by the labels of large logits")
    shapes = [each.shape for each in (input, weight, pos_weight) if each is not None]
    if np.broadcast_shapes(*shapes) != input.shape:
        not_modelled("weights that are larger in shape than the logits")
    scale = 1 if pos_weight is None else 1 + (_fixed(floats(pos_weight)) - 1) * labels
    losses = (1 - labels) * logits + scale * anp.logaddexp(np.zeros((), logits.dtype), -logits)
    result = reduced(losses if weight is None else losses * _fixed(floats(weight)), reduction)
    if reduction != "mean" or not isbox(logits) or _compiled.is_running():
        return result
    count = _first_counts.setdefault(input.ndim, input.size)
    if count == input.size or not has("bce-gradient-keeps-first-size"):
        return result
    if weight is not None or pos_weight is not None or not any(target is each for each in arguments):
        not_modelled("the gradient of this binary_cross_entropy_with_logits on a second shape")
    value = getval(result._data)
    return like(logits, value + (result._data - value) * (input.size / count))


def chosen_classes(scores: Array, labels: Array) -> Array:
    """One-hot rows for labels. The real kernels read out of bounds when a label is not a class."""
    if scores.ndim < 2 or labels.shape != scores.shape[:1] + scores.shape[2:]:
        not_modelled("class labels whose shape does not fit the scores")
    if labels.min() < 0 or labels.max() >= scores.shape[1]:
        not_modelled("a class label that is out of range")
    return np.moveaxis(labels[..., None] == np.arange(scores.shape[1]), -1, 1).astype(scores.dtype)


@primitive  # type: ignore[untyped-decorator]
def softmax_cross_entropy(scores: Array, shares: Array) -> Array:
    """Its gradient takes it for granted that each row of `shares` adds up to 1."""
    return -np.sum(log_shares(scores, 1) * shares, 1)


defvjp(
    softmax_cross_entropy, lambda _, x, shares: lambda g: g[:, None] * (anp.exp(log_shares(x, 1)) - shares)
)


def _class_weights(scores: Array, weight: Tensor | None) -> Array:
    weights = np.ones(scores.shape[1], scores.dtype) if weight is None else floats(weight)
    return anp.reshape(weights, (scores.shape[1],) + (1,) * (scores.ndim - 2))


def nll_loss(
    inputs: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    scores, labels = _moderate(floats(inputs)), constant(target, "i")
    if not 0 <= label_smoothing <= 1:
        not_modelled(f"label_smoothing={label_smoothing!r}")
    if labels.dtype != np.int32:
        not_modelled(f"nll_loss with labels of {target.dtype}")
    counts = labels != ignore_index
    classes = chosen_classes(scores, labels * counts)
    weights = _class_weights(scores, weight) * np.expand_dims(counts, 1)
    smoothed = classes * (1 - label_smoothing) + label_smoothing / scores.shape[1]
    losses = -anp.sum(scores * weights * smoothed, 1)
    if reduction == "mean":
        if isbox(scores) and not counts.any() and has("masked-gradient-is-zero"):
            not_modelled("the gradient of a mean over no labels")
        return like(scores, anp.sum(losses) / anp.sum(weights * classes))
    return reduced(losses, reduction)


def cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    if input.ndim < 2:
        not_modelled("cross_entropy of a single row")
    if constant(target).dtype.kind != "f":
        return nll_loss(log_softmax(input, 1), target, weight, ignore_index, reduction, label_smoothing)
    scores, shares = _alike(input, target)
    smoothed = shares * (1 - label_smoothing) + label_smoothing / scores.shape[1]
    return reduced(-anp.sum(log_shares(scores, 1) * smoothed * _class_weights(scores, weight), 1), reduction)
