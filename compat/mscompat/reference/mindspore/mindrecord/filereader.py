"""FileReader."""

import copy
from collections.abc import Iterator
from typing import Any

from .._gates import no_attribute, only_defaults, other_names
from ._arguments import DEFAULT_CONSUMERS, check_reader_arguments
from ._copies import remove_copies, show_copies
from ._protection import all_readable
from ._reading import Records
from .common.exceptions import ParamTypeError


class FileReader:
    def __init__(
        self,
        file_name: str | list[str],
        num_consumer: int = DEFAULT_CONSUMERS,
        columns: list[str] | None = None,
        operator: object = None,
    ) -> None:
        check_reader_arguments(file_name, num_consumer)
        only_defaults("FileReader", operator=(operator, None))
        if columns and not isinstance(columns, list):
            raise ParamTypeError("Invalid parameter type. 'columns' expect list type.")
        plain = all_readable(file_name)
        self._records = Records(plain, columns or ())
        self._copies = show_copies(self, file_name, plain)
        self._next_row = 0

    def get_next(self) -> Iterator[dict[str, Any]]:
        """The rows that no earlier call has given."""
        while self._next_row < self._records.count:
            scalars, blob = self._records.stored(self._next_row)
            self._next_row += 1
            yield self._records.as_written(scalars, self._records.schema.unpack_blob(blob))

    def close(self) -> None:
        self._next_row = self._records.count
        self._records.close()
        remove_copies(self._copies)

    def schema(self) -> dict[str, dict[str, Any]]:
        return copy.deepcopy(self._records.schema.fields)

    def len(self) -> int:
        return self._records.count

    def __getattr__(self, name: str) -> Any:
        no_attribute("FileReader", name)


__getattr__ = other_names(__name__)
