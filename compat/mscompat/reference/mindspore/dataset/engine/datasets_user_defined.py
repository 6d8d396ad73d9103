"""GeneratorDataset, and the sources that are built on it."""

import functools
import inspect
import itertools
from collections.abc import Callable, Iterator
from types import GeneratorType
from typing import Any, Self

import numpy as np

from ..._gates import has, is_settled, not_modelled, other_names
from ...common import dtype as mstype
from ...common.tensor import Tensor
from .._checks import as_list, check_type, lacking
from .._rows import Cell, Passes, Row, Run, call_user, pipeline_error, to_cell, type_of, user_items
from .._unsettled import WatchedCopies, ask_unless_repeatable
from . import _validation as checked
from ._batching import mapped_batch
from ._dataset import Columns, Dataset
from ._sampler import BuiltinSampler, IterSampler, Sampler, eager_length
from ._schema import Schema, numpy_type
from ._sources import MappableDataset
from ._stacking import stack_rows
from ._workers import SamplerFn
from .samplers import PKSampler
from .validators import _RENAMED

_REPLAYED, _SHARED = "generator-object-replayed", "numpy-rows-share-source"
_ITER_ONCE = "source-iter-called-once"


def _values_in(item: Any) -> list[Any]:
    """A lone value is a row of one column."""
    is_lone = isinstance(item, (int, float, str, bytes, dict, np.ndarray, Tensor)) or (
        isinstance(item, (np.number, np.bool_)) and has("numpy-scalar-rows")
    )
    values = [item] if is_lone else user_items(item)
    return [value.asnumpy() if isinstance(value, Tensor) else value for value in values]


class _Replay:
    """A generator object, which some releases can read again by keeping all that it has yielded."""

    def __init__(self, generator: Iterator[Any]) -> None:
        self._generator, self._is_started = generator, False

    def __iter__(self) -> Iterator[Any]:
        matters, self._is_started = self._is_started or is_settled(_REPLAYED), True
        if not (matters and has(_REPLAYED)):
            return self._generator
        self._generator, rows = itertools.tee(self._generator)
        return rows


