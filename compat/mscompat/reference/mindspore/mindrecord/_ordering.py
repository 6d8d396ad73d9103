"""The order of MindDataset's rows. It gives each sampler its own meaning, and shuffles with another engine.

The steps of a chain of samplers narrow one list of row numbers, first step first. Before each later epoch
only some steps run again, on the list as it then is.
"""

import itertools
import os
import random
from collections.abc import Iterator, MutableSequence
from typing import Any

from mscompat.changes.known.mindrecord_round_robin_shards import BY_BLOCK_VARIABLE
from mscompat.changes.support.mindrecord_files import rows_by_class

from .._gates import has, not_modelled
from ..dataset._random import Mt19937
from ..dataset._rows import pipeline_error
from ..dataset.core.config import _UNSEEDED, _engine_seed, get_seed
from ..dataset.engine.samplers import (
    BuiltinSampler,
    DistributedSampler,
    PKSampler,
    RandomSampler,
    SequentialSampler,
    Shuffle,
    SubsetRandomSampler,
    SubsetSampler,
)
from ._reading import Records

_MODULUS = 2**31 - 1
_BY_FILE = (Shuffle.FILES, Shuffle.INFILE)


class _MinstdRand0(Mt19937):
    """`std::default_random_engine`, under the same algorithms."""

    _SPAN = _MODULUS - 2

    def __init__(self, seed: int) -> None:
        self._state = seed % 2**32 % _MODULUS or 1

    def __call__(self) -> int:
        self._state = self._state * 16807 % _MODULUS
        return self._state - 1

    def below(self, count: int) -> int:
        scale = self._SPAN // count
        while (word := self()) >= count * scale:
            pass
        return word // scale

    def shuffle(self, items: MutableSequence[Any]) -> None:
        if len(items) ** 2 <= self._SPAN:
            super().shuffle(items)
            return
        for here in range(1, len(items)):
            there = self.below(here + 1)
            items[here], items[there] = items[there], items[here]


def _shuffled(items: Any, seed: int) -> list[Any]:
    result = list(items)
    _MinstdRand0(seed).shuffle(result)
    return result


def _level(sampler: RandomSampler | DistributedSampler) -> Shuffle:
    if sampler.shuffle is Shuffle.PARTIAL:
        not_modelled("MindDataset with Shuffle.PARTIAL")
    if sampler.shuffle in _BY_FILE and sampler.num_samples:
        raise pipeline_error("MindDataset: Shuffle.FILES or Shuffle.INFILE cannot go with num_samples.")
    if sampler.shuffle in (False, Shuffle.FALSE):
        return Shuffle.FALSE
    return Shuffle(sampler.shuffle) if sampler.shuffle in _BY_FILE else Shuffle.GLOBAL


