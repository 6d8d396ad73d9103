"""Write the values of one thread of one process: a stream. It lasts for one command, so it has no version.

    STEM.records   a line of JSON for the stream itself, and then the records
    STEM.remarks   what is said of the stream as a whole

A record is a line with the size of its arrays, the arrays (each flat and in NumPy's format), and a line of
JSON. Its `fields` are left out while they stay as they were in the last record of its kind. For each field,
`kept` has the digest, the level of the sketch, its checksum and its offset. A batch adds an array of
checksums, one for each row of each column.

This runs at every training step. Each system call, and each NumPy call on a long array, also hands the GIL to
the data pipeline, so it makes few of either.
"""

from __future__ import annotations

import io
import json
import os
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import count
from time import thread_time
from typing import Any, NamedTuple

import numpy as np

from mscompat.probe.capture import tensors
from mscompat.probe.capture.sites import NOWHERE, Site
from mscompat.probe.capture.weights import SLOT
from mscompat.protocol.events import emit, printable
from mscompat.protocol.job import CaptureOptions
from mscompat.protocol.sketch import (
    LONG,
    SHORT,
    WHOLE,
    Array,
    digest_of,
    level_for,
    numbers_of,
    row_checksums,
    sample_of,
    sketch,
)

# The kinds of record that a program's results are among. The others are the insides of training.
RESULTS = ("forward", "call", "output", "metric", "leave", "printed")
_RECOUNT_BYTES = 8 << 20  # other streams fill the folder too
_REMEMBERED = 4096  # arrays that need not be written again
_SIZE_LINE = b"%015d\n"  # of one length, as the offsets of the arrays are worked out before their size
_MAX_PIECES = 1024  # that the kernel takes in one call

Piece = Any  # bytes, or an array of them


class NamedValue(NamedTuple):
    name: str
    value: Any
    role: str = ""
    site: Site = NOWHERE


