"""Run drafts on two targets, and tell whether they show the difference that is being reduced."""

import json
import math
import re
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mscompat.base.errors import SetupError
from mscompat.base.files import TASKS
from mscompat.cases.model import Case, Options
from mscompat.cases.observer import Conditions
from mscompat.features.reduce.draft import Draft
from mscompat.judge.arrays import measure
from mscompat.judge.verdicts import Comparer
from mscompat.probe.cleanup import remove_tree
from mscompat.protocol.sketch import Array, numbers_of
from mscompat.records.observation import Exited, Missing, Observation, Raised, TimedOut, ran
from mscompat.targets.observations import real_cause
from mscompat.targets.target import Target

# By whether jobs are forks, which cost little. On an accelerator each imports MindSpore and opens the device.
_BATCH, _BATCH_SECONDS = {True: 12, False: 60}, {True: 0.5, False: 20.0}
FIRST_TIMEOUT, _LEAST_TIMEOUT, _PATIENCE = 300.0, 20.0, 5
RUNS_OF_GARBAGE = 4  # what is read from freed memory may be right by chance
# A smaller script must keep a tenth of its gap, or else one that is plainly no rounding.
_KEPT, _PLAIN_SHARE, _PLAIN_SIZE = 0.1, 1e-2, 1e-3


@dataclass
class Attempt:
    """What one script did on one target."""

    ending: Observation  # its output there has no arrays
    text: str = ""  # all that it printed
    arrays: list[Array] = field(default_factory=list)
    has_written: bool = False  # a file in its working folder


class Symptom(NamedTuple):
    """How two attempts differ."""

    failures: tuple[str, str]  # of each, without its numbers; empty if it ran
    how: str = ""  # "count", "dtype", "shape", "not finite", "numbers", or empty if it is not in arrays
    has_other_text: bool = False
    size: float = math.inf
    share: float = math.inf  # of the largest element
    shape: tuple[int, ...] = ()  # of the array that differs
    worst: tuple[int, ...] = ()  # the index of its widest gap


@dataclass
class Specimen:
    """A draft that differs, with its last attempt on each target."""

    draft: Draft
    attempts: tuple[Attempt, Attempt]
    symptom: Symptom
    steady: tuple[bool, bool] = (True, True)  # whether each target repeats itself


@dataclass
class ScriptRunner:
    """Runs scripts in forks of one target's server."""

    target: Target
    root: str = ""  # the user's folder, to be kept safe from their own statements
    is_fresh: bool = False  # the scripts import MindSpore themselves, as they set variables first
    timeout: float = FIRST_TIMEOUT
    last_seconds: float = 0.0  # that its last job took, unless that ran out of time

    @property
    def forks(self) -> bool:
        return self.target.info.device == "CPU"

    def run(self, scripts: Sequence[str], keeps_arrays: bool) -> list[Attempt]:
        """At least the first. Each may see what those before it have left in the process."""
        folder = self.target.new_folder()
        try:
            paths = [folder / f"script_{number}.py" for number in range(len(scripts))]
            for path, script in zip(paths, scripts, strict=True):
                path.write_text(script, "utf-8")
            seconds = _BATCH_SECONDS[self.forks]
            orders = {"scripts": list(map(str, paths)), "results": str(folder), "seconds": seconds}
            row = json.dumps({**orders, "keeps_arrays": keeps_arrays})
            options = Options(fresh=self.is_fresh, timeout=self.timeout + seconds)
            task = str(TASKS / "candidates.py")
            case = Case("batch", "function", task, self.root, function="batch", row=row, options=options)
            began = time.monotonic()
            ending = self.target.observe(case, Conditions(imports_mindspore=not self.is_fresh))
            self.last_seconds = 0 if isinstance(ending, TimedOut) else time.monotonic() - began
            journal = folder / "journal"
            lines = journal.read_text("ascii").split("\n")[:-1] if journal.exists() else []
            attempts = [_attempt(json.loads(each)) for each in lines]
        finally:
            remove_tree(str(folder))
        # A crash may be the doing of any script so far, so it counts only against the first.
        return attempts or [Attempt(Exited(1, []) if isinstance(ending, Raised) else ending)]


