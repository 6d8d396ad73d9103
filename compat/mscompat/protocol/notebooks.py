"""Read the code of a Jupyter notebook."""

from __future__ import annotations

import json
import os
from typing import Any, NamedTuple

MAX_BYTES = 500 << 20  # mostly outputs
SUFFIX = ".ipynb"
_IS_CODE = {"code": True, "markdown": False, "raw": False}  # a cell of another type might hide code


class CodeCell(NamedTuple):
    number: int  # from 1, counting cells of every type
    text: str
    tags: list[str]


def is_notebook(path: str | os.PathLike[str]) -> bool:
    return os.fspath(path).lower().endswith(SUFFIX)


def other_language(metadata: dict[str, Any]) -> str:
    """The language that a notebook says it is in. Empty if that is Python, or if it names none."""
    tables = (metadata.get("kernelspec"), "language"), (metadata.get("language_info"), "name")
    names = [str(table[key]) for table, key in tables if isinstance(table, dict) and table.get(key)]
    return "" if not names or any("python" in name.lower() for name in names) else names[0]


def code_cells(path: str | os.PathLike[str]) -> list[CodeCell]:
    """Raises OSError; or ValueError, with words that can follow the notebook's name."""
    if os.path.getsize(path) > MAX_BYTES:
        raise ValueError(f"is larger than {MAX_BYTES >> 20} MiB; clear its outputs")
    try:
        with open(path, "rb") as file:
            document = json.load(file)
        language = other_language(document.get("metadata", {}))
        cells = [
            CodeCell(number, "".join(cell["source"]), list(cell.get("metadata", {}).get("tags", [])))
            for number, cell in enumerate(document["cells"], 1)
            if _IS_CODE[cell["cell_type"]]
        ]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise ValueError("is not a notebook of format 4") from None
    if language:
        raise ValueError(f"is a notebook in {language}, not in Python")
    return [each._replace(text=each.text.replace("\r\n", "\n")) for each in cells]
