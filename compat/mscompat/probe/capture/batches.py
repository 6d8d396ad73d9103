"""Record what datasets yield, and replay what they yielded in another run."""

from __future__ import annotations

import time
import weakref
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from mscompat.probe.capture import tensors
from mscompat.probe.capture.reach import ByIdentity
from mscompat.probe.capture.sites import NOWHERE, Site, Sites
from mscompat.probe.capture.steering import Steering
from mscompat.probe.capture.writer import NamedValue, Writer

_FINISHING_SECONDS = 10
_RECENT = 8  # iterators that one step may draw on
_MAX_OPERATIONS = 100

Fetch = Callable[[Any], Any]


class BatchSource(NamedTuple):
    pipeline: list[tuple[str, Site]]  # from its source on
    uses: set[str]


def source_of(dataset: Any, made_at: ByIdentity[Site]) -> BatchSource:
    nodes = list(_nodes(dataset))[::-1]
    pipeline = [(operation_of(node), made_at.get(node) or NOWHERE) for node in nodes]
    parts = [part for node in nodes for part in (node, *_parts(node))]
    uses = {type(part).__name__ for part in parts} | {name for name, _ in pipeline}
    return BatchSource(
        pipeline, uses | {word for part in parts for word in type(part).__module__.split(".")[2:3]}
    )


@dataclass
class _DatasetIterator:
    """One iterator of one dataset."""

    pipeline: list[tuple[str, Site]]
    uses: set[str]
    columns: list[str] = field(default_factory=list)
    number: int = 0  # among those that the script has read from
    fetched: int = 0
    passes: int = 0
    index: int = 0  # of the last batch in its pass
    step: int = 0  # of the last batch
    activity: int = -1  # the run's, at the last batch
    last: Any = None  # the form that a replayed batch takes
    has_run_out: bool = False  # before the replayed pass did


