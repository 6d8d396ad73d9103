"""The iterators, which turn the engine's rows into arrays or tensors."""

from __future__ import annotations

import copy
import itertools
import weakref
from collections import abc
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ..._gates import has, no_attribute, not_modelled, other_names
from ...common.tensor import Tensor, as_handed_out
from .._rows import Row, Run, drain, pipeline_error
from ..core.config import get_fast_recovery

if TYPE_CHECKING:
    from ._dataset import Dataset


class Iterator:
    """Each epoch ends with StopIteration, and the next `next` starts another."""

    def __init__(self, dataset: Dataset, num_epochs: int, output_numpy: bool, do_copy: bool) -> None:
        self._original, self.dataset = dataset, dataset._tree()
        if num_epochs is None:
            raise TypeError("num_epochs must be an int.")
        if num_epochs == 0:
            raise pipeline_error(
                "RootNode: num_epochs should be either -1 or positive integer, num_epochs: 0"
            )
        self._num_epochs, self._output_numpy, self._copies = num_epochs, output_numpy, do_copy
        self._names = self.dataset._columns()
        self._run = Run()
        self._stop = weakref.finalize(self, self.dataset._close_all)
        self._passes = self.dataset._open(self._run)
        self._rows: abc.Iterator[Row] | None = None
        self._delivered = 0
        if dataset._init_step():
            self._resume(dataset._init_step(), dataset.get_dataset_size())

    def _resume(self, step: int, steps_per_epoch: int) -> None:
        if not get_fast_recovery():
            not_modelled("resuming a dataset without fast recovery")
        epochs, steps = divmod(step, steps_per_epoch)
        if 0 < self._num_epochs <= epochs:
            not_modelled("a dataset whose initial step lies beyond its last epoch")
        for _ in range(epochs):
            drain(self._passes())
            self._run.epoch += 1
        self._rows = itertools.islice(self._passes(), steps, None)

    def __iter__(self) -> Self:
        return self

    def _next_values(self) -> list[Any]:
        if not self._stop.alive:
            not_modelled("reading from an iterator that was stopped")
        if self._rows is None:
            if self._run.epoch == self._num_epochs:
                raise pipeline_error(
                    "EOF buffer encountered. User tries to fetch data beyond the specified number of epochs."
                )
            self._rows = self._passes()
        try:
            row = next(self._rows, None)
        except RuntimeError:
            self._rows = iter(lambda: not_modelled("reading on from a pipeline that has failed"), None)
            raise
        if row is None:
            self._rows = None
            self._run.epoch += 1
            if self._original.dataset_size is None:
                self._original.dataset_size = self._delivered
            raise StopIteration
        self._delivered += 1
        return [self._from_python(cell) if isinstance(cell, dict) else self._from_array(cell) for cell in row]

    def _from_array(self, array: np.ndarray[Any, Any]) -> Any:
        if self._output_numpy or (array.dtype.kind in "US" and has("string-columns-as-arrays")):
            return as_handed_out(array)
        return Tensor(array) if self._copies else Tensor.from_numpy(array)

    def _from_python(self, value: Any) -> Any:
        """The inside of a dict column is converted too."""
        if isinstance(value, dict):
            return {key: self._from_python(each) for key, each in value.items()}
        if isinstance(value, (list, tuple)):
            return (list if isinstance(value, list) else tuple)(map(self._from_python, value))
        value = copy.deepcopy(value) if self._copies else value
        if not isinstance(value, (int, float, str, np.ndarray, np.generic)):
            return value
        if np.asarray(value).dtype == object:
            raise TypeError("A NumPy array of unsupported type detected: object.")
        array = np.asarray(value)
        return array if self._output_numpy else self._from_array(array)  # it never entered the engine

    def get_col_names(self) -> list[str]:
        return list(self._names)

    def stop(self) -> None:
        self._stop()

    def release(self) -> None:
        self._stop()

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __getattr__(self, name: str) -> Any:
        no_attribute(type(self).__name__, name)


class TupleIterator(Iterator):
    def __next__(self) -> list[Any]:
        return self._next_values()


class DictIterator(Iterator):
    def __next__(self) -> dict[str, Any]:
        return dict(zip(self._names, self._next_values(), strict=True))


__getattr__ = other_names(__name__)
