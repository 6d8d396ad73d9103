"""Run the script on a target, in a fresh copy of its project, and keep what it traced within a disk cap."""

import dataclasses
import json
import math
import os
import shutil
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from mscompat.cases.model import Case, Options
from mscompat.errors import SetupError
from mscompat.records.observation import Missing, Observation, ran
from mscompat.records.results import Execution
from mscompat.targets.live import Endpoint, LiveObserver
from mscompat.targets.script_copy import ScriptCopy
from mscompat.targets.workspace import Site, Workspace
from mscompat.trace.command import Command
from mscompat.trace.inside.orders import Orders
from mscompat.trace.reading import Record, records

NO_LIMIT = 1 << 60
IDLE_SECONDS = 600  # without a new record
_TRACES_IN_CAP, _STORES_IN_CAP = 16, 4


@dataclass
class Run:
    side: int  # which of the two targets
    orders: Orders
    ending: Observation
    seconds: float
    remarks: dict[str, list[Any]]
    execution: Execution | None

    def records(self) -> Iterator[Record]:
        return (each for each in records(Path(self.orders.records)) if each.kind != "end")

    @property
    def has_failed(self) -> bool:
        return not ran(self.ending)

    @property
    def is_full(self) -> bool:
        return self.stopped_by == "disk"

    @property
    def stopped_by(self) -> Literal["steps", "disk"] | None:
        return next(iter(self.remarks["stopped"]), None)

    @cached_property
    def last_step(self) -> int:
        """The last one that it took, or began."""
        return max((each.written_at for each in self.records() if each.kind != "batch"), default=0)

    @property
    def limit(self) -> int:
        """The last step to compare."""
        return NO_LIMIT if self.orders.steps is None else self.orders.steps

    @property
    def cut_at(self) -> float:
        """From this step on it may lack records, as it did not run to its end."""
        if self.has_failed or self.is_full:
            return self.last_step
        return self.limit if self.stopped_by else math.inf

    def discard(self) -> None:
        os.unlink(self.orders.records)


class _Copies(Workspace):
    """Every run finds the project as the user left it, and at the same path."""

    def __init__(self, command: Command, links: Collection[str], scratch: Path) -> None:
        super().__init__(scratch)
        self._command = command
        self._of_folders = {
            folder: ScriptCopy(folder, links, scratch / f"project{at}")
            for at, folder in enumerate(command.folders)
        }
        self.paths = {folder: copy.folder for folder, copy in self._of_folders.items()}
        self.shown = {
            str(place): os.path.relpath(folder, command.cwd) if at == 0 else str(folder)
            for at, (folder, copy) in enumerate(self.paths.items())
            for place in (copy, folder)
        }

    @contextmanager
    def site(self, case: Case) -> Iterator[Site]:
        for copy in self._of_folders.values():
            copy.restore()
        root = self._command.folders[0]
        cwd = self.paths[root] / self._command.cwd.relative_to(root)
        cwd.mkdir(parents=True, exist_ok=True)
        with super().site(Case(case.id, "function", root=str(self.paths[root]))) as bare:
            places = {**bare.placeholders, **{str(copy): "<project>" for copy in self.paths.values()}}
            yield dataclasses.replace(bare, cwd=cwd, placeholders=places)


@dataclass(frozen=True)
class Limits:
    steps: int | None
    seconds: float | None  # for a whole run; without them, a run may last for as long as it makes progress
    disk_bytes: int


class Runner:
    def __init__(self, command: Command, links: Collection[str], scratch: Path, limits: Limits) -> None:
        self.command, self.limits = command, limits
        self.seed: int | None = None
        self.no_dropout = False
        self.endpoints: Sequence[Endpoint] = ()
        self.say: Callable[[str], None] = lambda _: None
        self.count = 0
        self._copies = _Copies(command, links, scratch)
        self._kept = scratch / "traces"
        self._kept.mkdir()

    def name(self, side: int) -> str:
        return self.endpoints[side].info.name

    @property
    def store_bytes(self) -> int:
        """What the next run may keep in whole values."""
        return max(0, min(self.limits.disk_bytes // _STORES_IN_CAP, self._room() - self._trace_bytes()))

    def run(self, side: int, why: str, orders: Orders, shims: Sequence[str] = ()) -> Run:
        """`shims` make this side like the other, beside any that it already has."""
        self.count += 1
        files = {kind: str(self._kept / f"{self.count}.{kind}") for kind in ("records", "remarks")}
        for path in files.values():
            Path(path).touch()
        steps = [each for each in (orders.steps, self.limits.steps) if each is not None]
        orders = dataclasses.replace(
            orders,
            records=files["records"],
            remarks=files["remarks"],
            max_bytes=min(self._trace_bytes(), self._room()),
            folders=self._copies.shown,
            steps=min(steps, default=None),
            store=str(self._kept),
            max_store_bytes=self.store_bytes,
        )
        self.say(f"{self.name(side)}: {why}")
        started = time.monotonic()
        ending, execution = self._observe(side, orders, shims, self.limits.seconds)
        remarks = defaultdict(list)
        for text in Path(orders.remarks).read_text("ascii").split("\n")[:-1]:
            for topic, what in json.loads(text).items():
                remarks[topic].append(what)
        return Run(side, orders, ending, time.monotonic() - started, remarks, execution)

    def run_untraced(self, side: int, seconds: float) -> Observation:
        self.count += 1
        self.say(f"{self.name(side)}: running it without tracing")
        return self._observe(side, Orders(), (), seconds)[0]

    def _observe(
        self, side: int, orders: Orders, shims: Sequence[str], seconds: float | None
    ) -> tuple[Observation, Execution | None]:
        path = self._kept / "orders.json"
        orders = dataclasses.replace(orders, seed=self.seed, no_dropout=self.no_dropout)
        path.write_text(json.dumps(dataclasses.asdict(orders)))
        own = self.endpoints[side].info.shims
        only = [*(own.applied if own else ()), *shims]
        like = own.like if own else self.endpoints[1 - side].info.release
        variables = {} if self.seed is None else {"PYTHONHASHSEED": str(self.seed)}
        case = Case(str(self.command), "script", options=Options(env=variables))
        with closing(LiveObserver(self.endpoints[side], self._copies, seconds or IDLE_SECONDS)) as observer:
            ending = observer.observe_with(
                case,
                command=self.command.within(self._copies.paths),
                any_output=True,
                trace=str(path),
                progress=None if seconds else orders.records,
                shims={"like": like, "only": only} if only else None,
            )
        if isinstance(ending, Missing):
            raise SetupError(f"{self.name(side)}: {ending.reason}")
        return ending, observer.last_execution

    def _trace_bytes(self) -> int:
        return self.limits.disk_bytes // _TRACES_IN_CAP

    def _room(self) -> int:
        used = sum(entry.stat().st_size for entry in os.scandir(self._kept))
        return min(self.limits.disk_bytes - used, shutil.disk_usage(self._kept).free // 2)
