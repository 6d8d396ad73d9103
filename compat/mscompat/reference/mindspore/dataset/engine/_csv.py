"""CSVDataset. It is stricter about quotes than Python's `csv`, and reads numbers as C does."""

import functools
import itertools
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..._gates import not_modelled
from .._rows import Cell, Row, pipeline_error, text_cell
from . import _validation as checked
from ._file_source import Block, FileDataset
from ._sampler import Shuffle

_INTEGER = re.compile(rb"\s*[-+]?\d+")
_FLOAT = re.compile(rb"\s*[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|nan)", re.IGNORECASE)


def _cell(field: bytes, default: object) -> Cell:
    """A default only gives the type. Whatever follows a number is ignored."""
    if isinstance(default, str):
        return text_cell(field)
    number = (_INTEGER if isinstance(default, int) else _FLOAT).match(field)
    if number is None:
        raise pipeline_error(f"Invalid csv, {field!r} does not match the type of its column's default.")
    if isinstance(default, int):
        if not -(2**31) <= int(number[0]) < 2**31:
            raise pipeline_error(f"Invalid csv, {field!r} is out of range.")
        return np.array(int(number[0]), np.int32)
    value, limits = float(number[0]), np.finfo(np.float32)
    if b"x" in field.lower() or (
        np.isfinite(value) and value and not limits.tiny <= abs(value) <= limits.max
    ):
        not_modelled(f"the CSV field {field!r} as a float")
    return np.array(value, np.float32)


class CSVDataset(FileDataset):
    @checked.check_csvdataset
    def __init__(
        self,
        dataset_files: str | list[str],
        field_delim: str | None = ",",
        column_defaults: list[Any] | None = None,
        column_names: list[str] | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | Shuffle | None = Shuffle.GLOBAL,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
    ) -> None:
        super().__init__(
            dataset_files, num_samples, num_parallel_workers, shuffle, num_shards, shard_id, cache
        )
        self.field_delim = "," if field_delim is None else field_delim
        self.column_defaults, self.column_names = column_defaults or [], column_names or []
        if len(self.field_delim.encode()) != 1 or isinstance(column_names, str):
            not_modelled("CSVDataset with a delimiter that is not one byte, or a str for column_names")
        delimiter = re.escape(self.field_delim.encode())
        self._field = re.compile(
            rb'(?:"((?:[^"]|"")*+)"|([^"\r\n%s]*))(%s|[\r\n]+|\Z)' % (delimiter, delimiter)
        )

    def _header(self, path: str) -> list[str]:
        """Quotes have no meaning in it."""
        with open(path, "rb") as file:
            return str(text_cell(file.readline().rstrip(b"\r\n"))).split(self.field_delim)

    @functools.cached_property
    def _names(self) -> list[str]:
        names, *others = [self.column_names] if self.column_names else map(self._header, self.dataset_files)
        if any(other != names for other in others):
            raise pipeline_error("Invalid column name, the headers of the CSV files differ.")
        if not all(names) or len(set(names)) < len(names):
            raise pipeline_error(f"Invalid parameter, column names must be unique and not empty: {names}")
        if len(self.column_defaults) > len(names):
            raise pipeline_error("Invalid parameter, there are more column_defaults than columns.")
        return names

    def _columns(self) -> list[str]:
        return self._names

    def _records(self, path: str) -> Iterator[bytes]:
        with open(path, "rb") as file:
            if not self.column_names:
                file.readline()
            lines, quotes = [], 0
            for line in file:
                lines.append(line)
                quotes += line.count(b'"')
                if quotes % 2 == 0:  # or else the line ends inside a field
                    yield from filter(None, [b"".join(lines).strip(b"\r\n")])
                    lines.clear()
            yield from filter(None, [b"".join(lines)])

    def _read(self, blocks: list[Block]) -> Iterator[Row]:
        """MindSpore carries a skipped row's last field into a first field that is quoted or empty."""
        for path, start, _ in blocks:
            first = next(itertools.islice(self._records(path), start, None), b"") if start else b""
            if first.startswith((b'"', self.field_delim.encode())):
                not_modelled("a shard of a CSV file that starts with a quoted or an empty field")
        yield from super()._read(blocks)

    def _parse(self, record: bytes) -> Row:
        fields, at = [], 0
        while True:
            match = self._field.match(record, at)
            if match is None:
                raise pipeline_error("Invalid csv file, a quote is out of place.")
            quoted, bare, end = match.groups()
            fields.append(bare if quoted is None else quoted.replace(b'""', b'"'))
            if not end:
                break
            if end.isspace() and end != self.field_delim.encode():
                not_modelled("a CSV file whose lines end in a carriage return alone")
            at = match.end()
        if len(fields) != len(self._names):
            raise pipeline_error(
                f"Invalid csv, a row has {len(fields)} fields for {len(self._names)} columns."
            )
        defaults = self.column_defaults + [""] * (len(fields) - len(self.column_defaults))
        return tuple(map(_cell, fields, defaults))