class GeneratorDataset(MappableDataset):
    @checked.check_generator_dataset
    @lacking("batch_sampler", "collate_fn", when=not has("batch-sampler"))
    def __init__(
        self,
        source: Any,
        column_names: Columns = None,
        column_types: list[Any] | None = None,
        schema: Schema | str | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = 1,
        shuffle: bool | None = None,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        python_multiprocessing: bool = True,
        max_rowsize: int | None = None,
        batch_sampler: Any = None,
        collate_fn: Callable[..., Any] | None = None,
    ) -> None:
        if num_parallel_workers is None:
            not_modelled("GeneratorDataset(num_parallel_workers=None)")
        super().__init__(num_parallel_workers, sampler, num_samples, shuffle, num_shards, shard_id)
        self.source: Any = list(source) if isinstance(source, zip) else source
        self._replay = _Replay(source) if isinstance(source, GeneratorType) else None
        self.column_names: list[str] = as_list(column_names)
        if not all(isinstance(each, mstype.Type) for each in column_types or ()):
            not_modelled("column_types that are not MindSpore's types")
        self._types = [numpy_type(each) for each in column_types or ()]
        if schema is not None:
            if not isinstance(schema, (Schema, str)):
                raise ValueError("schema should be a path to schema file or a schema object.")
            columns = (Schema(schema) if isinstance(schema, str) else schema)._columns
            self.column_names, self._types = [each.name for each in columns], [each.dtype for each in columns]
        self.python_multiprocessing, self.collate_fn = python_multiprocessing, collate_fn
        self._batches = batch_sampler is not None
        if self._batches:
            self.sampler = (
                batch_sampler if isinstance(batch_sampler, BuiltinSampler) else IterSampler(batch_sampler)
            )
        self._watched_copies = None if is_settled(_SHARED) else WatchedCopies(_SHARED)
        self._shares = not self._watched_copies and has(_SHARED)
        self.sample_fn: SamplerFn | None = None
        self.source_len = self._source_length(sampler)

    def _source_length(self, given_sampler: Any) -> int:
        """-1 if it is not known. Older releases take the length of a user's sampler for it."""
        if not hasattr(self.source, "__len__"):
            return -1
        length = len(self.source)
        if not isinstance(self.sampler, Sampler) or has("sampler-counted-on-each-build"):
            return length
        if given_sampler is not None and not has("sampler-length-from-copy"):
            return eager_length(given_sampler)
        if self.sampler.child_sampler is not None:
            raise RuntimeError(
                "GeneratorDataset does not support user defined sampler with child sampler yet."
            )
        return eager_length(self.sampler) if self.sampler.num_samples is None else self.sampler.num_samples

    def add_sampler(self, new_sampler: BuiltinSampler) -> None:
        if isinstance(new_sampler, PKSampler) and has("generator-refuses-pk-sampler"):
            raise RuntimeError("GeneratorDataset doesn't support PKSampler")
        super().add_sampler(new_sampler)

    def _is_random_access(self) -> bool:
        return hasattr(self.source, "__getitem__")

    def _columns(self) -> list[str]:
        return self.column_names

    def _batch_size(self) -> int:
        return -1 if self._batches else 1

    def _check(self) -> None:
        if self._is_random_access() and self.source_len == -1:
            raise RuntimeError("Attempt to construct a random access dataset, '__len__' method is required!")
        if self.source_len == 0:
            raise pipeline_error("GeneratorNode: data row of input source must not be 0, got: 0")

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Older releases call a source's `__iter__` on each copy, which matters unless it is lazy."""
        method = getattr(self.source, "__iter__", None)
        if (
            inspect.ismethod(method)
            and not inspect.isgeneratorfunction(method)
            and not self._is_random_access()
        ):
            if not is_settled(_ITER_ONCE):
                ask_unless_repeatable(method, self.source, _ITER_ONCE)
            elif not has(_ITER_ONCE):
                method()
        return super().__deepcopy__(memo)

    def _stream_length(self) -> int:
        return min(self.source_len, self.num_samples or self.source_len)

    def _size(self) -> int:
        if self._is_random_access():
            return self.sampler._size(self.source_len)
        return Dataset._size(self) if self.source_len == -1 else self._stream_length()

    def _part(self, start: int, count: int, randomize: bool) -> Dataset:
        base = MappableDataset if self._is_random_access() and not self._batches else Dataset
        return base._part(self, start, count, randomize)

    def _to_row(self, values: list[Any]) -> Row:
        if len(values) != len(self.column_names):
            raise pipeline_error(
                "Invalid python function, the 'source' of 'GeneratorDataset' should return same number of "
                "NumPy arrays as specified in column_names, the size of column_names is:"
                f"{len(self.column_names)} and number of returned NumPy array is:{len(values)}"
            )
        if 0 < len(self._types) < len(values):
            raise pipeline_error("Invalid python function, 'GeneratorDataset' has too few column_types.")
        row = tuple(map(to_cell, values))
        for cell, declared in zip(row, self._types, strict=False):
            if type_of(cell) != declared:
                raise pipeline_error(
                    "Invalid python function, type of returned data in 'GeneratorDataset' should be same "
                    f"with specified column_types, but it is {type_of(cell)}, not {declared}."
                )
        return tuple(
            self._owned(cell) if cell is value else cell for cell, value in zip(row, values, strict=True)
        )

    def _owned(self, cell: Cell) -> Cell:
        """What the pipeline holds of the source's own array."""
        if isinstance(cell, dict):
            return cell
        if self._watched_copies:
            return self._watched_copies.copy(cell)
        return cell if self._shares else cell.copy()

    def _fetch(self, index: int) -> list[Any]:
        return _values_in(call_user(self.source.__getitem__, np.int64(index)))

    def _counted(self, values: Iterator[list[Any]], expected: int) -> Iterator[Row]:
        count = 0
        for each in values:
            count += 1
            yield self._to_row(each)
        if self._watched_copies:
            self._watched_copies.check()
        if expected not in (-1, count):
            raise pipeline_error(
                f"The actual amount of data read from generator {count} is different from generator.len "
                f"{expected}, you should adjust generator.len to make them match."
            )

    def _stream(self) -> Iterator[Row]:
        source = self._replay or (self.source if hasattr(self.source, "__iter__") else call_user(self.source))
        items = itertools.islice(user_items(source), self.num_samples or None)
        yield from self._counted(map(_values_in, items), self._stream_length())

    def _open(self, run: Run) -> Passes:
        if not self._is_random_access():
            return self._stream
        sampling = self.sampler._start(self.source_len)
        fetch_all: Callable[[Any], Iterator[list[Any]]] = functools.partial(map, self._fetch)
        if (workers := self.num_parallel_workers or 1) > 1 and not run.is_query:
            self.sample_fn = SamplerFn(self._fetch, workers, self.python_multiprocessing)
            fetch_all = self.sample_fn.process

        def next_pass() -> Iterator[Row]:
            rows = self._counted(fetch_all(next(sampling.orders)), -1 if self._batches else sampling.count)
            yield from self._in_batches(rows, sampling.count) if self._batches else rows

        return next_pass

    def _in_batches(self, rows: Iterator[Row], expected: int) -> Iterator[Row]:
        if not isinstance(self.sampler, Sampler):
            raise pipeline_error("Batch sampler of GeneratorDataset should be a Python sampler.")
        if len(self.sampler._batch_sizes) != expected:
            not_modelled("a batch_sampler whose length is not its number of batches")
        places = list(range(len(self.column_names)))
        for size in self.sampler._batch_sizes:
            if size == 0:
                raise pipeline_error("Batch sampler should return a list, but got an integer.")
            group = list(itertools.islice(rows, size))
            yield (
                mapped_batch(group, places, self.collate_fn, len(places))
                if self.collate_fn
                else stack_rows(group)
            )

    def _close(self) -> None:
        if self.sample_fn:
            self.sample_fn._stop_subprocess()

    def __getitem__(self, index: int) -> Any:
        if not has("generator-random-access"):
            raise TypeError(f"{type(self).__name__!r} object is not subscriptable")
        check_type(index, "index", int, np.number)
        if not self._is_random_access():
            raise RuntimeError("Dataset don't support randomized access.")
        if self._batches:
            raise RuntimeError("GeneratorDataset with batch_sampler does not support random access.")
        if "order" not in self._answers:
            self._answers["order"] = next(self.sampler._start(self.source_len).orders)
        if not 0 <= index < len(self._answers["order"]):
            raise pipeline_error(f"Index [{index}] exceeded the number of data samples.")
        return self.source[self._answers["order"][index]]


