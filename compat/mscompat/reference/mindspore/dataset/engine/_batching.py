"""`batch`, `padded_batch` and `bucket_batch_by_length`."""

import bisect
import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._gates import has, not_modelled
from .._checks import as_list
from .._rows import Cell, Passes, Row, Run, call_user, copy_of, pipeline_error, places_of, to_int
from ._dataset import Columns, Dataset
from ._mapping import FunctionDataset, refuse_unknown, replace_columns, result_cell
from ._stacking import PadInfo, pad_rows, stack, stack_rows


@dataclass(frozen=True)
class BatchInfo:
    _batch: int
    _epoch: int
    _pass: int  # more than the epoch, under a `repeat`

    def get_batch_num(self) -> int:
        return self._batch

    def get_epoch_num(self) -> int:
        return self._epoch if self._epoch == self._pass or has("batch-epoch-ignores-repeat") else self._pass


def mapped_batch(
    rows: list[Row], places: list[int], function: Callable[..., Any], width: int, *extra: Any
) -> Row:
    """Give `function` a list of cells for each of `places`. It returns `width` columns."""
    columns = list(zip(*rows, strict=True))
    results = call_user(function, *([copy_of(cell) for cell in columns[place]] for place in places), *extra)
    if not isinstance(results, tuple):
        is_one_column = isinstance(results, dict) or has("per-batch-map-single-column")
        results = (results,) if is_one_column else call_user(tuple, results)
    if len(results) != width:
        raise pipeline_error(
            "Invalid per_batch_map, the number of columns returned in 'per_batch_map' function "
            f"should be {width} , but got: {len(results)}"
        )
    if all(isinstance(result, (np.ndarray, dict)) for result in results):
        batched = [result_cell(result) for result in results]
    else:
        batched = [_stack_returned(result, len(rows)) for result in results]
    untouched = (None if place in places else stack(cells, list) for place, cells in enumerate(columns))
    return tuple(replace_columns(untouched, places, batched))


def _stack_returned(column: Any, count: int) -> Cell:
    cells = [] if isinstance(column, dict) else call_user(list, column)
    if len(cells) != count:
        raise pipeline_error(
            f"Invalid data, a column expects {count} rows from 'per_batch_map', got: {len(cells)}"
        )
    return stack([result_cell(cell) for cell in cells], list)


class BatchDataset(FunctionDataset):
    def __init__(
        self,
        input_dataset: Dataset,
        batch_size: Any,
        drop_remainder: bool = False,
        num_parallel_workers: int | None = None,
        per_batch_map: Callable[..., Any] | None = None,
        input_columns: Columns = None,
        output_columns: Columns = None,
        python_multiprocessing: bool = False,
        max_rowsize: Any = None,
        **unknown: Any,
    ) -> None:
        refuse_unknown("BatchDataset", unknown)
        super().__init__(input_dataset, num_parallel_workers)
        self.batch_size_func = batch_size if callable(batch_size) else None
        self.batch_size = 1 if callable(batch_size) else int(batch_size)
        self.drop_remainder, self.per_batch_map = drop_remainder, per_batch_map
        self.input_columns, self.output_columns = as_list(input_columns), as_list(output_columns)
        self.python_multiprocessing = bool(python_multiprocessing and per_batch_map)

    def _check(self) -> None:
        if self.per_batch_map is not None and not callable(self.per_batch_map):
            not_modelled("a per_batch_map that cannot be called")

    def _batch_size(self) -> int:
        return -1 if self.batch_size_func else self.batch_size

    def _columns(self) -> list[str]:
        old = self.children[0]._columns()
        if self.per_batch_map is None:
            return old
        inputs = self.input_columns or old
        new = replace_columns(old, places_of(inputs, old), self.output_columns or inputs)
        if len(set(new)) < len(new):
            raise pipeline_error(
                "Invalid output_columns, it names a column that 'per_batch_map' does not take."
            )
        if len(new) != len(old) and len(old) - len(inputs) > 1:
            not_modelled("the order of the other columns, where per_batch_map changes the number of its own")
        return new

    def _size(self) -> int:
        if self.batch_size_func:
            return super()._size()
        if self.batch_size == -1:
            not_modelled("the size of batch(-1)")
        return (math.floor if self.drop_remainder else math.ceil)(self.children[0]._size() / self.batch_size)

    def _size_for(self, info: BatchInfo) -> int:
        if self.batch_size == -1:
            raise pipeline_error("Batch size cannot be -1 without using batch sampler.")
        if not self.batch_size_func:
            return self.batch_size
        if (size := to_int(call_user(self.batch_size_func, info), "batch_size function")) <= 0:
            raise pipeline_error(
                f"Invalid batch_size function, it should return an integer greater than 0: {size}"
            )
        return size

    def _combine(self, rows: list[Row], info: BatchInfo, names: list[str]) -> Row:
        if self.per_batch_map is None:
            return stack_rows(rows)
        places = places_of(self.input_columns or names, names)
        return mapped_batch(rows, places, self.per_batch_map, len(self.output_columns or places), info)

    def _open(self, run: Run) -> Passes:
        passes, names = self.children[0]._open(run), self.children[0]._columns()
        pass_numbers = itertools.count()

        def groups() -> Iterator[tuple[list[Row], BatchInfo]]:
            rows, pass_number = passes(), next(pass_numbers)
            for number in itertools.count():
                info = BatchInfo(number, run.epoch, pass_number)
                size = self._size_for(info)
                group = list(itertools.islice(rows, size))
                if not group or (self.drop_remainder and len(group) < size):
                    return
                yield group, info

        process = self._runner(lambda task: self._combine(task[0], task[1], names), run)
        return lambda: process(groups())


