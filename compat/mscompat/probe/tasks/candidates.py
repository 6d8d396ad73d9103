"""Run the scripts that `reduce` is trying, one after another in this process."""

from __future__ import annotations

import io
import os
import runpy
import sys
import time
from contextlib import redirect_stdout
from typing import Any

import numpy as np

from mscompat.probe.marker import case
from mscompat.probe.tasks import Orders
from mscompat.protocol.events import describe_error, emit, printable

_MAX_CHARS = 100_000


class _Printer:
    """Stands in for `print`, and keeps each array whole, since NumPy rounds and shortens what it prints."""

    def __init__(self, stem: str) -> None:
        self._stem = stem
        self.arrays: list[str] = []  # their files
        self.rest: list[str] = []  # the lines, without their arrays

    def __call__(self, *items: Any) -> None:
        print(*items)
        words = []
        for item in items:
            if isinstance(item, np.ndarray) and item.dtype.kind in "biufc":
                self.arrays.append(f"{self._stem}-{len(self.arrays)}.npy")
                np.save(self.arrays[-1], item)
            else:
                words.append(printable(str(item)))
        self.rest.append(" ".join(words))


def _run(script: str, stem: str, keeps_arrays: bool) -> dict[str, object]:
    printer, output, error = _Printer(stem), io.TextIOWrapper(io.BytesIO(), "utf-8", "backslashreplace"), None
    sys.argv = [script]
    try:
        with redirect_stdout(output):
            runpy.run_path(script, {"print": printer} if keeps_arrays else {}, "__main__")
    except SystemExit as leaving:
        error = describe_error(leaving) if leaving.code else None
    except Exception as raised:
        error = describe_error(raised)
    output.seek(0)
    text = output.read(_MAX_CHARS)
    rest = printer.rest if keeps_arrays else text.splitlines()
    wrote = any(each.is_file() for each in os.scandir())
    return {"text": text, "rest": rest, "arrays": printer.arrays, "error": error, "wrote": wrote}


@case(each=Orders())  # type: ignore[untyped-decorator]
def batch(orders: dict[str, Any]) -> int:
    """It runs the first script, and then as many more as there is time for."""
    process, deadline = os.getpid(), time.monotonic() + orders["seconds"]
    for number, script in enumerate(orders["scripts"]):
        outcome = _run(script, os.path.join(orders["results"], str(number)), orders["keeps_arrays"])
        if os.getpid() != process:  # the script forked
            os._exit(0)
        emit(os.path.join(orders["results"], "journal"), **outcome)  # at once, as the next one may crash
        if time.monotonic() > deadline:
            break
    return 0
