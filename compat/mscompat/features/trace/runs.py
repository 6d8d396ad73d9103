"""Run the script on a target, in a fresh copy of its project, and read its capture as records of steps."""

import dataclasses
import math
import os
import shutil
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from msgspec.structs import replace

from mscompat.base.errors import SetupError
from mscompat.base.redaction import Redactor
from mscompat.base.settings import Settings
from mscompat.cases.command import Command
from mscompat.cases.model import Case, Options
from mscompat.cases.observer import Conditions
from mscompat.features.trace.result import Stage
from mscompat.probe.capture.weights import STATE
from mscompat.probe.cleanup import remove_tree
from mscompat.protocol.job import CaptureOptions, ShimChoice
from mscompat.protocol.sketch import SHORT, Array, level_for, sketch
from mscompat.records.observation import Missing, Observation, ran
from mscompat.records.results import Execution, FailedAt
from mscompat.targets.captures.records import Layout, Stream, array_at, numbers_of, streams_in
from mscompat.targets.captures.values import Seen, Updates
from mscompat.targets.pool import TargetPool
from mscompat.targets.project_copy import files_under
from mscompat.targets.spec import Spec
from mscompat.targets.workspace import Workspace

NO_LIMIT = 1 << 60
# One run's capture may take a sixteenth of `--disk`, and the whole values that it keeps a quarter.
_TRACES_IN_CAP, _STORES_IN_CAP = 16, 4
_LOOKAHEAD = 64  # the most records between a call and the step that it turns out to belong to
STAGES: dict[str, Stage] = {
    "batch": "data",
    "end": "data",
    "inputs": "data",
    "init": "init",
    "forward": "forward",
    "gradients": "update",
    "weights": "update",
    "call": "eval",
    "metric": "eval",
}


@dataclass
class Record:
    """One event of a run, such as a batch, a forward pass or an update, with its values."""

    layout: Layout
    seen: list[Seen]  # by field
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
        return (
            float(self.sketch(0)[0]) if self.stage == "forward" and self.seen and self.is_number(0) else None
        )

    @property
    def checksums(self) -> Array:
        """Of a batch, by column and row."""
        if "checksums" not in self.facts or not self.seen:
            return np.zeros((len(self.seen), 0), np.uint32)
        return array_at(self.seen[0].value.source, self.facts["checksums"]).reshape(len(self.seen), -1)

    def is_float(self, at: int) -> bool:
        return "float" in self.layout.fields[at].dtype

    def is_number(self, at: int) -> bool:
        return math.prod(self.layout.fields[at].shape) == 1 and len(self.sketch(at)) == 1

    def stage_of(self, at: int) -> Stage:
        return "state" if self.kind == "weights" and self.layout.fields[at].role == STATE else self.stage

    def sketch(self, at: int) -> Array:
        numbers = numbers_of(self.seen[at].value)
        assert numbers is not None
        return sketch(numbers, level_for(len(numbers), SHORT))[1]


def _read_records(stream: Stream) -> Iterator[Record]:
    """The records of a stream, each with its step and stage.

    A call looks like an evaluation when it is written. If its result or input goes into a step, that step
    claims it as its forward pass. So records are held back until no claim can come.
    """
    waiting: deque[Record] = deque()
    updates = Updates()
    for layout, values, facts, position in stream.records():
        seen = list(map(updates.seen, values))
        if layout.kind not in STAGES:
            continue
        record = Record(layout, seen, facts, facts["step"], STAGES[layout.kind], position)
        if claims := facts.get("claims"):
            for call in (each for each in waiting if each.facts.get("number") in claims):
                call.stage, call.step = "forward", record.step
        waiting.append(record)
        if len(waiting) > _LOOKAHEAD:
            yield waiting.popleft()
    yield from waiting


