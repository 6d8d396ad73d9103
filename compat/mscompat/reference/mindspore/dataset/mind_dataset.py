"""MindDataset."""

import os
from typing import Any

import numpy as np

from .._gates import has, not_modelled, other_names
from ..mindrecord._copies import show_copies
from ..mindrecord._ordering import Ordering
from ..mindrecord._protection import all_readable
from ..mindrecord._reading import Records
from ..mindrecord._schema import Schema
from ._checks import Arguments, check_optional, check_sampling, check_source_numbers, validator
from ._rows import Cell, Passes, Row, Run, pipeline_error
from .engine._sources import MappableDataset
from .engine.samplers import (
    DistributedSampler,
    PKSampler,
    RandomSampler,
    SequentialSampler,
    Shuffle,
    SubsetSampler,
)

_SAMPLERS = (DistributedSampler, PKSampler, RandomSampler, SequentialSampler, SubsetSampler)
_PADDING_TYPES = {"int": (int,), "flo": (int, float), "str": (str,)}  # by the start of a field's type


@validator
def _check_arguments(arguments: Arguments) -> None:
    files = arguments["dataset_files"]
    for path in files if isinstance(files, list) else [files]:
        if not isinstance(path, str):
            not_modelled("MindDataset with a file name that is not a string")
        if not os.path.isfile(path) or not os.access(path, os.R_OK):
            raise ValueError(f"The file {path} does not exist or permission denied!")
    check_source_numbers(arguments)
    check_optional(arguments, int, "num_padded")
    check_optional(arguments, list, "columns_list")
    check_optional(arguments, dict, "padded_sample")
    check_sampling(arguments)
    sample, count, columns = (arguments[name] for name in ("padded_sample", "num_padded", "columns_list"))
    if (sample is None) != (count is None):
        raise RuntimeError("padded_sample and num_padded must be specified together.")
    if sample is not None:
        if count < 0:
            raise ValueError(f"num_padded is invalid, num_padded={count}.")
        if columns is None:
            raise RuntimeError("padded_sample is specified and requires columns_list as well.")
        if not all(name in sample for name in columns):
            raise ValueError("padded_sample cannot match columns_list.")


class MindDataset(MappableDataset):
    @_check_arguments
    def __init__(
        self,
        dataset_files: str | list[str],
        columns_list: list[str] | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | Shuffle | None = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        sampler: Any = None,
        padded_sample: dict[str, Any] | None = None,
        num_padded: int | None = None,
        num_samples: int | None = None,
        cache: Any = None,
    ) -> None:
        if sampler is None and shuffle is None:
            shuffle = True
        super().__init__(num_parallel_workers, sampler, num_samples, shuffle, num_shards, shard_id, cache)
        if num_samples and shuffle in (Shuffle.FILES, Shuffle.INFILE):
            raise ValueError("'Shuffle.FILES' or 'Shuffle.INFILE' cannot be specified with 'num_samples'.")
        self.dataset_files = all_readable(dataset_files)
        self._copies = show_copies(self, dataset_files, self.dataset_files)
        if sampler is not None and not isinstance(sampler, _SAMPLERS):
            raise ValueError("The sampler is not supported yet.")
        self.columns_list = columns_list or []
        self.padded_sample, self.num_padded = padded_sample, num_padded or 0

    def __getitem__(self, index: int) -> Any:
        not_modelled("MindDataset[index]")

    def _check(self) -> None:
        if not all(copy.exists() for copy in self._copies):
            raise pipeline_error("MindDataset: the decrypted dataset file is invalid or does not exist.")
        if len(set(self.columns_list)) < len(self.columns_list):
            raise pipeline_error("MindDataset: a name is repeated in 'columns_list'.")
        if self.padded_sample is not None and not self.columns_list:
            not_modelled("MindDataset with padding and an empty columns_list")

    def _columns(self) -> list[str]:
        schema = Records(self.dataset_files, self.columns_list).schema
        return list(self.columns_list or schema.fields)

    def _size(self) -> int:
        return Ordering(self.sampler, Records(self.dataset_files), self.num_padded).size()

    def _open(self, run: Run) -> Passes:
        records = Records(self.dataset_files, self.columns_list)
        schema, columns = records.schema, self.columns_list or list(records.schema.fields)
        needs_blob = any(name in schema.blob_fields for name in columns)
        epochs = Ordering(self.sampler, records, self.num_padded).epochs()

        def row(number: int) -> Row:
            if number < records.count:
                values, blob = records.stored(number)
                values |= schema.unpack_blob(blob) if needs_blob else {}
            else:
                values = {name: self._padding(name, schema) for name in columns}
            return tuple(_cell(values[name], schema.fields[name]) for name in columns)

        return lambda: map(row, next(epochs))

    def _padding(self, name: str, schema: Schema) -> object:
        """An array is taken as its bytes, whatever its own type and shape."""
        value = (self.padded_sample or {})[name]
        value = value.tobytes() if isinstance(value, np.ndarray) else value
        expected = (bytes,) if name in schema.blob_fields else _PADDING_TYPES[schema.type_of(name)[:3]]
        if type(value) not in expected:
            not_modelled(f"a padded_sample with a {type(value).__name__} for a {schema.type_of(name)} field")
        return value


def _cell(value: Any, field: dict[str, Any]) -> Cell:
    kind = field["type"]
    if kind == "string":
        return np.array(value)
    if kind == "bytes":
        return np.array([value]) if has("mindrecord-bytes-dtype") else np.frombuffer(value, np.uint8).copy()
    if "shape" in field:
        if not value:
            not_modelled("an empty array in a MindDataset")
        return np.frombuffer(value, kind).reshape(field["shape"]).copy()
    if kind == "int32" and not -(2**31) <= value < 2**31:
        raise pipeline_error(f"Invalid data, the value {value} is out of range for int32.")
    return np.array(value, kind)


__getattr__ = other_names(__name__)
