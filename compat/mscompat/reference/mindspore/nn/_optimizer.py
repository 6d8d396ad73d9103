"""What all optimizers share: groups, learning rates, weight decay, the loss scale and the step counter."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from .._gates import has, not_modelled
from ..common import dtype as mstype
from ..common.parameter import Parameter, ParameterTuple
from ..common.tensor import Array, Tensor, wrap
from ..ops import _arrays
from ..ops._operands import constant
from . import _checks
from ._containers import CellList
from .cell import Cell
from .learning_rate_schedule import LearningRateSchedule

_GROUP_KEYS = {"params", "lr", "weight_decay", "order_params", "grad_centralization"}


class _StoredRate(LearningRateSchedule):
    """A rate for each step, or one for them all."""

    def __init__(self, rates: Parameter) -> None:
        super().__init__()
        self.learning_rate = rates

    def construct(self, global_step: Tensor) -> Tensor:
        rates = self.learning_rate
        return _arrays.gather(rates, global_step, 0) if rates.ndim else rates.value()


def _rate(given: Any, name: str) -> Parameter | LearningRateSchedule:
    if isinstance(given, LearningRateSchedule):
        return given
    if isinstance(given, (int, float)):
        given = _checks.not_negative("learning_rate", float(given), float)
    elif isinstance(given, Iterable):
        given = given.asnumpy() if isinstance(given, Tensor) else list(given)
    else:
        raise TypeError(f"For 'Optimizer', the 'learning_rate' cannot be a {type(given)}.")
    rates = Parameter(np.array(given, np.float32), name)
    if rates.ndim > 1:
        raise ValueError("For 'Optimizer', a Tensor as 'learning_rate' must have 0 or 1 dimensions.")
    return _StoredRate(rates) if rates.ndim else rates


def _listed(parameters: Any) -> list[Any]:
    if parameters is not None and not isinstance(parameters, Iterable):
        raise TypeError(f"For 'Optimizer', the parameters must be Iterable, but got {type(parameters)}.")
    listed = [] if parameters is None else list(parameters)
    if not listed:
        raise ValueError("For 'Optimizer', the parameters must not be empty.")
    return listed


class Optimizer(Cell):
    def __init__(
        self, learning_rate: Any, parameters: Any, weight_decay: Any = 0.0, loss_scale: float = 1.0
    ) -> None:
        super().__init__(auto_prefix=False)
        given = _listed(parameters)
        if not any(all(isinstance(each, kind) for each in given) for kind in (Parameter, dict)):
            raise TypeError("For 'Optimizer', all the parameters must be 'Parameter', or all be 'dict'.")
        self.loss_scale = _checks.positive("loss_scale", float(loss_scale), float)
        self.global_step = Parameter(Tensor([0], mstype.int32), "global_step")
        self.is_group = isinstance(given[0], dict)
        groups = given if self.is_group else [{"params": given}]
        default = _rate(learning_rate, "learning_rate")
        members, rates, self._decays = zip(*self._members(groups, default, weight_decay), strict=True)

        self.is_group_lr = any("lr" in each for each in groups)
        self.dynamic_lr = any(isinstance(each, Cell) for each in (default, *rates))
        self.learning_rate: Any
        if not self.is_group_lr:
            self.learning_rate = default
        elif self.dynamic_lr:
            schedules = [each if isinstance(each, Cell) else _StoredRate(each) for each in rates]
            self.learning_rate = CellList(schedules, auto_prefix=False)
        else:
            self.learning_rate = ParameterTuple(rates)
            if "learning_rate" in self._params and not has("group-default-rate-saved"):
                del self._params["learning_rate"]
        self.parameters = ParameterTuple(members)
        self._memories: list[object] = []  # of the weights, as the first step found them
        # Without groups, the scales and shifts of normalisations are told by their names.
        self.decay_flags = tuple(
            decay > 0 if self.is_group else "beta" not in each.name and "gamma" not in each.name
            for each, decay in zip(members, self._decays, strict=True)
        )

    def _members(
        self, groups: list[dict[str, Any]], rate: Any, decay: Any
    ) -> list[tuple[Parameter, Any, float]]:
        """Each parameter, with its learning rate and its weight decay."""
        members, order = [], None
        for number, group in enumerate(groups):
            if group.keys() - _GROUP_KEYS:
                raise KeyError(f"For 'Optimizer', the keys of a group must be among {sorted(_GROUP_KEYS)}.")
            if "order_params" in group:
                order = [id(each) for each in group["order_params"]]
                continue
            own_rate = _rate(group["lr"], f"learning_rate_group_{number}") if "lr" in group else rate
            own_decay = group.get("weight_decay", decay)
            if group.get("grad_centralization") or isinstance(own_decay, Cell):
                not_modelled("grad_centralization, and a weight decay that is a Cell")
            own_decay = _checks.not_negative("weight_decay", own_decay, float, int) * self.loss_scale
            members += [(each, own_rate, own_decay) for each in _listed(group["params"])]
        by_identity = {id(each[0]): each for each in members}
        if len(by_identity) < len(members) or (order is not None and sorted(order) != sorted(by_identity)):
            not_modelled("an optimizer that is given a parameter twice, or an order of other parameters")
        return members if order is None else [by_identity[each] for each in order]

    def get_lr(self) -> Any:
        if not self.dynamic_lr:
            return self.learning_rate
        schedules = self.learning_rate if self.is_group_lr else [self.learning_rate]
        rates = tuple(_arrays.reshape(each(self.global_step), ()) for each in schedules)
        if not has("global-step-always-advances"):
            self.global_step.asnumpy()[...] += 1
        return rates if self.is_group_lr else rates[0]

    def decay_weight(self, gradients: Sequence[Tensor]) -> tuple[Tensor, ...]:
        return self._decayed(gradients, [d * f for d, f in zip(self._decays, self.decay_flags, strict=True)])

    def _decayed(self, gradients: Sequence[Tensor], decays: Sequence[float]) -> tuple[Tensor, ...]:
        return tuple(
            gradient + weight * float(decay) if decay else gradient
            for gradient, weight, decay in zip(gradients, self.parameters, decays, strict=True)
        )

    def scale_grad(self, gradients: Sequence[Tensor]) -> tuple[Tensor, ...]:
        return tuple(wrap(constant(each) * np.float32(1 / self.loss_scale)) for each in gradients)

    def construct(self, gradients: Sequence[Tensor]) -> Any:
        if [(each.shape, each.dtype) for each in gradients] != [
            (w.shape, mstype.float32) for w in self.parameters
        ]:
            not_modelled("gradients that are not Float32, or do not fit the optimizer's parameters")
        settings = (self._params.get(name) for name in ("momentum", "learning_rate"))
        held = [*self.parameters, *(each for each in settings if each is not None)]
        self._memories = self._memories or [each._value for each in held]
        is_replaced = any(each._value is not kept for each, kept in zip(held, self._memories, strict=True))
        if is_replaced and has("replaced-weights-stop-training"):
            not_modelled("a step after `set_data` has replaced a weight or a setting that was already used")
        gradients = self._prepared(gradients)
        rates = self.get_lr() if self.is_group_lr else [self.get_lr()] * len(gradients)
        if has("global-step-always-advances"):
            self.global_step.asnumpy()[...] += 1
        self._begin_step()
        with np.errstate(all="ignore"):
            for at, weight in enumerate(self.parameters):
                self._update(at, weight.asnumpy(), gradients[at].asnumpy(), np.float32(rates[at].asnumpy()))
        return (True,) * len(gradients)

    def _prepared(self, gradients: Sequence[Tensor]) -> Sequence[Tensor]:
        return self.scale_grad(self.decay_weight(gradients))

    def _begin_step(self) -> None:
        pass

    def _update(self, at: int, weight: Array, gradient: Array, rate: Array) -> None:
        """Change one weight and its state in place."""
        raise NotImplementedError