@dataclass
class TracedRun:
    """A finished run. Its records are those of one process or thread: `options.stream`, or the main one."""

    side: int  # which of the two targets
    options: CaptureOptions
    ending: Observation
    seconds: float
    execution: Execution | None
    failed_at: FailedAt | None = None

    @cached_property
    def streams(self) -> dict[str, Stream]:
        return {stream.name: stream for stream in streams_in(self.options.folder)}

    @cached_property
    def remarks(self) -> dict[str, list[Any]]:
        """What the capture noted beside the values, by topic, from all streams."""
        remarks: dict[str, list[Any]] = defaultdict(list)
        for stream in self.streams.values():
            for topic, said in stream.remarks.items():
                remarks[topic] += said
        return remarks

    def of(self, stream: str) -> "TracedRun":
        """The same run, with the records of another stream."""
        return dataclasses.replace(self, options=dataclasses.replace(self.options, stream=stream))

    def records(self, with_ends: bool = False) -> Iterator[Record]:
        stream = self.streams.get(self.options.stream or "")
        return (each for each in (_read_records(stream) if stream else ()) if with_ends or each.kind != "end")

    @property
    def has_failed(self) -> bool:
        # A launcher may exit with an error only because we stopped its child.
        return not (ran(self.ending) or self.stopped_by)

    @property
    def is_full(self) -> bool:
        return self.stopped_by == "disk"

    @property
    def stopped_by(self) -> Literal["steps", "disk"] | None:
        return next(iter(self.remarks["stopped"]), None)

    @cached_property
    def last_step(self) -> int:
        """The last step that it began. Batches do not count, as they are read ahead."""
        return max((each.written_at for each in self.records() if each.kind != "batch"), default=0)

    @property
    def limit(self) -> int:
        """The last step to compare."""
        return NO_LIMIT if self.options.steps is None else self.options.steps

    @property
    def cut_at(self) -> float:
        """From this step on it may lack records, as it did not run to its end."""
        if self.has_failed or self.is_full:
            return self.last_step
        return self.limit if self.stopped_by else math.inf

    def discard(self) -> None:
        remove_tree(self.options.folder)


@dataclass(frozen=True)
class TraceRequest:
    specs: Sequence[Spec]
    settings: Settings
    command: Command
    steps: int | None
    seconds: float | None  # for a whole run; without them, a run may last for as long as it makes progress
    disk_bytes: int
    replay: tuple[str, ...]
    seed: int | None
    shims: bool
    no_dropout: bool


class TraceRunner:
    """Makes each run of a trace, within the limits. Side 0 is the first target, and side 1 the second."""

    def __init__(self, request: TraceRequest, pool: TargetPool, say: Callable[[str], None]) -> None:
        self.request, self.say = request, say
        self.case = request.command.case(Redactor(pool.settings).text)
        self.endpoints = pool.confirm()
        self.count = 0
        # One workspace for both, as a run may take the values that a run on the other target kept.
        self._workspace = Workspace(pool.scratch, pool.settings)
        self.targets = [pool.connect(each, self._workspace, captures=True) for each in self.endpoints]

    def name(self, side: int) -> str:
        return self.endpoints[side].info.label

    @property
    def store_bytes(self) -> int:
        """What the next run may keep in whole values."""
        return max(0, min(self.request.disk_bytes // _STORES_IN_CAP, self._room() - self._trace_bytes()))

    def run(self, side: int, why: str, options: CaptureOptions, shims: Sequence[str] = ()) -> TracedRun:
        """`shims` make this side like the other, beside any that it already has."""
        steps = [each for each in (options.steps, self.request.steps) if each is not None]
        options = dataclasses.replace(
            options,
            max_bytes=max(1, min(self._trace_bytes(), self._room())),
            steps=min(steps, default=None),
            store=str(self._workspace.kept),
            max_store_bytes=self.store_bytes,
        )
        self.say(f"{self.name(side)}: {why}")
        return self._observe(side, options, shims, self.request.seconds)

    def run_untraced(self, side: int, seconds: float) -> Observation:
        self.say(f"{self.name(side)}: running it without tracing")
        return self._observe(side, CaptureOptions(), (), seconds).ending

    def case_within(self, seconds: float | None) -> Case:
        return replace(self.case, options=Options(timeout=seconds))

    def _observe(
        self, side: int, options: CaptureOptions, shims: Sequence[str], seconds: float | None
    ) -> TracedRun:
        self.count += 1
        request = self.request
        seed = options.seed if request.seed is None else request.seed
        options = dataclasses.replace(options, seed=seed, no_dropout=request.no_dropout, stops_when_full=True)
        own = self.endpoints[side].info.shims
        only = [*(own.applied if own else ()), *shims]
        like = own.like if own else str(self.endpoints[1 - side].info.release)
        shimmed, is_first = ShimChoice(like, only) if only else None, options.finish_passes
        conditions = Conditions(**vars(options), shims=shimmed, keeps_log=is_first)
        case, started = self.case_within(seconds), time.monotonic()
        with closing(self.targets[side]) as target:
            ending = target.observe(case, conditions)
        if isinstance(ending, Missing):
            raise SetupError(f"{self.name(side)}: {ending.reason}")
        options = dataclasses.replace(options, folder=target.last_capture_folder)
        return TracedRun(
            side, options, ending, time.monotonic() - started, target.last_execution, target.last_failed_at
        )

    def _trace_bytes(self) -> int:
        return self.request.disk_bytes // _TRACES_IN_CAP

    def _room(self) -> int:
        kept = self._workspace.kept
        used = sum(map(os.path.getsize, files_under(str(kept))))
        return min(self.request.disk_bytes - used, shutil.disk_usage(kept).free // 2)
