"""Schema: the declared names, types and shapes of columns."""

import json
import os
from typing import Any, NamedTuple

import numpy as np

from ..._gates import no_attribute, not_modelled
from ...common import dtype as mstype
from .._checks import check_type
from .._rows import pipeline_error

_TYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 string".split()  # noqa: SIM905


class Column(NamedTuple):
    name: str
    dtype: np.dtype[Any]
    shape: list[int] | None


def numpy_type(declared: Any) -> np.dtype[Any]:
    """From one of MindSpore's types, or its name."""
    name = str(declared).lower() if isinstance(declared, mstype.Type) else declared
    if name not in _TYPES:
        if isinstance(declared, mstype.Type):
            not_modelled(f"a column of {declared}")
        raise TypeError("Unknown column type.")
    return np.dtype("U" if name == "string" else name)


class Schema:
    def __init__(self, schema_file: str | None = None) -> None:
        self._columns: list[Column] = []
        self._num_rows = 0
        if schema_file is not None:
            check_type(schema_file, "schema_file", str)
            if not os.path.isfile(schema_file):
                raise ValueError(f"The file {schema_file} does not exist or permission denied!")
            with open(schema_file, encoding="utf-8") as file:
                self.from_json(json.load(file))

    def add_column(self, name: str, de_type: Any, shape: list[int] | None = None) -> None:
        check_type(name, "name", str)
        if not name:
            raise TypeError("Expected non-empty string for column name.")
        check_type(shape, "shape", list, type(None))
        for size in shape or ():
            check_type(size, "shape", int)
        if any(column.name == name for column in self._columns):
            not_modelled("a Schema with two columns of one name")
        self._columns.append(Column(name, numpy_type(de_type), shape))

    def parse_columns(self, columns: dict[str, Any] | list[dict[str, Any]]) -> None:
        """Those of a dict are put in the order of their names. One without a shape is a scalar."""
        if isinstance(columns, dict):
            columns = [{**columns[name], "name": name} for name in sorted(columns)]
        self._columns = []
        for column in columns:
            if "name" not in column or "type" not in column:
                raise pipeline_error("Column's name or type is missing.")
            if column.keys() - {"name", "type", "shape", "rank"} or column["type"] not in _TYPES:
                not_modelled(f"the schema column {column}")
            self.add_column(column["name"], column["type"], column.get("shape", []))

    def from_json(self, json_obj: dict[str, Any]) -> None:
        if json_obj.keys() - {"datasetType", "numRows", "columns"} or not json_obj.get("columns"):
            raise pipeline_error("A schema holds columns, and may hold datasetType and numRows.")
        self._num_rows = json_obj.get("numRows", 0)
        if self._num_rows < 0:
            raise pipeline_error("numRows must be greater than or equal to 0.")
        self.parse_columns(json_obj["columns"])

    def __str__(self) -> str:
        not_modelled("the text of a Schema")

    def __getattr__(self, name: str) -> Any:
        no_attribute("Schema", name)
