"""Activations as cells."""

from __future__ import annotations

from collections.abc import Callable
from typing import ClassVar

from .._gates import not_modelled
from ..common.tensor import Tensor
from ..ops import _activations as functions
from . import _checks
from .cell import Cell

__all__ = [
    "ELU",
    "GELU",
    "HSigmoid",
    "HSwish",
    "LeakyReLU",
    "LogSigmoid",
    "LogSoftmax",
    "ReLU",
    "ReLU6",
    "SiLU",
    "Sigmoid",
    "Softmax",
    "Softsign",
    "Tanh",
    "get_activation",
]


class _Plain(Cell):
    _function: ClassVar[Callable[[Tensor], Tensor]]

    def __init__(self) -> None:
        super().__init__()

    # The name of the input differs between layers and releases, so giving it by keyword is declined.
    def construct(self, x: Tensor, /) -> Tensor:
        return type(self)._function(x)


class ReLU(_Plain):
    _function = functions.relu


class ReLU6(_Plain):
    _function = functions.relu6


class Tanh(_Plain):
    _function = functions.tanh


class Sigmoid(_Plain):
    _function = functions.sigmoid


class LogSigmoid(_Plain):
    _function = functions.logsigmoid


class SiLU(_Plain):
    _function = functions.silu


class Softsign(_Plain):
    _function = functions.softsign


class HSigmoid(_Plain):
    _function = functions.hardsigmoid


class HSwish(_Plain):
    _function = functions.hardswish


class LeakyReLU(Cell):
    def __init__(self, alpha: float = 0.2) -> None:
        super().__init__()
        self.alpha = alpha

    def construct(self, x: Tensor) -> Tensor:
        return functions.leaky_relu(x, self.alpha)


class ELU(Cell):
    def __init__(self, alpha: float = 1.0) -> None:
        super().__init__()
        self._alpha = _checks.of_type("alpha", alpha, float)

    def construct(self, x: Tensor) -> Tensor:
        return functions.elu(x, self._alpha)


class GELU(Cell):
    def __init__(self, approximate: bool = True) -> None:
        super().__init__()
        self.approximate = _checks.of_type("approximate", approximate, bool)

    def construct(self, x: Tensor) -> Tensor:
        return functions.gelu(x, "tanh" if self.approximate else "none")


class Softmax(Cell):
    def __init__(self, axis: int = -1) -> None:
        super().__init__()
        self._axis = axis

    def construct(self, x: Tensor, /) -> Tensor:
        return functions.softmax(x, self._axis)


class LogSoftmax(Cell):
    def __init__(self, axis: int = -1) -> None:
        super().__init__()
        self._axis = axis

    def construct(self, x: Tensor) -> Tensor:
        return functions.log_softmax(x, self._axis)


_BY_NAME = {name.lower(): globals()[name] for name in __all__ if name != "get_activation"}


def get_activation(name: str | None, prim_name: str | None = None) -> Cell | None:
    if name is not None and name not in _BY_NAME:
        not_modelled(f"the activation {name!r}")
    return None if name is None else _BY_NAME[name]()
