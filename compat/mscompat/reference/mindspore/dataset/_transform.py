"""The base of the built-in transforms, and what `map` and `Compose` do with a list of operations."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from .._gates import has, no_attribute, not_modelled
from ..common.tensor import as_handed_out
from ._checks import check_type
from ._random import Mt19937
from ._rows import call_user, to_cell
from .core.config import _engine_seed


def _given_directly(values: Iterable[Any], transform: object) -> list[np.ndarray[Any, Any]]:
    """The inputs of a transform that is called outside a pipeline."""
    arrays = []
    for value in values:
        is_plain = isinstance(value, (np.ndarray, np.generic, int, float, list))
        if not is_plain or (array := np.array(value)).dtype.kind not in "biufUS" or not array.size:
            not_modelled(f"{type(transform).__name__} on an empty array, or on what is no array of numbers")
        arrays.append(array)
    return arrays


class Transform:
    """Maps one array to another. A subclass defines `_apply`."""

    _is_legacy = False

    def __call__(self, *input_tensor_list: Any) -> Any:
        return as_handed_out(self._transformed(*_given_directly(input_tensor_list, self)))

    def _transformed(self, *values: Any) -> Any:
        if len(values) != 1 or isinstance(values[0], dict):
            not_modelled(f"{type(self).__name__} on anything but one array")
        return np.array(self._apply(to_cell(values[0])), order="C")

    def _apply(self, array: np.ndarray[Any, Any]) -> Any:
        raise NotImplementedError

    def _for_pipeline(self, workers: int) -> Callable[..., Any]:
        return self._transformed

    def __getattr__(self, name: str) -> Any:
        no_attribute(type(self).__name__, name)


class RandomTransform(Transform):
    """Applies its `_apply` with the probability `prob`."""

    def __init__(self, prob: float = 0.5) -> None:
        check_type(prob, "prob", float, int)
        if not 0 <= prob <= 1:
            raise ValueError("Input prob is not within the required interval of [0.0, 1.0].")
        self.prob = prob

    def __call__(self, *input_tensor_list: Any) -> Any:
        not_modelled(f"{type(self).__name__} outside a pipeline")

    def _for_pipeline(self, workers: int) -> Callable[..., Any]:
        if workers > 1 and 0 < self.prob < 1:
            not_modelled(f"{type(self).__name__} with several workers")
        generator, chance = Mt19937(_engine_seed()), float(np.float32(self.prob))

        def maybe(*values: Any) -> Any:
            changed = self._transformed(*values)
            return changed if generator.fraction() < chance else values

        return maybe


class Compose:
    def __init__(self, transforms: list[Any]) -> None:
        check_type(transforms, "transforms", list)
        if not transforms:
            raise ValueError("transforms list is empty.")
        for at, transform in enumerate(transforms):
            if isinstance(transform, type):
                not_modelled("a Compose that holds a class")
            if not callable(transform):
                raise TypeError(f"transforms[{at}] is neither a transforms op nor a callable pyfunc.")
        self.transforms = transforms

    def __call__(self, *input_tensor_list: Any) -> Any:
        """Outside a pipeline, the result of each step goes through the engine, and so becomes an array."""
        values = _given_directly(input_tensor_list, self)
        for step in _unpacked(self.transforms):
            if isinstance(step, Transform):
                _check_not_overridden(step)
            values = _given_directly(apply_in_turn([step], tuple(values), call_user), self)
        results = tuple(as_handed_out(to_cell(value)) for value in values)
        return results[0] if len(results) == 1 else results

    def __getattr__(self, name: str) -> Any:
        no_attribute("Compose", name)


def _unpacked(operations: Iterable[Any]) -> Iterator[Any]:
    for operation in operations:
        yield from _unpacked(operation.transforms) if isinstance(operation, Compose) else [operation]


def _check_not_overridden(step: Transform) -> None:
    if type(step).__call__ not in (Transform.__call__, RandomTransform.__call__):
        not_modelled("a subclass of a transform with its own __call__, which the engine may ignore")


def for_one_reading(operations: Iterable[Any], workers: int, in_processes: bool) -> list[Callable[..., Any]]:
    """The operations of a `map`, with each Compose unpacked and each random transform seeded."""
    steps = list(_unpacked(operations))
    if len({step._is_legacy for step in steps if isinstance(step, Transform)}) > 1:
        raise RuntimeError("Mixing old legacy c/py_transforms and new unified transforms is not allowed.")
    for step in steps:
        if isinstance(step, Transform):
            _check_not_overridden(step)
    draws = any(isinstance(step, RandomTransform) and 0 < step.prob < 1 for step in steps)
    has_function = not all(isinstance(step, Transform) for step in steps)
    if in_processes and draws and has_function and has("map-workers-repeat-draws"):
        not_modelled("a random transform beside a function, in worker processes")
    return [step._for_pipeline(workers) if isinstance(step, Transform) else step for step in steps]


def apply_in_turn(
    operations: Iterable[Any], values: tuple[Any, ...], call: Callable[..., Any]
) -> tuple[Any, ...]:
    """A tuple stands for several columns, and anything else for one."""
    for operation in operations:
        result = call(operation, *values)
        if isinstance(result, list) and not result:
            not_modelled("a function that returns an empty list")
        values = result if isinstance(result, tuple) else (result,)
    return values
