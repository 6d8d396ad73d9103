"""Learning-rate schedules, as cells and as lists."""

import mindspore as ms
import numpy as np
from mindspore import nn

from mscompat import case
from observing import outcome

# The name, then arguments: for the defaults, for the options, and wrong ones.
CELLS = {
    "CosineDecayLR": ("CosineDecayLR", (0.0, 0.5, 4), (0.1, 0.9, 7), (0.5, 0.1, 4)),
    "ExponentialDecayLR": ("ExponentialDecayLR", (0.5, 0.8, 3), (0.5, 0.8, 3, True), (1, 0.8, 3)),
    "InverseDecayLR": ("InverseDecayLR", (0.5, 0.8, 3), (0.5, 0.8, 3, True), (0.5, 0.8, 0)),
    "NaturalExpDecayLR": ("NaturalExpDecayLR", (0.5, 0.2, 3), (0.5, 0.2, 3, True), (0.5, -0.2, 3)),
    "PolynomialDecayLR": (
        "PolynomialDecayLR",
        (0.5, 0.1, 4, 2.0),
        (0.5, 0.1, 4, 0.5, True),
        (0.5, 0.1, 4, 2),
    ),
    "WarmUpLR": ("WarmUpLR", (0.5, 4), (0.9, 1), (0.5, 0)),
}


@case(each=CELLS)
def cell(row):
    name, plain, options, wrong = row
    make = getattr(nn, name)

    def rates(schedule):
        return np.array([schedule(ms.Tensor(step, ms.int32)).asnumpy() for step in range(9)])

    return {
        "defaults": rates(make(*plain)),
        "options": rates(make(*options)),
        "several steps at once": make(*plain)(ms.Tensor([1, 3, 100], ms.int32)),
        "wrong": outcome(lambda: rates(make(*wrong))),
    }


LISTS = {
    "cosine_decay_lr": ("cosine_decay_lr", (0.0, 0.5, 6, 1, 4), (0.1, 0.9, 9, 2, 3), (0.5, 0.1, 6, 1, 4)),
    "exponential_decay_lr": (
        "exponential_decay_lr",
        (0.5, 0.8, 6, 1, 2),
        (0.5, 0.8, 9, 2, 2, True),
        (0.5, 0.8, 0, 1, 2),
    ),
    "inverse_decay_lr": (
        "inverse_decay_lr",
        (0.5, 0.8, 6, 1, 2),
        (0.5, 0.8, 9, 2, 2, True),
        (1, 0.8, 6, 1, 2),
    ),
    "natural_exp_decay_lr": (
        "natural_exp_decay_lr",
        (0.5, 0.2, 6, 1, 2),
        (0.5, 0.2, 9, 2, 2, True),
        (0.5, 0.2, 6, 1, 2, 1),
    ),
    "piecewise_constant_lr": (
        "piecewise_constant_lr",
        ([2, 5], [0.5, 0.1]),
        ((1,), (0.3,)),
        ([5, 2], [0.5, 0.1]),
    ),
    "polynomial_decay_lr": (
        "polynomial_decay_lr",
        (0.5, 0.1, 6, 1, 4, 2.0),
        (0.5, 0.1, 12, 2, 2, 0.5, True),
        (0.5, -0.1, 6, 1, 4, 2.0),
    ),
    "warmup_lr": ("warmup_lr", (0.5, 6, 1, 4), (0.9, 9, 2, 3), (0.5, 6, 1, 0)),
}


@case(each=LISTS)
def as_a_list(row):
    name, plain, options, wrong = row
    make = getattr(nn, name)
    return {"defaults": make(*plain), "options": make(*options), "wrong": outcome(lambda: make(*wrong))}
