"""The optimizers and schedulers of `mindspore.experimental.optim`, which follow PyTorch's."""

import importlib

import mindspore as ms
import numpy as np
from stepping import one_weight, parameters, stepped

from mscompat import case
from observing import outcome


def optim(name=""):
    return importlib.import_module(f"mindspore.experimental.optim{name}")


ADAM = {"lr": 0.1, "betas": (0.8, 0.9), "eps": 0.01, "weight_decay": 0.1}
ASCENT = {"weight_decay": 0.1, "maximize": True}

# The class, the arguments that it needs, and others than its defaults.
OPTIMIZERS = {
    "ASGD": ("ASGD", {}, {"lr": 0.1, "lambd": 0.1, "alpha": 0.5, "t0": 1.0, **ASCENT}),
    "Adadelta": ("Adadelta", {}, {"lr": 0.5, "rho": 0.5, "eps": 0.01, **ASCENT}),
    "Adagrad": ("Adagrad", {}, {"lr": 0.1, "lr_decay": 0.5, "initial_accumulator_value": 0.5, **ASCENT}),
    "Adam": ("Adam", {}, {**ADAM, **ASCENT, "amsgrad": True}),
    "AdamW": ("AdamW", {}, {**ADAM, **ASCENT, "amsgrad": True}),
    "Adamax": ("Adamax", {}, {**ADAM, **ASCENT}),
    "NAdam": ("NAdam", {}, {**ADAM, "momentum_decay": 0.1}),
    "RAdam": ("RAdam", {}, ADAM),
    "RMSprop": ("RMSprop", {}, {"alpha": 0.5, "eps": 0.01, "momentum": 0.5, "centered": True, **ASCENT}),
    "Rprop": ("Rprop", {}, {"lr": 0.1, "etas": (0.25, 1.5), "step_sizes": (0.03, 0.2), "maximize": True}),
    "SGD": ("SGD", {"lr": 0.1}, {"lr": 0.2, "momentum": 0.5, "nesterov": True, **ASCENT}),
}


@case(each=OPTIMIZERS, may_raise=ModuleNotFoundError)
def steps(row):
    name, needed, options = row
    make = getattr(optim(), name)
    return {
        "defaults": make(one_weight(), **needed).defaults,
        "options": stepped(make(one_weight(), **options), steps=7),  # RAdam rectifies from the sixth
        "negative rate": outcome(lambda: bool(make(one_weight(), lr=-1.0))),
    }


@case(may_raise=ModuleNotFoundError)
def groups_in_half_precision():
    weight, bias = parameters(np.float16)
    groups = [{"params": [weight], "lr": 0.5, "weight_decay": 0.25}, {"params": bias}]
    optimizer = optim().SGD(groups, lr=0.125, momentum=0.5)
    return {
        "steps": stepped(optimizer),
        "settings": [
            {key: group[key] for key in group if key != "params"} for group in optimizer.param_groups
        ],
        "a group again": outcome(lambda: optimizer.add_param_group({"params": [bias]})),
    }


def in_sequence(lr, optimizer):
    parts = [lr.ConstantLR(optimizer, 0.5, 2), lr.ExponentialLR(optimizer, 0.5)]
    return lr.SequentialLR(optimizer, parts, [3])


SCHEDULERS = {
    "ConstantLR": lambda lr, optimizer: lr.ConstantLR(optimizer),
    "CosineAnnealingLR": lambda lr, optimizer: lr.CosineAnnealingLR(optimizer, 4, 0.01),
    "CosineAnnealingWarmRestarts": lambda lr, optimizer: lr.CosineAnnealingWarmRestarts(
        optimizer, 2, 2, 0.01
    ),
    "CyclicLR": lambda lr, optimizer: lr.CyclicLR(optimizer, 0.1, [0.5, 0.9], 2, 1, "triangular2"),
    "ExponentialLR": lambda lr, optimizer: lr.ExponentialLR(optimizer, 0.5),
    "LambdaLR": lambda lr, optimizer: lr.LambdaLR(optimizer, [lambda epoch: 1 / (epoch + 1), lambda _: 0.5]),
    "LinearLR": lambda lr, optimizer: lr.LinearLR(optimizer),
    "MultiStepLR": lambda lr, optimizer: lr.MultiStepLR(optimizer, [2, 4, 4], 0.5),
    "MultiplicativeLR": lambda lr, optimizer: lr.MultiplicativeLR(optimizer, lambda epoch: 1 - epoch / 10),
    "PolynomialLR": lambda lr, optimizer: lr.PolynomialLR(optimizer, power=2.0),
    "SequentialLR": in_sequence,
    "StepLR": lambda lr, optimizer: lr.StepLR(optimizer, 3),
}


def with_two_rates():
    weight, bias = parameters()
    return optim().SGD([{"params": [weight], "lr": 0.8}, {"params": [bias]}], lr=0.2)


def rates_of(scheduler):
    return np.array([rate.asnumpy() for rate in scheduler.get_last_lr()])


@case(each=SCHEDULERS, may_raise=ModuleNotFoundError)
def rates_by_epoch(make):
    optimizer = with_two_rates()
    scheduler = make(optim(".lr_scheduler"), optimizer)
    rates = [rates_of(scheduler)]
    for _ in range(7):
        scheduler.step()
        rates.append(rates_of(scheduler))
    return {
        "rates": np.array(rates),
        "in the optimizer": [group["lr"].asnumpy().copy() for group in optimizer.param_groups],
        "back at epoch 1": outcome(lambda: [scheduler.step(1), rates_of(scheduler)]),
    }


@case(may_raise=ModuleNotFoundError)
def rates_on_a_plateau():
    reduce = optim(".lr_scheduler").ReduceLROnPlateau
    scheduler = reduce(with_two_rates(), factor=0.5, patience=1, threshold=0.1, cooldown=1, min_lr=[0, 0.08])
    seen = []
    for loss in (1, 0.95, 0.95, 0.95, 0.5, 0.6, 0.6, 0.6):
        scheduler.step(ms.Tensor(loss, ms.float32))
        seen.append([rates_of(scheduler), bool(scheduler.in_cooldown())])
    return {"rates and cooling": seen, "growing": outcome(lambda: bool(reduce(with_two_rates(), factor=2.0)))}