class _Slices:
    def __init__(self, columns: tuple[Any, ...]) -> None:
        if len({len(column) for column in columns}) > 1:
            raise ValueError("Data length in each column is not equal.")
        self._columns = columns

    def __len__(self) -> int:
        return len(self._columns[0])

    def __getitem__(self, index: int) -> tuple[Any, ...]:
        if not -len(self) <= index < len(self):
            raise IndexError("list index out of range")
        return tuple(column[index] for column in self._columns)


class NumpySlicesDataset(GeneratorDataset):
    @checked.check_numpy_slices_dataset
    def __init__(
        self,
        data: Any,
        column_names: Columns = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = 1,
        shuffle: bool | None = None,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
    ) -> None:
        if isinstance(data, dict):
            names, columns = list(data), tuple(map(list, data.values()))
        else:
            columns = data if isinstance(data, tuple) else (data,)
            names = [f"column_{at}" for at in range(len(columns))]
        sampling = (num_samples, num_parallel_workers, shuffle, sampler, num_shards, shard_id)
        super().__init__(_Slices(columns), column_names or names, None, None, *sampling)


class PaddedDataset(GeneratorDataset):
    @checked.check_padded_dataset
    def __init__(self, padded_samples: list[dict[str, Any]]) -> None:
        names = list(padded_samples[0])
        if not all(isinstance(sample, dict) and sample.keys() >= set(names) for sample in padded_samples):
            not_modelled("padded samples that lack a column of the first")
        super().__init__(
            [[sample[name] for name in names] for sample in padded_samples], names, shuffle=False
        )
        self.padded_samples = padded_samples


__getattr__ = other_names(__name__, _RENAMED)