def _attempt(event: dict[str, Any]) -> Attempt:
    ending = Exited(0, event["rest"] or [""])
    if error := event["error"]:
        ending = Exited(1, ending.stdout, error=error["type"], cause=real_cause(error["message"]))
    return Attempt(ending, event["text"], [np.load(each) for each in event["arrays"]], event["wrote"])


def symptom_of(before: Attempt, after: Attempt, comparer: Comparer) -> Symptom | None:
    """None if they are alike."""
    if not (ran(before.ending) and ran(after.ending)):
        is_alike = comparer.alike(before.ending, after.ending)
        return None if is_alike else Symptom((failure_of(before.ending), failure_of(after.ending)))
    found = Symptom(("", ""), has_other_text=not comparer.alike(before.ending, after.ending))
    if len(before.arrays) != len(after.arrays):
        return found._replace(how="count")
    for old, new in zip(before.arrays, after.arrays, strict=True):
        if (old.dtype, old.shape) != (new.dtype, new.shape):
            return found._replace(how="dtype" if old.dtype != new.dtype else "shape")
        gap = measure(numbers_of(old), numbers_of(new), comparer.tolerance.of(str(old.dtype)))
        share = gap.size / gap.scale if gap and gap.scale else math.inf
        if gap and gap.beyond and (not found.how or gap.size > found.size):
            worst = tuple(map(int, np.unravel_index(gap.at * old.size // len(numbers_of(old)), old.shape)))
            how = "numbers" if math.isfinite(gap.size) else "not finite"
            found = found._replace(how=how, size=gap.size, share=share, shape=old.shape, worst=worst)
    return found if found.how or found.has_other_text else None


def failure_of(ending: Observation) -> str:
    """Enough to tell one error from another, and nothing that changes as the sizes do."""
    if ran(ending):
        return ""
    if not isinstance(ending, Exited | Raised):
        return type(ending).__name__
    words = re.findall(r"[A-Za-z_]+", re.sub(r"\S*/\S*|\[[^]]*\]|\([^)]*\)", "", ending.cause))
    return f"{ending.error if isinstance(ending, Exited) else ending.type}: {' '.join(words[:8])}"


class DraftTester:
    """Tries drafts on both targets. Whoever makes one must close it."""

    def __init__(self, runners: Sequence[ScriptRunner], comparer: Comparer, context: Sequence[str]) -> None:
        """`context` are the statements with which every script chooses its device and mode."""
        self.runners, self.comparer, self.context = runners, comparer, context
        self._first_timeout = runners[0].timeout
        self._forks = all(each.forks for each in runners)
        self._threads = ThreadPoolExecutor(2 if self._forks else 1)  # two jobs cannot share an accelerator
        self._folder = runners[0].target.new_folder()
        self._stored: dict[int, tuple[Array, str]] = {}  # by id, so each array is held too
        self._tried: set[str] = set()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)  # a job ends when its target is closed

    def examine(self, draft: Draft) -> Specimen | None:
        """For a first draft: how it differs, if it does, and which targets repeat themselves on it."""
        script = self._script(draft)
        if script in self._tried:
            return None
        self._tried.add(script)
        self._limit_to(self._first_timeout)
        first = self._run([script], draft)[0]
        for ending in (each.ending for each in first if isinstance(each.ending, Missing)):
            raise SetupError(ending.reason)
        seconds = max(each.last_seconds for each in self.runners)
        self._limit_to(min(self._first_timeout, max(_LEAST_TIMEOUT, _PATIENCE * seconds)))
        if not (symptom := symptom_of(*first, self.comparer)):
            return None
        again = [self._run([script], draft)[0] for _ in range(2)]
        old, new = (all(self._are_alike(first[side], each[side]) for each in again) for side in (0, 1))
        return Specimen(draft, first, symptom, (old, new)) if old or new else None

    def first_like(
        self, drafts: Iterable[Draft], model: Specimen, deadline: float
    ) -> tuple[int, Specimen] | None:
        """The first of the drafts that differs as `model` does, with its position."""
        untried = self._untried(drafts)
        waiting: list[tuple[int, Draft, str]] = []
        # The user's own statements may leave anything in a process.
        size = 1 if model.draft.is_users else _BATCH[self._forks]
        while time.monotonic() < deadline and (waiting := [*waiting, *islice(untried, size - len(waiting))]):
            for attempts in self._run([script for _, _, script in waiting], model.draft):
                at, draft, _ = waiting.pop(0)
                if found := self._confirmed(Specimen(draft, attempts, model.symptom, model.steady), model):
                    self._tried -= {script for _, _, script in waiting}
                    return at, found
        self._tried -= {script for _, _, script in waiting}
        return None

    def _untried(self, drafts: Iterable[Draft]) -> Iterator[tuple[int, Draft, str]]:
        for at, draft in enumerate(drafts):
            try:
                script = self._script(draft)
            except SyntaxError:  # the passes do not know what is valid
                continue
            if script not in self._tried:
                self._tried.add(script)
                yield at, draft, script

    def _confirmed(self, seen: Specimen, model: Specimen) -> Specimen | None:
        """Only what it also does alone in a process counts."""
        attempts = seen.attempts
        for _ in range(1 if all(model.steady) else RUNS_OF_GARBAGE):
            if not self._like(attempts, model):
                return None
            earlier, (attempts,) = attempts, self._run([self._script(seen.draft)], seen.draft)
            if not all(map(self._are_alike, *(_where(model.steady, each) for each in (earlier, attempts)))):
                return None
        symptom = self._like(attempts, model)
        return Specimen(seen.draft, attempts, symptom, model.steady) if symptom else None

    def _like(self, attempts: tuple[Attempt, Attempt], model: Specimen) -> Symptom | None:
        """Their symptom, unless it is of another kind: a smaller script easily meets another difference."""
        found, wanted = symptom_of(*attempts, self.comparer), model.symptom
        if not found or found.failures != wanted.failures:
            return None
        if _has_address(attempts) and not _has_address(model.attempts):
            return None
        if any(found.failures):
            sides = zip(attempts, model.attempts, found.failures, strict=True)
            return found if all(failure or new.text or not old.text for new, old, failure in sides) else None
        if is_visible(model.attempts) and not is_visible(attempts):
            return None
        kinds = {found.how, wanted.how}
        is_garbage = not all(model.steady) and kinds <= {"numbers", "not finite"}
        if (len(kinds) > 1 and not is_garbage) or found.has_other_text != wanted.has_other_text:
            return None
        is_wide = found.share >= min(_KEPT * wanted.share, _PLAIN_SHARE)
        return found if is_wide and found.size >= min(_KEPT * wanted.size, _PLAIN_SIZE) else None

    def _limit_to(self, seconds: float) -> None:
        for runner in self.runners:
            runner.timeout = seconds

    def _are_alike(self, one: Attempt, other: Attempt) -> bool:
        return symptom_of(one, other, self.comparer) is None

    def _run(self, scripts: list[str], draft: Draft) -> list[tuple[Attempt, Attempt]]:
        jobs = [self._threads.submit(each.run, scripts, not draft.is_users) for each in self.runners]
        return list(zip(jobs[0].result(), jobs[1].result(), strict=False))

    def _script(self, draft: Draft) -> str:
        return draft.script(self.context, self._store)

    def _store(self, array: Array) -> str:
        if id(array) not in self._stored:
            with tempfile.NamedTemporaryFile(suffix=".npy", dir=self._folder, delete=False) as file:
                np.save(file, array)
            self._stored[id(array)] = array, file.name
        return self._stored[id(array)][1]

    def forget(self) -> None:
        """Begin anew, for another difference."""
        self._tried.clear()
        while self._stored:
            Path(self._stored.popitem()[1][1]).unlink()


def is_visible(attempts: tuple[Attempt, Attempt]) -> bool:
    """Whether someone who runs it sees the difference. NumPy prints only the corners of a large array."""
    return attempts[0].text != attempts[1].text or not all(ran(each.ending) for each in attempts)


def _has_address(attempts: Iterable[Attempt]) -> bool:
    """An object that is printed with its address differs by that alone."""
    return any(" at 0x" in each.text for each in attempts)


def _where(wanted: Sequence[bool], attempts: Sequence[Attempt]) -> list[Attempt]:
    return [each for is_wanted, each in zip(wanted, attempts, strict=True) if is_wanted]