class Writer:
    seconds = 0.0  # the CPU time that all writers have taken, which is not the program's

    def __init__(
        self, options: CaptureOptions, on_full: Callable[[], None], label: str = "", is_worker: bool = False
    ) -> None:
        """Workers are threads, and processes of a pool: which of them gets which work is up to chance."""
        self._options, self._on_full, self._label, self._is_worker = options, on_full, label, is_worker
        self._used = self._counted_at = self._offset = 0
        self._last_fields: dict[str, object] = {}
        self._remarked: set[tuple[str, object]] = set()
        self._known: dict[tuple[object, ...], tuple[int, int]] = {}
        self._dropped = self._dropped_digest = 0

    @cached_property
    def stream(self) -> str:
        """The stream's name, which is the same in each run of a program. Asking for it makes its files."""
        for number in count(1):
            name = f"{self._label} #{number}" if number > 1 else self._label
            # Processes with one label may start at once, and only one can create the file.
            with suppress(FileExistsError), open(self._path(name, "records"), "x", encoding="ascii") as file:
                self._offset = file.write(json.dumps({"stream": name, "is_worker": self._is_worker}) + "\n")
                break
        return name

    @cached_property
    def _file(self) -> _GrowingFile:
        # There may be thousands of workers, and a process has only so many descriptors.
        return _GrowingFile(self._path(self.stream, "records"), stays_open=not self._is_worker)

    def record(
        self, kind: str, step: int, items: Iterable[NamedValue] = (), rows: int = 0, **facts: object
    ) -> None:
        arrays = [(item, *tensors.read(item.value)) for item in items if tensors.is_readable(item.value)]
        # Only from here: to read a tensor is mostly to wait for the program's own operators.
        began = thread_time()
        self._write(kind, {"kind": kind, "step": step, "rows": rows, **facts}, arrays, rows)
        Writer.seconds += thread_time() - began

    def _write(
        self, kind: str, header: dict[str, object], arrays: list[tuple[NamedValue, str, Array]], rows: int
    ) -> None:
        if self._used > self._options.max_bytes:
            self._drop([array for item, _, array in arrays if item.role != "setting"])
            return
        fields = [(item.name, item.role, dtype, array.shape, item.site) for item, dtype, array in arrays]
        if self._last_fields.get(kind) != fields:
            self._last_fields[kind] = fields
            header["fields"] = [(printable(name), *rest) for name, *rest in fields]
        file = self._file
        pieces: list[Piece] = []
        self._advance(len(_SIZE_LINE % 0))
        start = self._offset
        checksums = [
            np.array(row_checksums(array, rows), np.uint32) if rows else None for *_, array in arrays
        ]
        header["kept"] = [
            self._keep(pieces, kind, array, item.role, of_rows)
            for (item, _, array), of_rows in zip(arrays, checksums)
        ]
        if rows:
            header["checksums"] = self._append(pieces, np.array(checksums, np.uint32).ravel())
        size, line = self._offset - start, json.dumps(header).encode() + b"\n"
        self._advance(len(line))
        try:
            file.add([_SIZE_LINE % size, *pieces, line])
        except OSError:  # the disk is full, which is no error of the program's
            self._used = self._options.max_bytes + 1
            self._drop([])
        self._recount()

    def remark(self, topic: str, what: object = True) -> None:
        """Say something of the run as a whole, once."""
        if (topic, what) not in self._remarked:
            self._remarked.add((topic, what))
            emit(self._path(self.stream, "remarks"), **{topic: what})

    def finish(self) -> None:
        if self._dropped:
            self.remark("dropped", (self._dropped, self._dropped_digest))

    def _keep(
        self, pieces: list[Piece], kind: str, array: Array, role: str, of_rows: Array | None
    ) -> tuple[int, int, int, int]:
        """`of_rows` has the checksum of each row, if it is a column of a batch."""
        numbers = numbers_of(array)
        # As the cap comes near, less of each array is kept, so that the end of a long run is still seen.
        if self._used > self._options.max_bytes * 3 / 4:
            wanted = SHORT
        elif kind in RESULTS and self._used + numbers.nbytes <= self._options.max_bytes / 2:
            wanted = WHOLE
        else:
            wanted = LONG
        level = level_for(numbers.size, wanted)
        # An optimizer's state is up to two thirds of what a step leaves, and to read it all would slow the
        # run. It matters only through the weights, which show the rest of it one step later.
        mark = 0
        if level_for(numbers.size, LONG) == LONG:
            if role == SLOT:
                array = numbers = sample_of(numbers)
            elif kind == "weights" and numbers.dtype.kind == "f":
                # Updated weights are judged by their sketch alone, so its digest will do, and saves a pass.
                mark, numbers = sketch(numbers, LONG)
                array = numbers
            elif of_rows is not None and numbers.dtype.kind == "f":
                array = of_rows
        digest = digest_of(array) ^ mark
        key = digest, level, numbers.size, numbers.dtype
        if key not in self._known:
            if len(self._known) == _REMEMBERED:
                self._known.clear()
            further_mark, kept = sketch(numbers, level_for(numbers.size, level))
            self._known[key] = mark or further_mark, self._append(pieces, kept)
        return (digest, level, *self._known[key])

    def _append(self, pieces: list[Piece], numbers: Array) -> int:
        offset, header = self._offset, _npy_header(numbers.dtype, numbers.size)
        pieces += header, numbers.view(np.uint8)
        self._advance(len(header) + numbers.nbytes)
        return offset

    def _advance(self, size: int) -> None:
        self._offset += size
        self._used += size

    def _recount(self) -> None:
        if self._counted_at + _RECOUNT_BYTES < self._used <= self._options.max_bytes:
            files = (each for each in os.scandir(self._options.folder) if each.name.endswith(".records"))
            self._counted_at = self._used = sum(each.stat().st_size for each in files)

    def _drop(self, arrays: list[Array]) -> None:
        """Past the cap, keep only a count and one digest of all the arrays."""
        if self._options.stops_when_full:
            self._on_full()
        self.remark("full")
        for array in arrays:
            self._dropped += 1
            self._dropped_digest = zlib.crc32(b"%d" % digest_of(array), self._dropped_digest)

    def _path(self, stream: str, suffix: str) -> str:
        return os.path.join(self._options.folder, f"{file_stem(stream)}.{suffix}")


class _GrowingFile:
    """It has no buffer, so that a crash loses nothing."""

    def __init__(self, path: str, stays_open: bool) -> None:
        self._path, self._stays_open = path, stays_open
        self._descriptor, self._identity = -1, (0, 0)

    def add(self, pieces: list[Piece]) -> None:
        # A program may close descriptors that it does not know, and then get their numbers for its own files.
        if _identity_of(self._descriptor) != self._identity:
            self._descriptor = os.open(self._path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)
            self._identity = _identity_of(self._descriptor) or (0, 0)
        try:
            while pieces:
                pieces = _after(os.writev(self._descriptor, pieces[:_MAX_PIECES]), pieces)
        finally:
            if not self._stays_open:
                os.close(self._descriptor)
                self._descriptor = -1


def _identity_of(descriptor: int) -> tuple[int, int] | None:
    try:
        status = os.fstat(descriptor)
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _after(written: int, pieces: list[Piece]) -> list[Piece]:
    """What is left to write."""
    for at, piece in enumerate(pieces):
        if written < len(piece):
            return [piece[written:], *pieces[at + 1 :]]
        written -= len(piece)
    return []


def file_stem(stream: str) -> str:
    return f"{zlib.crc32(ascii(stream).encode()):08x}"


@lru_cache(maxsize=1024)
def _npy_header(dtype: np.dtype[Any], size: int) -> bytes:
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": dtype.str, "fortran_order": False, "shape": (size,)}
    )
    return header.getvalue()
