"""Operations that join datasets: side by side, and one after another."""

import builtins
import copy
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from ..._gates import has, not_modelled
from .._checks import check_type
from .._random import Mt19937
from .._rows import Passes, Row, Run, drain, pipeline_error, shape_of, type_of
from ..core.config import _engine_seed
from ._batching import BatchDataset
from ._dataset import Dataset
from ._sources import MappableDataset
from .samplers import DistributedSampler, RandomSampler


def _datasets_only(datasets: Sequence[Any]) -> Sequence[Dataset]:
    for dataset in datasets:
        if not isinstance(dataset, Dataset):
            raise TypeError(f"Invalid dataset, expected Dataset object, but got {type(dataset)}!")
    if len(datasets) < 2:
        not_modelled("joining a dataset with no other")
    return datasets


def zip(datasets: tuple[Dataset, ...]) -> Dataset:
    check_type(datasets, "datasets", tuple)
    if len(datasets) < 2:
        raise ValueError("Can't zip empty or just one dataset!")
    return ZipDataset(datasets)


class ZipDataset(Dataset):
    def __init__(self, datasets: Sequence[Dataset]) -> None:
        super().__init__(_datasets_only(datasets))

    def _columns(self) -> list[str]:
        names = [name for child in self.children for name in child._columns()]
        if len(set(names)) < len(names):
            raise pipeline_error("Invalid data, duplicate column name already exists when zipping datasets.")
        return names

    def _size(self) -> int:
        return min(child._size() for child in self.children)

    def _open(self, run: Run) -> Passes:
        sides = [child._open(run) for child in self.children]

        def next_pass() -> Iterator[Row]:
            streams = [passes() for passes in sides]
            for rows in builtins.zip(*streams, strict=False):
                yield tuple(itertools.chain.from_iterable(rows))
            for stream in streams:
                drain(stream)

        return next_pass


def _samples_itself(child: Dataset) -> bool:
    """Whether a child can be handed the sampler. The rows of the others are dealt out as they come."""
    return isinstance(child, MappableDataset) and child._is_random_access()


class ConcatDataset(Dataset):
    def __init__(self, datasets: Sequence[Dataset]) -> None:
        super().__init__(_datasets_only(datasets))
        self._sizes = [child.get_dataset_size() for child in self.children]
        if 0 in self._sizes:
            raise ValueError(
                f"There are no samples in the dataset number {self._sizes.index(0)}. "
                "Please make sure there are valid samples in the dataset."
            )
        self._num_shards, self._shard_id = 1, 0
        self._interleaves = False

    def use_sampler(self, sampler: DistributedSampler | RandomSampler) -> None:
        if isinstance(sampler, RandomSampler) and has("concat-random-sampler"):
            self._use_random_sampler(sampler)
        elif isinstance(sampler, DistributedSampler):
            self._use_distributed_sampler(sampler)
        else:
            raise TypeError(f"The parameter {sampler} of concat is not a sampler that it supports!")

    def _use_random_sampler(self, sampler: RandomSampler) -> None:
        if sampler.replacement or sampler.get_num_samples() is not None:
            raise ValueError("The RandomSampler of concat takes neither replacement nor num_samples!")
        for node in self._nodes():
            if isinstance(node, ConcatDataset):
                if node._num_shards > 1:
                    not_modelled("a RandomSampler on a concatenation that is sharded")
                node._interleaves = True

    def _use_distributed_sampler(self, sampler: DistributedSampler) -> None:
        if sampler.is_shuffled():
            raise ValueError("The parameter shuffle of DistributedSampler must be False!")
        if sampler.num_shards <= 0:
            raise ValueError("The parameter num_shards of DistributedSampler must be positive int!")
        if sampler.get_num_samples() is not None:
            raise ValueError("The parameter num_samples of DistributedSampler is not support to be set!")
        self._num_shards, self._shard_id = sampler.num_shards, sampler.shard_id
        self.dataset_size, self._interleaves = None, False
        for child, offset in builtins.zip(self.children, self._offsets(), strict=False):
            if isinstance(child, MappableDataset) and child.sampler.get_num_samples() is not None:
                raise ValueError(f"The parameter NumSamples of {child} is not support to be set!")
            if isinstance(child, BatchDataset):
                raise TypeError(
                    f"The parameter {child} of concat must not be BatchDataset or PaddedBatchDataset!"
                )
            if isinstance(child, MappableDataset) and _samples_itself(child):
                child.use_sampler(copy.deepcopy(sampler).set_offset(offset))

    def _offsets(self) -> list[int]:
        """The shard of each child's first row. MindSpore leaves generators out of the count."""
        counted = (
            0 if isinstance(child, MappableDataset) and not _samples_itself(child) else size
            for child, size in builtins.zip(self.children, self._sizes, strict=True)
        )
        return [total % self._num_shards for total in itertools.accumulate(counted, initial=0)]

    def _columns(self) -> list[str]:
        first, *others = (child._columns() for child in self.children)
        if any(names != first for names in others):
            raise pipeline_error(
                "Invalid columns, 'column name' or 'column order' of concat datasets should be the same."
            )
        return first

    def _size(self) -> int:
        total = sum(
            child._size() if isinstance(child, MappableDataset) and not _samples_itself(child) else size
            for child, size in builtins.zip(self.children, self._sizes, strict=True)
        )
        return len(range(self._shard_id, total, self._num_shards))

    def _open(self, run: Run) -> Passes:
        parts = [child._open(run) for child in self.children]
        kinds: list[object] = []  # the types and ranks of the first row

        def checked(passes: Passes) -> Iterator[Row]:
            rows = passes()
            for row in itertools.islice(rows, 1):
                kinds.append([(type_of(cell), len(shape_of(cell))) for cell in row])
                if kinds[1:] and kinds.pop() != kinds[0]:
                    raise pipeline_error(
                        "Invalid datatype or data rank, it is not the same with previous dataset."
                    )
                yield row
            yield from rows

        if self._interleaves:
            generator = Mt19937(_engine_seed())
            return lambda: self._interleaved([checked(passes) for passes in parts], generator)
        dealt = [0]  # it carries over into the next pass
        return lambda: self._in_sequence([checked(passes) for passes in parts], dealt)

    def _in_sequence(self, streams: list[Iterator[Row]], dealt: list[int]) -> Iterator[Row]:
        for at, (child, rows, offset) in enumerate(
            builtins.zip(self.children, streams, self._offsets(), strict=False)
        ):
            if _samples_itself(child):
                has_share = (self._shard_id - offset) % self._num_shards < self._sizes[at]
                yield from (row for row in rows if has_share)
                dealt[0] += self._sizes[at] if child is not self.children[-1] else 0
                continue
            for row in rows:
                dealt[0] += 1
                if (dealt[0] - 1) % self._num_shards == self._shard_id:
                    yield row

    def _interleaved(self, streams: list[Iterator[Row]], generator: Mt19937) -> Iterator[Row]:
        left = list(self._sizes)
        while any(left):
            [at] = generator.choices(left, 1)
            left[at] -= 1
            yield from itertools.islice(streams[at], 1)
        generator.fraction()  # the end of the pass takes a draw too
        for stream in streams:
            drain(stream)
