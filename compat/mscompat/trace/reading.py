"""Read a trace one record at a time. `inside/writer.py` describes the file."""

import json
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mscompat.trace.inside.sites import Site
from mscompat.trace.inside.sketch import Array
from mscompat.trace.inside.weights import STATE
from mscompat.trace.results import Stage

_LOOKAHEAD = 64  # records between a call and the step that claims it
_STAGES: dict[str, Stage] = {
    "batch": "data",
    "end": "data",
    "inputs": "data",
    "init": "init",
    "forward": "forward",
    "weights": "update",
    "call": "eval",
    "metric": "eval",
}


class Field(NamedTuple):
    name: str
    role: str
    dtype: str
    shape: tuple[int, ...]
    length: int  # of its sketch
    site: Site


@dataclass(frozen=True, eq=False)
class Layout:
    """The fields of a record. Records of one layout share this object, and what is worked out for it."""

    kind: str
    fields: tuple[Field, ...]

    @cached_property
    def marks(self) -> Array:
        """Where each field's checksum lies among the numbers. Its sketch follows."""
        return np.cumsum([0, *(1 + each.length for each in self.fields)])[:-1]


@dataclass
class Record:
    layout: Layout
    numbers: Array
    checksums: Array  # by column and row
    facts: dict[str, Any]
    step: int
    stage: Stage
    position: int  # in its file

    @property
    def kind(self) -> str:
        return self.layout.kind

    @property
    def written_at(self) -> int:
        """The step that it was written under. Only a claimed call has a later one."""
        return int(self.facts["step"])

    @property
    def loss(self) -> float | None:
        if self.stage == "forward" and self.layout.fields and self.layout.fields[0].length == 1:
            return float("nan") if self.numbers[0] and self.is_float(0) else float(self.numbers[1])
        return None

    def is_float(self, at: int) -> bool:
        return "float" in self.layout.fields[at].dtype

    def stage_of(self, at: int) -> Stage:
        return "state" if self.kind == "weights" and self.layout.fields[at].role == STATE else self.stage

    def sketch(self, at: int) -> Array:
        start = self.layout.marks[at] + 1
        return self.numbers[start : start + self.layout.fields[at].length]


def records(path: Path) -> Iterator[Record]:
    """A call whose result or input went into the next step was that step's forward pass."""
    held: deque[Record] = deque()
    for record in _as_written(path):
        if claims := record.facts.get("claims"):
            for call in (each for each in held if each.facts.get("number") in claims):
                call.stage, call.step = "forward", record.step
        held.append(record)
        if len(held) > _LOOKAHEAD:
            yield held.popleft()
    yield from held


def _as_written(path: Path) -> Iterator[Record]:
    layouts: dict[str, Layout] = {}
    with path.open("rb") as stream:
        while (header := stream.readline()).endswith(b"\n"):
            facts = json.loads(header)
            kind, body = facts["kind"], stream.read(facts["size"])
            if len(body) < facts["size"]:  # the run was killed as it wrote
                return
            if "fields" in facts:
                layouts[kind] = _layout(kind, json.dumps(facts.pop("fields")))
            shape = len(layouts[kind].fields), facts["rows"]
            split = len(body) - 4 * shape[0] * shape[1]
            checksums = np.frombuffer(body[split:], np.uint32).reshape(shape)
            numbers = np.frombuffer(body[:split], np.float64)
            yield Record(
                layouts[kind], numbers, checksums, facts, facts["step"], _STAGES[kind], stream.tell()
            )


@lru_cache(maxsize=256)
def _layout(kind: str, fields: str) -> Layout:
    return Layout(
        kind,
        tuple(
            Field(name, role, dtype, tuple(shape), length, (file, line))
            for name, role, dtype, shape, length, (file, line) in json.loads(fields)
        ),
    )
