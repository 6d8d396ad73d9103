"""Gradients, by tracing a function with autograd."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from autograd import builtins as boxed
from autograd.core import make_vjp
from autograd.tracer import isbox

from .. import context
from .._gates import no_attribute, not_modelled, only_defaults, other_names
from ..common import _compiled
from ..common.parameter import Parameter
from ..common.tensor import Array, Tensor, rebind, traced, wrap
from ._operands import arguments, converted, floats

Function = Callable[..., Any]
_has_failed = False  # whether a function has raised while it was being differentiated


def differentiate(
    function: Function,
    args: Sequence[Any],
    positions: Sequence[int],
    weights: Sequence[Parameter],
    *,
    has_aux: bool = False,
    sens: Any = None,
) -> tuple[Any, tuple[Tensor, ...], tuple[Tensor, ...]]:
    """The function's result, and its gradients for the arguments at `positions` and for the weights.

    The gradients are those of the sum of all outputs, each times its `sens`; with `has_aux`, of the first.
    """
    if _has_failed:
        not_modelled("a gradient after one that raised, as MindSpore is then left in another state")
    if not all(isinstance(each, Parameter) for each in weights):
        not_modelled("a gradient for a weight that is not a Parameter")
    for each in weights:
        _compiled.freeze(each, "requires_grad", each.requires_grad)
    trainable = list({id(each): each for each in weights if each.requires_grad}.values())
    sources = tuple(_differentiable(each) for each in (*(args[at] for at in positions), *trainable))
    result: Any = None

    def run(stand_ins: Any) -> Any:
        global _has_failed
        nonlocal result
        inputs = list(args)
        for at, stand_in in zip(positions, stand_ins, strict=False):
            inputs[at] = wrap(stand_in)
        for at, weight in enumerate(trainable, len(positions)):
            rebind(weight, stand_ins[at])
        start, outer = stand_ins._trace, len(arguments)
        arguments.extend(inputs)
        try:
            result = function(*inputs)
            if has_aux and not (isinstance(result, tuple) and len(result) > 1):
                not_modelled("has_aux with a function that does not return a tuple of several values")
            return boxed.tuple([_differentiable(each) for each in _leaves(result[0] if has_aux else result)])
        except Exception:
            _has_failed = True
            raise
        finally:
            del arguments[outer:]
            _end_trace(start)

    with np.errstate(all="ignore"):
        pull_back, outputs = make_vjp(run, sources)
        scales = [1] * len(outputs) if sens is None else _scales(sens, outputs)
        found = pull_back(tuple(np.ones(y.shape, y.dtype) * s for y, s in zip(outputs, scales, strict=True)))
    gradients = [wrap(converted(found[at], source.dtype)) for at, source in enumerate(sources)]
    of_weight = dict(zip(map(id, trainable), gradients[len(positions) :], strict=True))
    for_weights = [of_weight[id(w)] if w.requires_grad else wrap(np.zeros_like(w.asnumpy())) for w in weights]
    return result, tuple(gradients[: len(positions)]), tuple(for_weights)


def _differentiable(value: object) -> Array:
    if not isinstance(value, Tensor):
        not_modelled(f"a gradient of a {type(value).__name__}, or by one")
    return floats(value)


def _scales(sens: Any, outputs: Sequence[Array]) -> list[Array]:
    if isinstance(sens, (int, float)):
        return [sens] * len(outputs)
    scales = [floats(each) for each in _leaves(sens)]
    if [each.shape for each in scales] != [each.shape for each in outputs]:
        not_modelled("a sens whose shape is not that of the output")
    return scales


def _leaves(result: Any) -> Iterator[Any]:
    if isinstance(result, (tuple, list)):
        for each in result:
            yield from _leaves(each)
    else:
        yield result


def _end_trace(level: int) -> None:
    """Give every Tensor its plain value back, or autograd would take it for a part of the next trace."""
    tensors, traced[:] = traced[:], []
    for each in tensors:
        rebind(
            each, each._value._value if isbox(each._value) and each._value._trace >= level else each._value
        )


def _forward_pass(fn: Any) -> Function:
    """`fn` as it runs under a gradient: compiled in graph mode, and not a second time after `set_grad`."""
    constants: _compiled.Constants = {}

    def call(*args: Any) -> Any:
        if context.get_context("mode") == context.GRAPH_MODE and hasattr(fn, "__code__"):
            return _compiled.run(fn, args, {}, constants)
        recorded = getattr(fn, "__dict__", {}).pop("_recorded_inputs", None)
        if recorded is None or [each.shape for each in recorded] != [each.shape for each in args]:
            return fn(*args)
        if list(map(id, recorded)) != list(map(id, args)):
            not_modelled("the gradient of a Cell that ran after set_grad, for other inputs than it had then")
        return _without_side_effects(fn, args)

    return call


def _without_side_effects(cell: Any, args: Sequence[Any]) -> Any:
    """MindSpore reuses the pass that it recorded. Here that is run again, and its updates are taken back."""
    states = [(each, each._value.copy(), each._owed) for each in cell.untrainable_params()]
    result = cell(*args)
    for parameter, value, owed in states:
        if not parameter.name.endswith(("mean", "variance")) and (parameter._value != value).any():
            not_modelled("the gradient of a Cell that ran after set_grad and changes its own parameters")
        parameter._value[...], parameter._owed = value, owed
    return result


def value_and_grad(
    fn: Function,
    grad_position: Any = 0,
    weights: Any = None,
    has_aux: bool = False,
    return_ids: bool = False,
    sens_param: bool = False,
) -> Function:
    only_defaults("grad", return_ids=(return_ids, False), sens_param=(sens_param, False))
    if grad_position is None and weights is None:
        raise ValueError("`grad_position` and `weight` can not be None at the same time.")
    positions = [grad_position] if isinstance(grad_position, int) else grad_position or []
    listed = [weights] if isinstance(weights, Parameter) else weights or []
    if not isinstance(listed, (list, tuple)) or (weights is not None and not listed):
        not_modelled("weights that are not a Parameter or a sequence of some")
    function = _forward_pass(fn)

    def call(*args: Any, **kwargs: Any) -> Any:
        if kwargs:
            not_modelled("keyword arguments of a gradient function")
        result, by_position, by_weight = differentiate(function, args, positions, listed, has_aux=has_aux)
        parts: list[Any] = [by_position[0] if len(positions) == 1 else by_position] if positions else []
        if isinstance(weights, Parameter):
            parts.append(by_weight[0])
        elif listed:
            parts.append(by_weight)
        return result, parts[0] if len(parts) == 1 else tuple(parts)

    return call


def grad(
    fn: Function,
    grad_position: Any = 0,
    weights: Any = None,
    has_aux: bool = False,
    return_ids: bool = False,
    sens_param: bool = False,
) -> Function:
    both = value_and_grad(fn, grad_position, weights, has_aux, return_ids, sens_param)

    def call(*args: Any, **kwargs: Any) -> Any:
        result, gradients = both(*args, **kwargs)
        return (gradients, result[1:]) if has_aux else gradients

    return call


class GradOperation:
    def __init__(self, get_all: bool = False, get_by_list: bool = False, sens_param: bool = False) -> None:
        self.get_all, self.get_by_list, self.sens_param = get_all, get_by_list, sens_param

    def __call__(self, fn: Function, weights: Sequence[Parameter] | None = None) -> Function:
        if self.get_by_list and not isinstance(weights, (list, tuple)):
            not_modelled("GradOperation(get_by_list=True) without a sequence of weights")
        listed, function = weights or () if self.get_by_list else (), _forward_pass(fn)

        def call(*args: Any) -> Any:
            inputs, sens = (args[:-1], args[-1]) if self.sens_param else (args, None)
            positions = range(len(inputs) if self.get_all else 0 if self.get_by_list else 1)
            _, by_position, by_weight = differentiate(function, inputs, positions, listed, sens=sens)
            if self.get_by_list:
                return (by_position, by_weight) if self.get_all else by_weight
            return by_position if self.get_all else by_position[0]

        return call

    def __getattr__(self, name: str) -> Any:
        no_attribute("GradOperation", name)


__getattr__ = other_names(__name__)
