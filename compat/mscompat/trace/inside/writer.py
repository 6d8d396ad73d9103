"""Write a trace. It lasts for one command only, so its format has no version.

A record is a line of JSON and then its numbers. For each field they are a checksum and a sketch, as doubles.
A batch adds a 32-bit checksum for each row of each column. `fields` is left out while it stays as it was in
the last record of that kind.
"""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from mscompat.probe.report import emit, printable
from mscompat.trace.inside import tensors
from mscompat.trace.inside.orders import Orders
from mscompat.trace.inside.sites import NOWHERE, Site
from mscompat.trace.inside.sketch import row_checksums, sketch


class Item(NamedTuple):
    name: str
    value: Any
    role: str = ""
    site: Site = NOWHERE


class Writer:
    def __init__(self, orders: Orders, on_full: Callable[[], None]) -> None:
        self._orders, self._on_full = orders, on_full
        self._descriptor = os.open(orders.records, os.O_WRONLY | os.O_APPEND)
        self._written = 0
        self._last_fields: dict[str, list[tuple[object, ...]]] = {}
        self._remarked: set[tuple[str, object]] = set()

    def record(
        self, kind: str, step: int, items: Iterable[Item] = (), rows: int = 0, **facts: object
    ) -> None:
        fields: list[tuple[object, ...]] = []
        numbers: list[Any] = [()]
        checksums: list[int] = []
        for name, value, role, site in items:
            if tensors.is_readable(value):
                dtype, array = tensors.read(value)
                mark, folded = sketch(array)
                fields.append((printable(name), role, dtype, array.shape, len(folded), site))
                numbers += (mark,), folded
                checksums += row_checksums(array, rows) if rows else ()
        body = np.concatenate(numbers, dtype=np.float64).tobytes() + np.array(checksums, np.uint32).tobytes()
        header = {"kind": kind, "step": step, "rows": rows, "size": len(body), **facts}
        if self._last_fields.get(kind) != fields:
            header["fields"] = self._last_fields[kind] = fields
        whole = json.dumps(header).encode() + b"\n" + body
        self._written += len(whole)
        # Unbuffered, so that a crash loses nothing and a fork repeats nothing.
        if self._written > self._orders.max_bytes or os.write(self._descriptor, whole) < len(whole):
            self._on_full()

    def remark(self, topic: str, what: object = True) -> None:
        """Say something of the run as a whole, once."""
        if (topic, what) not in self._remarked:
            self._remarked.add((topic, what))
            emit(self._orders.remarks, **{topic: what})
