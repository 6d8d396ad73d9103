"""The values that a test hands to the `observe` fixture."""

from __future__ import annotations

import json
import os
from typing import Any

from mscompat.probe.encode import encode
from mscompat.probe.report import MAX_REPORT_BYTES, Unobservable, emit, printable

PLUGIN_NAME = "mscompat-test"


class Handover:
    """Keeps values in a file, so that those from a fork of the test count too. With none, it checks them."""

    def __init__(self, path: str | None = None, arrays: str = "") -> None:
        self._path, self._arrays = path, arrays

    def __call__(self, name: str, value: object) -> None:
        __tracebackhide__ = True
        if not isinstance(name, str):
            raise TypeError('observe takes a name and then a value, as in observe("loss", loss)')
        try:
            if self._path and os.path.getsize(self._path) > MAX_REPORT_BYTES:
                raise Unobservable(f"the values take more than {MAX_REPORT_BYTES >> 20} MiB; give a part")
            self._keep(name=printable(name), value=encode(value, self._arrays))
        except Unobservable as error:
            self._keep(refused=printable(f"observe({name!r}): {error}"))  # the test may swallow the error
            raise

    def result(self) -> dict[str, object]:
        """The event for the job's report: all the values, or a refusal; empty if nothing was handed over."""
        assert self._path
        by_name: dict[str, list[Any]] = {}
        with open(self._path, encoding="ascii") as lines:
            for event in map(json.loads, lines):
                if "refused" in event:
                    return {"refused": event["refused"]}
                by_name.setdefault(event["name"], []).append(event["value"])
        items = {
            name: values[0] if len(values) == 1 else {"type": "series", "items": values}
            for name, values in sorted(by_name.items())
        }
        return {"value": {"type": "dict", "items": items}} if items else {}

    def _keep(self, **event: object) -> None:
        if self._path:
            emit(self._path, **event)
