"""`map`, and what it shares with `batch`: running the user's function over some of the columns."""

import functools
import inspect
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..._gates import has, not_modelled, only_defaults
from ...common.tensor import Tensor
from .._checks import as_list
from .._rows import Passes, Row, Run, call_user, copy_of, pipeline_error, places_of, to_cell
from .._transform import apply_in_turn, for_one_reading
from ..core.config import get_num_parallel_workers
from ._dataset import Columns, Dataset
from ._workers import _PythonMultiprocessing


class FunctionDataset(Dataset):
    """A node whose function takes `input_columns` and gives `output_columns`, perhaps in worker processes."""

    input_columns: list[str]
    output_columns: list[str]
    python_multiprocessing = False
    process_pool: _PythonMultiprocessing | None = None

    def _runner(self, work: Callable[[Any], Row], run: Run) -> Callable[[Iterable[Any]], Iterator[Row]]:
        """MindSpore's threads keep the order of rows, so their work is done in line."""
        if run.is_query or not self.python_multiprocessing:
            return functools.partial(map, work)
        self.process_pool = _PythonMultiprocessing(
            work, self.num_parallel_workers or get_num_parallel_workers()
        )
        return self.process_pool.process

    def _close(self) -> None:
        if self.process_pool:
            self.process_pool.terminate()


def replace_columns(row: Iterable[Any], places: list[int], new: Iterable[Any]) -> list[Any]:
    """As many outputs as inputs take their places. Any other number goes in front."""
    row, new = list(row), list(new)
    if len(new) != len(places):
        return [*new, *(cell for place, cell in enumerate(row) if place not in places)]
    for place, cell in zip(places, new, strict=True):
        row[place] = cell
    return row


def refuse_unknown(owner: str, unknown: dict[str, Any]) -> None:
    for name in unknown:
        raise TypeError(f"{owner}.__init__() got an unexpected keyword argument {name!r}")


def result_cell(value: Any) -> Any:
    if isinstance(value, Tensor) and not has("map-returns-tensors"):
        raise pipeline_error("Invalid data, a function in a pipeline should return NumPy arrays.")
    return copy_of(to_cell(value))


class MapDataset(FunctionDataset):
    def __init__(
        self,
        input_dataset: Dataset,
        operations: Any = None,
        input_columns: Columns = None,
        output_columns: Columns = None,
        num_parallel_workers: int | None = None,
        python_multiprocessing: bool = False,
        cache: Any = None,
        callbacks: Any = None,
        max_rowsize: Any = None,
        offload: bool | None = None,
        **unknown: Any,
    ) -> None:
        refuse_unknown("MapDataset", unknown)
        only_defaults("map", callbacks=(callbacks, None), offload=(bool(offload), False))
        super().__init__(input_dataset, num_parallel_workers, cache)
        self.operations = as_list(operations)
        if any(inspect.isclass(operation) or not callable(operation) for operation in self.operations):
            raise ValueError(
                "Parameter operations's element of method map should be a function or an operation."
            )
        self.input_columns = as_list(input_columns)
        self.output_columns = as_list(output_columns) or self.input_columns
        self.python_multiprocessing = python_multiprocessing

    def _check(self) -> None:
        if not self.operations:
            raise pipeline_error("Map: No 'operations' are specified.")

    def _places(self, columns: list[str]) -> list[int]:
        return places_of(self.input_columns or columns[:1], columns)

    def _columns(self) -> list[str]:
        old = self.children[0]._columns()
        new = replace_columns(old, self._places(old), self.output_columns or old[:1])
        if len(set(new)) < len(new):
            not_modelled("a map whose output takes the name of another column")
        return new

    def _size(self) -> int:
        return self.children[0]._size()

    def _open(self, run: Run) -> Passes:
        places, expected = self._places(self.children[0]._columns()), len(self.output_columns) or 1
        workers = self.num_parallel_workers or get_num_parallel_workers()
        operations = for_one_reading(self.operations, workers, self.python_multiprocessing)

        def work(row: Row) -> Row:
            results = apply_in_turn(operations, tuple(copy_of(row[place]) for place in places), call_user)
            if len(results) != expected:
                raise pipeline_error(
                    "Invalid columns, the number of columns returned in 'map' operations should match "
                    f"the number of 'output_columns', but got {len(results)} for {expected}."
                )
            return tuple(replace_columns(row, places, map(result_cell, results)))

        passes, process = self.children[0]._open(run), self._runner(work, run)
        return lambda: process(passes())
