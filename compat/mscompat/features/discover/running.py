"""Have one target work through a list, past any crash. What it gave is kept in a journal, for a later run."""

import hashlib
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

import msgspec
from msgspec import Struct

from mscompat.base.errors import SetupError
from mscompat.base.files import TASKS
from mscompat.cases.model import Case, Options
from mscompat.cases.observer import PLAIN, Conditions
from mscompat.features.discover.calls import GeneratedCall
from mscompat.features.discover.outcomes import CallOutcome
from mscompat.features.discover.surface import OperatorSurface
from mscompat.probe.cleanup import remove_tree
from mscompat.records.observation import Exited, Killed, Observation, Returned, summarize
from mscompat.targets.target import Target

# Of each target. The forks of one server have the same addresses and the same stale bytes in memory, so a
# call that reads those repeats itself in all of them. Only runs from different servers are independent.
SERVERS = 4
# For one call. An accelerator first opens its device, and may compile a kernel.
_SECONDS, _DEVICE_SECONDS = 10, 300
_BULK_CPU_SECONDS = 3  # ends an endless loop sooner. A call is confirmed without this limit
_JOB_SECONDS = 3600.0
T = TypeVar("T")


class _Line(Struct, Generic[T]):
    key: str
    outcome: T


class _Examples(Struct):
    calls: list[GeneratedCall] = []


def digest_of(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts, order="deterministic")).hexdigest()[:16]


def surface_of(target: Target) -> OperatorSurface:
    path = target.new_folder() / "surface.json"
    ending = _observe(target, "surface", path)
    if not isinstance(ending, Returned):
        raise SetupError(f"{target.info.name} could not list its operators: {summarize(ending)}")
    return msgspec.json.decode(path.read_bytes(), type=OperatorSurface)


class CallRunner:
    def __init__(self, target: Target, stem: Path) -> None:
        """The names of its journals start with `stem`."""
        self._target, self._stem = target, stem
        self.name = target.info.name

    def examples(self, families: Iterable[list[str]]) -> list[list[GeneratedCall]]:
        """For each list of paths: the calls of any of them, in the examples of the first."""
        work = [" ".join(each) for each in families]
        return [each.calls for each in self._outcomes("examples", work, _Examples, "examples", 0)]

    def run(self, codes: Iterable[str], disturbance: int = 0) -> list[CallOutcome]:
        """In turn, in a new process. Each `disturbance` has other seeds, addresses and free memory.

        From `SERVERS` on, the process imports MindSpore itself, which takes seconds.
        """
        return self._outcomes("calls", list(codes), CallOutcome, f"calls-{disturbance}", disturbance)

    def last_of(self, codes: list[str], disturbance: int = 0) -> CallOutcome:
        """What the last one gives in a process that runs just these."""
        label = f"alone-{digest_of(codes, disturbance)}"
        return self._outcomes("calls", codes, CallOutcome, label, disturbance)[-1]

    def _outcomes(self, job: str, work: list[str], kind: type[T], label: str, disturbance: int) -> list[T]:
        journal = self._stem.with_name(f"{self._stem.name}-{label}")
        keys, reader = [digest_of(each) for each in work], _JournalReader(journal, kind)
        known = reader.read()
        while left := {key: each for key, each in zip(keys, work, strict=True) if key not in known}:
            ending = self._start(job, left, journal, disturbance)
            reader.read()
            first = next((key for key in left if key not in known), None)
            has_died = isinstance(ending, Killed | Exited)
            # A job may also end between two calls, where MindSpore raises a late error. The next goes on.
            if first == next(iter(left)) and not has_died:
                raise SetupError(f"{self.name} could not run the calls: {summarize(ending)}")
            if first and has_died:  # if that was the doing of an earlier call, the repeats will show it
                how = re.sub("killed by SIG(ALRM|PROF)", "no answer in time", summarize(ending))
                with journal.open("ab") as file:
                    file.write(b"\n" + msgspec.json.encode(_Line(first, {"died": how})) + b"\n")
                reader.read()
        return [known[key] for key in keys]

    def _start(self, job: str, work: dict[str, str], journal: Path, disturbance: int) -> Observation:
        folder, is_cpu = self._target.new_folder(), self._target.info.device == "CPU"
        orders = {
            "work": work,
            "journal": str(journal),
            "disturbance": disturbance,
            "seconds": _SECONDS if is_cpu else _DEVICE_SECONDS,
            "cpu_seconds": _BULK_CPU_SECONDS if is_cpu and len(work) > 2 else 0,
        }
        try:
            (folder / "orders.json").write_bytes(msgspec.json.encode(orders))
            return _observe(self._target, job, folder / "orders.json", Conditions(attempt=disturbance))
        finally:
            remove_tree(str(folder))


class _JournalReader(Generic[T]):
    """Reads each line once, however often a crash makes the target start again."""

    def __init__(self, path: Path, kind: type[T]) -> None:
        self._path, self._decoder = path, msgspec.json.Decoder(_Line[kind])  # type: ignore[valid-type]
        self._offset = 0
        self._outcomes: dict[str, T] = {}
        path.touch()

    def read(self) -> dict[str, T]:
        """Always the same dict, with what has been added to the file."""
        with self._path.open("rb") as file:
            file.seek(self._offset)
            for text in file:
                with suppress(msgspec.DecodeError):  # empty, or cut short by a crash
                    line = self._decoder.decode(text)
                    self._outcomes[line.key] = line.outcome
            self._offset = file.tell()
        return self._outcomes


def _observe(target: Target, job: str, path: Path, conditions: Conditions = PLAIN) -> Observation:
    task, row = str(TASKS / "discover" / f"{job}.py"), json.dumps(str(path))
    options = Options(timeout=_JOB_SECONDS, fresh=conditions.attempt >= SERVERS)
    return target.observe(Case(job, "function", task, function="run", row=row, options=options), conditions)