class PaddedBatchDataset(BatchDataset):
    def __init__(
        self,
        input_dataset: Dataset,
        batch_size: Any,
        drop_remainder: bool = False,
        num_parallel_workers: int | None = None,
        pad_info: PadInfo | None = None,
    ) -> None:
        super().__init__(input_dataset, batch_size, drop_remainder, num_parallel_workers)
        self.pad_info = pad_info

    def _combine(self, rows: list[Row], info: BatchInfo, names: list[str]) -> Row:
        return stack_rows(rows if self.pad_info is None else pad_rows(rows, names, self.pad_info))


class BucketBatchByLengthDataset(Dataset):
    def __init__(
        self,
        input_dataset: Dataset,
        column_names: list[str],
        bucket_boundaries: list[int],
        bucket_batch_sizes: list[int],
        element_length_function: Callable[..., int] | None,
        pad_info: PadInfo | None,
        pad_to_bucket_boundary: bool,
        drop_remainder: bool,
    ) -> None:
        super().__init__(input_dataset)
        self.column_names, self.element_length_function = column_names, element_length_function
        self.bucket_boundaries, self.bucket_batch_sizes = bucket_boundaries, bucket_batch_sizes
        self.pad_info, self.pad_to_bucket_boundary = pad_info or {}, pad_to_bucket_boundary
        self.drop_remainder = drop_remainder

    def _bucket_of(self, row: Row, places: list[int]) -> int:
        if self.element_length_function:
            returned = call_user(self.element_length_function, *(copy_of(row[place]) for place in places))
            if (length := to_int(returned, "element_length_function")) < 0:
                raise pipeline_error(f"Invalid element_length_function, it returned the length {length}.")
        elif np.ndim(row[0]):
            length = len(row[0])  # of the first column, whichever was named
        else:
            not_modelled("bucketing by the length of a scalar, on which some releases crash")
        return bisect.bisect_right(self.bucket_boundaries, length)

    def _padding_for(self, bucket: int) -> PadInfo:
        padding = dict(self.pad_info)
        for name, (shape, value) in ((name, each) for name, each in self.pad_info.items() if each):
            if self.pad_to_bucket_boundary and None in (shape or ()):
                if bucket == len(self.bucket_boundaries):
                    raise pipeline_error("Invalid data, the last bucket has no boundary to pad to.")
                padding[name] = [size or self.bucket_boundaries[bucket] - 1 for size in shape], value
        return padding

    def _open(self, run: Run) -> Passes:
        passes, names = self.children[0]._open(run), self._columns()
        buckets: list[list[Row]] = [[] for _ in self.bucket_batch_sizes]

        def empty(bucket: int) -> Row:
            rows, buckets[bucket] = buckets[bucket], []
            return stack_rows(pad_rows(rows, names, self._padding_for(bucket)))

        def next_pass() -> Iterator[Row]:
            places = places_of(self.column_names, names)
            if any(buckets) and has("bucket-remainder-dropped"):
                buckets[:] = [[] for _ in buckets]
            for row in passes():
                bucket = self._bucket_of(row, places)
                buckets[bucket].append(row)
                if len(buckets[bucket]) == self.bucket_batch_sizes[bucket]:
                    yield empty(bucket)
            if not self.drop_remainder:
                yield from (empty(bucket) for bucket in range(len(buckets)) if buckets[bucket])

        return next_pass
