"""Read the code of a Jupyter notebook."""

from __future__ import annotations

import json
import os
from typing import NamedTuple

MAX_BYTES = 500 << 20
SUFFIX = ".ipynb"
_IS_CODE = {"code": True, "markdown": False, "raw": False}  # a cell of another type might hide code


class CodeCell(NamedTuple):
    number: int  # from 1, counting cells of every type
    text: str
    tags: list[str]


def is_notebook(path: str | os.PathLike[str]) -> bool:
    return os.fspath(path).lower().endswith(SUFFIX)


def code_cells(path: str | os.PathLike[str]) -> list[CodeCell]:
    """Raises OSError; or ValueError, with words that can follow the notebook's name."""
    if os.path.getsize(path) > MAX_BYTES:
        raise ValueError(f"is larger than {MAX_BYTES >> 20} MiB; clear its outputs")
    try:
        with open(path, "rb") as file:
            document = json.load(file)
        language = document.get("metadata", {}).get("kernelspec", {}).get("language", "python")
        cells = [
            CodeCell(number, "".join(cell["source"]), list(cell.get("metadata", {}).get("tags", [])))
            for number, cell in enumerate(document["cells"], 1)
            if _IS_CODE[cell["cell_type"]]
        ]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise ValueError("is not a notebook of format 4") from None
    if not str(language).lower().startswith("python"):
        raise ValueError(f"is a notebook in {language}, not in Python")
    return [each._replace(text=each.text.replace("\r\n", "\n")) for each in cells]