class Ordering:
    """Row numbers from `records.count` up stand for padding."""

    def __init__(self, sampler: BuiltinSampler, records: Records, num_padded: int) -> None:
        self._records, self._num_padded = records, num_padded
        self._total = records.count + num_padded
        self._chain = [sampler]
        while child := self._chain[0].child_sampler:
            self._chain.insert(0, child)
        for step in self._chain:
            if isinstance(step, DistributedSampler) and not 0 <= step.shard_id < step.num_shards:
                not_modelled("MindDataset with a shard_id out of range")
            if isinstance(step, PKSampler) and (len(self._chain) > 1 or num_padded or step.num_val < 1):
                not_modelled("MindDataset with this use of PKSampler")
        if num_padded and len(self._chain) > 1:
            not_modelled("MindDataset with padding and a chain of samplers")

    def size(self) -> int:
        """What `get_dataset_size` says, which is not always the number of rows."""
        size, is_sharded = self._total, False
        for step in self._chain:
            limit = step.num_samples or None
            if isinstance(step, DistributedSampler):
                self._check_padding(step)
                if not is_sharded:
                    size = -(-size // step.num_shards)
                    size = size if self._num_padded else min(size, limit or size)
                is_sharded = True
            elif self._num_padded and (limit or not isinstance(step, RandomSampler)):
                not_modelled("the size of a MindDataset that is padded but not sharded")
            elif isinstance(step, RandomSampler):
                size = limit or size if step.replacement else min(size, limit or size)
            elif isinstance(step, SequentialSampler):
                if step.start_index and has("mindrecord-sequential-stops"):
                    size -= step.start_index
                size = min(size, limit or size)
            elif isinstance(step, SubsetSampler):
                size = len(step.indices)
            elif isinstance(step, PKSampler):
                size = step.num_val * len(rows_by_class(self._records.paths, step.class_column))
                size = min(size, limit or size)
            else:
                not_modelled(f"MindDataset with {type(step).__name__}")
            if size < 0:
                not_modelled("the size of a MindDataset whose sampler starts past its last row")
        return size

    def epochs(self) -> Iterator[list[int]]:
        seeds = [
            step.seed if isinstance(step, DistributedSampler) else _engine_seed() for step in self._chain
        ]
        is_sharded = any(isinstance(step, DistributedSampler) for step in self._chain)
        rows = list(range(self._total))
        unsharded: dict[int, list[int]] = {}
        for epoch in itertools.count():
            for at, (step, seed) in enumerate(zip(self._chain, seeds, strict=True)):
                if isinstance(step, DistributedSampler):
                    whole = unsharded.setdefault(at, rows)
                    rows = self._shard(step, self._shuffle(whole, _level(step), seed + epoch + 1))
                elif isinstance(step, RandomSampler):
                    if not (epoch and is_sharded):
                        shift = epoch + 1 if step.reshuffle_each_epoch else 0
                        rows = self._draw(step, rows, seed + shift)
                elif not epoch:
                    rows = self._select(step, rows, seed + 1)
            yield rows

    def _shuffle(self, rows: list[int], level: Shuffle, seed: int) -> list[int]:
        if level not in _BY_FILE:
            return _shuffled(rows, seed) if level is Shuffle.GLOBAL else rows
        if len(self._chain) > 1 or not rows:
            not_modelled("MindDataset shuffled by files, with a chain of samplers or without rows")
        files = [rows[start:end] for start, end in itertools.pairwise(self._records.starts)]
        files = (
            _shuffled(files, seed) if level is Shuffle.FILES else [_shuffled(each, seed) for each in files]
        )
        return [*itertools.chain(*files), *rows[self._records.count :]]

    def _draw(self, step: RandomSampler, rows: list[int], seed: int) -> list[int]:
        level, count = _level(step), step.num_samples or len(rows)
        if not step.replacement or level is not Shuffle.GLOBAL:
            if len(rows) < count < self._total:
                not_modelled("MindDataset with a sampler that asks its child for too many rows")
            return self._shuffle(rows, level, seed)[:count]
        if not rows:
            not_modelled("sampling an empty MindDataset with replacement")
        if get_seed() != _UNSEEDED and not has("mindrecord-seeded-replacement"):
            return random.Random().choices(rows, k=count)
        return [rows[Mt19937(seed + at).below(len(rows))] for at in range(count)]

    def _shard(self, step: DistributedSampler, rows: list[int]) -> list[int]:
        self._check_padding(step)
        if not rows:
            raise pipeline_error("MindDataset: there are no rows to shard.")
        shards, shard, share = step.num_shards, step.shard_id, -(-len(rows) // step.num_shards)
        if step.offset != -1:
            if not (0 <= step.offset < shards or step.offset == shards <= len(rows)):
                not_modelled("MindDataset with an offset out of range")
            sizes = [len(range((at - step.offset) % shards, len(rows), shards)) for at in range(shard + 1)]
            places = range(sum(sizes[:-1]), sum(sizes))
        elif shards > 1 and _deals_in_turn():
            places = range(shard, share * shards, shards)
        else:
            places = range(shard * share, (shard + 1) * share)
        return [rows[place % len(rows)] for place in places[: step.num_samples or None]]

    def _check_padding(self, step: DistributedSampler) -> None:
        if self._num_padded and self._total % step.num_shards:
            raise pipeline_error("Invalid data, the padded size can not be divisible by 'num_shards'.")

    def _select(self, step: BuiltinSampler, rows: list[int], seed: int) -> list[int]:
        if isinstance(step, SequentialSampler):
            return self._run_of(step, rows)
        if isinstance(step, PKSampler):
            chosen = self._by_class(step)
            return _shuffled(chosen, seed) if step.shuffle else chosen
        if not isinstance(step, SubsetSampler) or not step.indices:
            not_modelled(f"MindDataset with this {type(step).__name__}")
        if len(step.indices) > len(rows):
            raise pipeline_error("Invalid input, there are more indices than rows.")
        chosen = [rows[int(index) % 2**64 % len(rows)] for index in step.indices]
        return _shuffled(chosen, get_seed() + 1) if isinstance(step, SubsetRandomSampler) else chosen

    def _run_of(self, step: SequentialSampler, rows: list[int]) -> list[int]:
        start, count = step.start_index or 0, min(step.num_samples or len(rows), len(rows))
        if 0 <= start <= len(rows) - count:
            return rows[start : start + count]
        if start < 0 or len(rows) != self._total:
            not_modelled("MindDataset with a SequentialSampler that leaves the rows of its child")
        if has("mindrecord-sequential-stops"):
            return rows[start:]
        return [rows[place % len(rows)] for place in range(start, start + count)]

    def _by_class(self, step: PKSampler) -> list[int]:
        """Each class's first `num_val` rows are drawn from with replacement, whatever the seed."""
        records, unseeded = self._records, random.Random()
        chosen = [
            row
            for members in rows_by_class(records.paths, step.class_column).values()
            for row in unseeded.choices(members[: step.num_val], k=step.num_val)
        ][: step.num_samples or None]
        if not has("mindrecord-pk-sampler-rows"):
            return chosen
        places = map(records.locate, chosen)
        return [records.starts[shard] + records.shards[shard].group_of(row) for shard, row in places]


def _deals_in_turn() -> bool:
    return os.environ.get(BY_BLOCK_VARIABLE, "").lower() != "true" and has("mindrecord-round-robin-shards")
