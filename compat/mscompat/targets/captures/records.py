"""Read a run's streams one record at a time. `probe/capture/writer.py` describes the files."""

import io
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import msgspec
import numpy as np

from mscompat.probe.capture.sites import Site
from mscompat.protocol.sketch import Array
from mscompat.records.observation import CapturedValue

_HEADER_BYTES = 128  # of a flat array in NumPy's format


class Field(NamedTuple):
    name: str
    role: str
    dtype: str
    shape: tuple[int, ...]
    site: Site


@dataclass(frozen=True, eq=False)
class Layout:
    """The fields of a record. Records of one layout share this object, and what is worked out for it."""

    kind: str
    fields: tuple[Field, ...]


class Written(NamedTuple):
    layout: Layout
    values: list[CapturedValue]
    facts: dict[str, Any]
    position: int  # in its file


@dataclass(frozen=True)
class Stream:
    """The values of one thread of one process."""

    name: str
    is_worker: bool
    path: Path  # of its records

    @cached_property
    def remarks(self) -> dict[str, list[Any]]:
        remarks, path = defaultdict(list), self.path.with_suffix(".remarks")
        for text in path.read_bytes().split(b"\n")[:-1] if path.exists() else ():
            for topic, what in msgspec.json.decode(text).items():
                remarks[topic].append(what)
        return remarks

    def records(self) -> Iterator[Written]:
        layouts: dict[str, Layout] = {}
        source = str(self.path)
        with self.path.open("rb") as file:
            file.readline()
            while header := _next_header(file):
                facts = msgspec.json.decode(header)
                kind, (path, line) = facts["kind"], facts.get("at", ("", 0))
                if "fields" in facts:
                    layouts[kind] = _layout(kind, msgspec.json.encode(facts.pop("fields")))
                values = [
                    CapturedValue(
                        stream=self.name,
                        is_worker=self.is_worker,
                        kind=kind,
                        name=field.name,
                        role=field.role,
                        step=facts["step"],
                        at=f"{path}:{line}" if path else "",
                        dtype=field.dtype,
                        shape=field.shape,
                        digest=digest,
                        level=level,
                        mark=mark,
                        source=source,
                        offset=offset,
                    )
                    for field, (digest, level, mark, offset) in zip(
                        layouts[kind].fields, facts.pop("kept"), strict=True
                    )
                ]
                yield Written(layouts[kind], values, facts, file.tell())


def _next_header(file: BinaryIO) -> bytes:
    """Empty at the end, also if the run was killed as it wrote."""
    if not (size := file.readline()).endswith(b"\n"):
        return b""
    file.seek(int(size), io.SEEK_CUR)
    return header if (header := file.readline()).endswith(b"\n") else b""


def streams_in(folder: str) -> list[Stream]:
    """The main one first."""
    streams = []
    for path in Path(folder).glob("*.records"):
        with path.open("rb") as file:
            if (header := file.readline()).endswith(b"\n"):
                facts = msgspec.json.decode(header)
                streams.append(Stream(facts["stream"], facts["is_worker"], path))
    return sorted(streams, key=lambda stream: (stream.is_worker, stream.name))


def numbers_of(value: CapturedValue) -> Array | None:
    """None if only its digest was kept."""
    if not value.is_kept:
        return None
    if value.source:
        return array_at(value.source, value.offset)
    dtype, size = _parsed(value.npy[:_HEADER_BYTES])
    return np.frombuffer(value.npy, dtype, size, _HEADER_BYTES)


def array_at(path: str, offset: int) -> Array:
    with open(path, "rb") as file:
        file.seek(offset)
        dtype, size = _parsed(file.read(_HEADER_BYTES))
        return np.frombuffer(file.read(size * dtype.itemsize), dtype)


def as_npy(numbers: Array) -> bytes:
    file = io.BytesIO()
    np.save(file, numbers)
    return file.getvalue()


@lru_cache(maxsize=4096)  # NumPy parses a header as Python code
def _parsed(header: bytes) -> tuple[np.dtype[Any], int]:
    file = io.BytesIO(header)
    np.lib.format.read_magic(file)
    (size,), _, dtype = np.lib.format.read_array_header_1_0(file)
    return dtype, size


@lru_cache(maxsize=256)
def _layout(kind: str, fields: bytes) -> Layout:
    return Layout(
        kind,
        tuple(
            Field(name, role, dtype, tuple(shape), (file, line))
            for name, role, dtype, shape, (file, line) in msgspec.json.decode(fields)
        ),
    )