class Batches:
    def __init__(self, writer: Writer, steering: Steering, sites: Sites, fetch: Fetch) -> None:
        self._writer, self._steering, self._sites, self._fetch = writer, steering, sites, fetch
        self._streams: ByIdentity[_DatasetIterator] = ByIdentity()
        self._recent: deque[weakref.ref[Any]] = deque(maxlen=_RECENT)
        self._read = 0

    def next(self, iterator: Any, source: BatchSource, next_step: int, activity: int | None) -> Any:
        """`activity` counts the run's calls; it is None in an evaluation, whose batches begin no step."""
        stream = self._streams.get(iterator) or self._streams.put(iterator, _DatasetIterator(*source))
        if not stream.number:
            self._read = stream.number = self._read + 1
            self._recent.append(weakref.ref(iterator))
            for name in sorted(stream.uses):
                self._writer.remark("uses", name)
        if activity is None:
            stream.step = next_step - 1
        else:  # batches that are read ahead are for later steps
            stream.step = stream.step + 1 if stream.activity == activity and stream.index else next_step
            stream.activity = activity
        stream.fetched += 1
        key = f"{stream.number}-{stream.fetched}"
        kept = self._steering.kept_data(key)
        batch = self._fetched(iterator, stream, kept)
        named = _by_column(stream, batch)
        if kept and batch is not None:
            named = tensors.replaced(named, "", kept)
            batch = named if isinstance(batch, dict) else type(batch)(named.values())
        self._steering.keep_data(key, named)
        self._record(stream, named)
        if batch is None:
            raise StopIteration
        stream.last = batch
        return batch

    def record_inputs(self, step: int, inputs: dict[str, Any]) -> None:
        columns = [NamedValue(*each) for each in inputs.items()]
        self._writer.record("inputs", step, columns, _rows(columns), at=self._sites.here())

    def last_values(self) -> set[int]:
        """The ids of the tensors of the latest batches."""
        streams = (self._streams.get(reference()) for reference in self._recent)
        return {id(leaf) for stream in streams if stream for _, leaf in tensors.leaves(stream.last, "")}

    def finish_passes(self) -> None:
        """Only a whole pass can show whether two runs had the same rows in another order."""
        deadline = time.monotonic() + _FINISHING_SECONDS
        for iterator in filter(None, [reference() for reference in self._recent]):
            stream = self._streams.get(iterator)
            with suppress(Exception):  # the script itself never got this far
                while stream and stream.index and time.monotonic() < deadline:
                    stream.step = 1 << 62
                    self._record(stream, _by_column(stream, self._real(iterator, stream)))

    def _real(self, iterator: Any, stream: _DatasetIterator) -> Any:
        consumer = getattr(iterator, "_iterator", None)
        lacks_names = consumer is not None and not stream.columns
        if lacks_names:
            iterator._iterator = _NamingConsumer(consumer, stream.columns)
        try:
            return self._fetch(iterator)
        except StopIteration:
            return None
        finally:
            if lacks_names:
                iterator._iterator = consumer

    def _fetched(self, iterator: Any, stream: _DatasetIterator, kept: dict[str, Any] | None) -> Any:
        """The dataset runs in a replay too, for its side effects. Its passes are cut or padded to fit."""
        batch = None if stream.has_run_out else self._real(iterator, stream)
        if kept:
            stream.has_run_out = batch is None
            return stream.last if batch is None else batch
        stream.has_run_out = False
        if kept is not None:
            deadline = time.monotonic() + _FINISHING_SECONDS
            while batch is not None and time.monotonic() < deadline:
                batch = self._real(iterator, stream)
            return None
        return batch

    def _record(self, stream: _DatasetIterator, batch: dict[str, Any]) -> None:
        place = {"dataset": stream.number, "epoch": stream.passes + 1, "index": stream.index + 1}
        facts: dict[str, Any] = {"place": place, "at": self._sites.here()}
        if not stream.index:
            facts["pipeline"] = stream.pipeline
        if not batch:
            self._writer.record("end", stream.step, **facts)
            stream.passes, stream.index = stream.passes + 1, 0
            return
        columns = [NamedValue(*each) for each in tensors.leaves(batch, "")]
        is_batched = len(columns) > 1 or any("batch" in name for name, _ in stream.pipeline)
        self._writer.record("batch", stream.step, columns, _rows(columns) if is_batched else 1, **facts)
        stream.index += 1


class _NamingConsumer:
    """Learns the columns' names from a row. To ask the dataset for them would start its source again."""

    def __init__(self, consumer: Any, names: list[str]) -> None:
        self._consumer, self._names = consumer, names

    def __getattr__(self, name: str) -> Any:
        return getattr(self._consumer, name)

    def GetNextAsList(self) -> list[Any]:
        row = self._consumer.GetNextAsMap()
        self._names[:] = row or self._names
        return list(row.values())


def _rows(columns: list[NamedValue]) -> int:
    """Columns of unequal lengths are taken as a single row."""
    lengths = {(getattr(column.value, "shape", ()) or (1,))[0] for column in columns}
    return max(1, *lengths) if len(lengths) == 1 else 1


def _by_column(stream: _DatasetIterator, batch: Any) -> dict[str, Any]:
    if batch is None or isinstance(batch, dict):
        return batch or {}
    is_named = len(stream.columns) == len(batch)
    return {stream.columns[at] if is_named else f"column {at}": column for at, column in enumerate(batch)}


def _nodes(dataset: Any) -> Iterator[Any]:
    pending = [dataset]
    for _ in range(_MAX_OPERATIONS):
        if pending:
            node = pending.pop()
            yield node
            pending += node.children


def operation_of(node: Any) -> str:
    """A source by its class, and any other node by the method that adds it."""
    name: str = type(node).__name__
    return name.removesuffix("Dataset").lower() if node.children else name


def _parts(node: Any) -> Iterator[Any]:
    yield getattr(node, "sampler", None)
    for operation in getattr(node, "operations", None) or ():
        yield operation
        yield from getattr(operation, "transforms", None) or ()
