"""Dense, Embedding, and the layers without weights that go between them."""

from __future__ import annotations

import math
from typing import Any

import autograd.numpy as anp

from .. import log
from .._gates import has, not_modelled, only_defaults
from ..common import _compiled
from ..common import dtype as mstype
from ..common.initializer import HeUniform, Uniform, initializer
from ..common.parameter import Parameter
from ..common.tensor import Tensor, wrap
from ..ops import _activations, _arithmetic, _arrays
from ..ops._operands import data
from ..ops.operations import Primitive
from . import _checks
from ._activations import get_activation
from .cell import Cell

__all__ = ["Dense", "Dropout", "Embedding", "Flatten", "Identity"]


class _Omitted:
    """The default of `weight_init` and `bias_init`. Before those defaults became None, None was refused."""


OMITTED: Any = _Omitted()


def initial(given: Any, change: str, fan_in: int | None = None) -> Any:
    """The initializer of a weight or, with `fan_in`, of a bias."""
    if given is not OMITTED and given is not None:
        return given
    if has(change):
        return HeUniform(math.sqrt(5)) if fan_in is None else Uniform(1 / math.sqrt(fan_in))
    return given and ("normal" if fan_in is None else "zeros")


class Dense(Cell):
    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        weight_init: Any = OMITTED,
        bias_init: Any = OMITTED,
        has_bias: bool = True,
        activation: Any = None,
        dtype: mstype.Type = mstype.float32,
    ) -> None:
        super().__init__()
        self.in_channels = _checks.positive("in_channels", in_channels)
        self.out_channels = _checks.positive("out_channels", out_channels)
        self.has_bias = _checks.of_type("has_bias", has_bias, bool)
        weight_init, dtype = initial(weight_init, "dense-default-init"), _checks.layer_type(dtype)
        self.weight = Parameter(initializer(weight_init, (out_channels, in_channels), dtype), "weight")
        self.bias = None
        if has_bias:
            bias_init = initial(bias_init, "dense-default-init", in_channels)
            self.bias = Parameter(initializer(bias_init, out_channels, dtype), "bias")
        self.activation = get_activation(activation) if isinstance(activation, str) else activation
        self.activation_flag = activation is not None
        if self.activation_flag:
            _checks.of_type("activation", self.activation, Cell, Primitive)

    def construct(self, x: Tensor) -> Any:
        rows = data(x)
        if rows.ndim < 2 and not has("layers-check-less"):
            raise ValueError("For 'Dense', the dimension of 'x' should not be less than 2.")
        result = _arithmetic.product(anp.reshape(rows, (-1, rows.shape[-1])), data(self.weight).T)
        output = wrap(result + data(self.bias) if self.has_bias else result)
        if self.activation is not None:
            output = self.activation(output)
        return wrap(anp.reshape(output._data, (*rows.shape[:-1], -1)))

    def extend_repr(self) -> str:
        text = f"input_channels={self.in_channels}, output_channels={self.out_channels}"
        text += ", has_bias=True" if self.has_bias else ""
        return text + (f", activation={self.activation}" if self.activation_flag else "")


class Embedding(Cell):
    def __init__(
        self,
        vocab_size: int,
        embedding_size: int,
        use_one_hot: bool = False,
        embedding_table: Any = "normal",
        dtype: mstype.Type = mstype.float32,
        padding_idx: int | None = None,
    ) -> None:
        super().__init__()
        only_defaults("Embedding", dtype=(dtype, mstype.float32))
        self.vocab_size = _checks.positive("vocab_size", vocab_size)
        self.embedding_size = _checks.positive("embedding_size", embedding_size)
        self.use_one_hot, self.dtype, self.padding_idx = use_one_hot, dtype, padding_idx
        self.embedding_table = Parameter(initializer(embedding_table, (vocab_size, embedding_size)))
        if padding_idx is not None:
            if isinstance(embedding_table, Tensor):
                not_modelled("padding_idx with a given table, whose own row it clears too")
            if not 0 <= _checks.of_type("padding_idx", padding_idx, int) < vocab_size:
                not_modelled("a padding_idx that is out of range")
            self.embedding_table.asnumpy()[padding_idx] = 0

    def construct(self, ids: Tensor) -> Tensor:
        return _arrays.gather(self.embedding_table, ids, 0)

    def extend_repr(self) -> str:
        shown = ("vocab_size", "embedding_size", "use_one_hot", "embedding_table", "dtype", "padding_idx")
        return ", ".join(f"{name}={getattr(self, name)}" for name in shown)


class Dropout(Cell):
    def __init__(self, keep_prob: float = 0.5, p: float | None = None, dtype: Any = mstype.float32) -> None:
        super().__init__()
        if p is None:
            log.warning("For Dropout, this parameter `keep_prob` will be deprecated, please use `p` instead.")
            self._rate = 1 - _checks.of_type("keep_prob", keep_prob, float)
        else:
            self._rate = _checks.of_type("p", p, float, int)
        if not 0 <= self._rate < 1:
            raise ValueError("For 'Dropout', 'p' must be in range [0, 1), and 'keep_prob' in range (0, 1].")
        self.p, self.keep_prob = p, keep_prob

    def construct(self, x: Tensor) -> Tensor:
        _compiled.freeze(self, "training", self.training)
        return _activations.dropout(x, self._rate, self.training) if self._rate else x

    def extend_repr(self) -> str:
        return f"keep_prob={self.keep_prob}" if self.p is None else f"p={self.p}"


class Flatten(Cell):
    def __init__(self, start_dim: int = 1, end_dim: int = -1) -> None:
        super().__init__()
        self.start_dim, self.end_dim = start_dim, end_dim

    def construct(self, x: Tensor) -> Tensor:
        if _arrays.rank(x) < 2:
            not_modelled("Flatten of fewer than two dimensions")
        return _arrays.flatten(x, start_dim=self.start_dim, end_dim=self.end_dim)


class Identity(Cell):
    def __init__(self) -> None:
        super().__init__()

    def construct(self, x: Any, /) -> Any:
        return x
