"""MindPage."""

import json
from typing import Any

from mscompat.changes.support.mindrecord_files import rows_by_class

from .._gates import has, no_attribute, not_modelled, other_names
from ._arguments import DEFAULT_CONSUMERS, check_reader_arguments
from ._copies import remove_copies, show_copies
from ._protection import all_readable
from ._reading import Records
from .common.exceptions import MRMDefineCategoryError, ParamTypeError, ParamValueError


class MindPage:
    def __init__(self, file_name: str | list[str], num_consumer: int = DEFAULT_CONSUMERS) -> None:
        check_reader_arguments(file_name, num_consumer)
        plain = all_readable(file_name)
        self._records = Records(plain)
        self._copies = show_copies(self, file_name, plain)
        self._field: str | None = None
        self._rows_by_name: dict[str, list[int]] = {}

    @property
    def candidate_fields(self) -> list[str]:
        return self._records.index_fields

    @property
    def category_field(self) -> str | None:
        return self._field

    @category_field.setter
    def category_field(self, category_field: str) -> None:
        if not category_field or not isinstance(category_field, str):
            raise ParamTypeError("Invalid parameter type. 'category_fields' expect str type.")
        if category_field not in self.candidate_fields:
            raise MRMDefineCategoryError(f"Field '{category_field}' is not a candidate category field.")
        self._field, self._rows_by_name = category_field, rows_by_class(self._records.paths, category_field)

    def read_category_info(self) -> str:
        categories = [
            {"count": len(rows), "id": number, "name": name}
            for number, (name, rows) in enumerate(self._categories().items())
        ]
        info = {"categories": categories, "key": f"{self._field}_0"}
        return json.dumps(info, separators=(",", ":"), ensure_ascii=False)

    def read_at_page_by_id(self, category_id: int, page: int, num_row: int) -> list[dict[str, Any]]:
        _check_numbers(category_id=(category_id, 0), page=(page, 0), num_row=(num_row, 1))
        names = list(self._categories())
        if category_id >= len(names):
            raise RuntimeError(f"Invalid data, category_id: {category_id} must be below {len(names)}.")
        return self.read_at_page_by_name(names[category_id], page, num_row)

    def read_at_page_by_name(self, category_name: str, page: int, num_row: int) -> list[dict[str, Any]]:
        if not isinstance(category_name, str):
            raise ParamValueError("Invalid parameter value. Category name should be str.")
        _check_numbers(page=(page, 0), num_row=(num_row, 1))
        numbers = self._categories().get(category_name, [])[page * num_row : (page + 1) * num_row]
        if not numbers:
            raise RuntimeError(f"Invalid data, there is no page {page} of the category {category_name}.")
        return [self._row(number) for number in numbers]

    def __getattr__(self, name: str) -> Any:
        if name == "close" and has("mindpage-close"):
            return self._close
        return no_attribute("MindPage", name, absent=["close"])

    def _close(self) -> None:
        self._records.close()
        remove_copies(self._copies)

    def _categories(self) -> dict[str, list[int]]:
        if self._field is None:
            raise RuntimeError("Invalid data, the category field is not set.")
        if self._records.schema.type_of(self._field).startswith("float"):
            not_modelled("MindPage with a category field of floats")
        return self._rows_by_name

    def _row(self, number: int) -> dict[str, Any]:
        scalars, blob = self._records.stored(number)
        schema = self._records.schema
        if not schema.blob_fields or has("mindpage-blob-fields"):
            return self._records.as_written(scalars, schema.unpack_blob(blob))
        zeros = {name: bytes(blob[position]) for position, name in enumerate(schema.blob_fields)}
        return self._records.as_written(scalars, zeros)


def _check_numbers(**given_and_least: tuple[object, int]) -> None:
    for name, (given, least) in given_and_least.items():
        if not isinstance(given, int) or given < least:
            raise ParamValueError(f"Invalid parameter value. {name} should be an int of at least {least}.")


__getattr__ = other_names(__name__)
