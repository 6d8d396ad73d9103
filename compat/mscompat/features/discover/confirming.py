"""Prove a disagreement in processes that run nothing else, and make its call as small as it can be."""

import math
import time
from collections.abc import Iterator, Sequence
from itertools import count, islice

from msgspec import Struct
from msgspec.structs import replace

from mscompat.features.discover.calls import Array, GeneratedCall
from mscompat.features.discover.outcomes import CallOutcome, OutcomeJudge, Symptom, masked
from mscompat.features.discover.running import SERVERS, CallRunner

_SHRINKING_ROUNDS, _MOST_CANDIDATES, _MOST_COMPILED = 3, 60, 4
# `flaky` needs this many odd runs on the second target before any on the first. If the targets are alike,
# each odd run is as likely on either, so chance does that less than once in 2**7 times.
_ODD_RUNS = 7
_RUNS_FOR_EACH = 3  # a call that is odd less often than this is set aside


class Suspect(Struct):
    call: GeneratedCall
    history: list[str]  # the code of the calls of its name that came before it


class Confirmed(Struct):
    call: GeneratedCall
    symptom: Symptom
    outcomes: tuple[CallOutcome, CallOutcome]
    earlier: list[str] = []  # the code of calls without which it does not differ


class Confirmer:
    def __init__(self, runners: Sequence[CallRunner], judge: OutcomeJudge) -> None:
        self._runners, self._judge = runners, judge

    def first_of(self, suspects: Sequence[Suspect]) -> Confirmed | None:
        for call in (each.call for each in suspects):
            if found := self._proved(self._shrunk(call)) or self._proved(call):
                return found
        return next(filter(None, map(self._after_earlier_calls, suspects)), None)

    def _proved(self, call: GeneratedCall, earlier: Sequence[str] = ()) -> Confirmed | None:
        codes, judge = [*earlier, call.code], self._judge
        # Free memory holds zeros in an undisturbed process, so a call that reads it may be right only there.
        if not (self._symptom(call, codes) or self._symptom(call, codes, disturbance=1)):
            return None
        runs = self._repeated(codes)
        old, new = (self._steady(call, each) for each in runs)
        if old and new and (symptom := judge.symptom(call, old, new)):
            return Confirmed(call, symptom, (old, new), list(earlier))
        return self._flaky(call, runs[0][0]) if runs[0][0].ran and not earlier else None

    def _repeated(self, codes: list[str]) -> list[list[CallOutcome]]:
        """For each target. Some random operators take the clock's second as their seed, so one must pass."""
        rounds = [[runner.last_of(codes) for runner in self._runners]]
        next_second = math.ceil(time.time())
        for disturbance in range(1, SERVERS):
            if disturbance == SERVERS - 1:
                time.sleep(max(next_second - time.time(), 0))
            rounds.append([runner.last_of(codes, disturbance) for runner in self._runners])
        return [list(each) for each in zip(*rounds, strict=True)]

    def _flaky(self, call: GeneratedCall, usual: CallOutcome) -> Confirmed | None:
        """Only the second target moves, and so often that the steadiness of the first is no luck."""
        odd: list[CallOutcome] = []
        for disturbance in count():
            before, after = (runner.last_of([call.code], disturbance) for runner in self._runners)
            if self._judge.symptom(call, usual, after):
                odd.append(after)
            if self._judge.symptom(call, usual, before) or disturbance >= _RUNS_FOR_EACH * (len(odd) + 1):
                return None
            if len(odd) == _ODD_RUNS:
                break
        return Confirmed(call, "flaky", (usual, odd[0]))

    def _symptom(self, call: GeneratedCall, codes: list[str], disturbance: int = 0) -> Symptom | None:
        return self._judge.symptom(call, *(runner.last_of(codes, disturbance) for runner in self._runners))

    def _steady(self, call: GeneratedCall, runs: list[CallOutcome]) -> CallOutcome | None:
        steady: CallOutcome | None = runs[0]
        for other in runs[1:]:
            steady = steady and self._judge.steady_part(call, steady, other)
        return steady

    def _after_earlier_calls(self, suspect: Suspect) -> Confirmed | None:
        """Halve the calls before it, for as long as it still differs."""
        call, earlier = suspect.call, suspect.history

        def suffices(codes: list[str]) -> bool:
            return bool(self._symptom(call, [*codes, call.code]))

        if not (earlier and suffices(earlier)):
            return None
        while len(earlier) > 1:
            half = next(filter(suffices, (earlier[: len(earlier) // 2], earlier[len(earlier) // 2 :])), None)
            if half is None:  # it takes several, which is more likely to be chance or a damaged heap
                return None
            earlier = half
        return self._proved(call, earlier)

    def _shrunk(self, call: GeneratedCall) -> GeneratedCall:
        """The candidates of one round share a process, so the result has yet to be proved."""
        before, after = (runner.last_of([call.code]) for runner in self._runners)
        symptom = self._judge.symptom(call, before, after)
        goal = _likeness(symptom, before, after)
        for _ in range(0 if symptom in (None, "fixed", "crashed") else _SHRINKING_ROUNDS):
            shorter = (each for each in _smaller(call) if len(each.code) < len(call.code))
            tried = list(islice(shorter, _MOST_COMPILED if call.form == "compiled" else _MOST_CANDIDATES))
            outcomes = [runner.run(each.code for each in tried) for runner in self._runners]
            alike = [
                each
                for each, old, new in zip(tried, *outcomes, strict=True)
                if _likeness(self._judge.symptom(each, old, new), old, new) == goal
            ]
            if not alike:
                break
            call = min(alike, key=lambda each: len(each.code))
        return call


def _likeness(symptom: Symptom | None, before: CallOutcome, after: CallOutcome) -> tuple[object, ...]:
    return symptom, masked(before.failure), masked(after.failure)


def _smaller(call: GeneratedCall) -> Iterator[GeneratedCall]:
    if call.form != "plain":
        yield replace(call, form="plain")
    for at in range(len(call.arguments) - 1, 0, -1):
        if call.arguments[at].keyword:
            yield call.with_argument(at, None)
    for shape in dict.fromkeys(each.shape for each in call.arrays if each.size > 1):
        for size in (1, 2, 4):
            for start in range(0, min(12, max(each.size for each in call.arrays)), size):
                yield _cut(call, shape, (size,), start)
    for size in {size for each in call.arrays for size in each.shape if size > 1}:
        for new in {1, size // 2}:
            yield call.with_arrays(
                lambda _, each: replace(each, shape=tuple(new if n == size else n for n in each.shape))  # noqa: B023
            )
    for most in (1, 3):
        yield call.with_arrays(lambda _, each: replace(each, values=each.values[:most]))  # noqa: B023


def _cut(call: GeneratedCall, shape: tuple[int, ...], new: tuple[int, ...], start: int) -> GeneratedCall:
    """The same stretch of each array that has this shape."""

    def cut(_: int, array: Array) -> Array:
        if array.shape != shape:
            return array
        turn = start % len(array.values)
        return replace(array, shape=new, values=array.values[turn:] + array.values[:turn])

    return call.with_arrays(cut)
