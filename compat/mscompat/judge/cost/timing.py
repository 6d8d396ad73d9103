"""Run a case on two targets in turn, to confirm a rise in its cost and to profile it."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from statistics import median

from msgspec.structs import replace

from mscompat.cases.model import Case
from mscompat.cases.observer import Conditions, Observer
from mscompat.judge.cost.layers import Part, best_of, culprits, layers_of, origin_of, parts_of
from mscompat.judge.cost.rule import QUANTITIES, Answer, Threshold, amount, typical_ratio
from mscompat.protocol.job import Timing
from mscompat.records.observation import ran, summarize
from mscompat.records.results import Cost, Measure, Quantity
from mscompat.records.usage import Profile, Usage

_PATIENCE, _LEAST_SECONDS = 20, 120  # a rerun may take so many times as long as the slowest run, or so long
_EXPLAINED = 1 / 3  # of a rise: if uncompiled layers show less, the rest is the compiler's doing
_UNCOMPILED = "its compiled code was run uncompiled to time the layers"
_ONLY_COMPILED = "its layers do not show the rise when they run uncompiled"
_SYNCHRONISED = "on the device, each operator was waited for to time the layers"


class Untimed(Exception):
    """A run that was to be timed has failed. The message says how."""


def fingerprint_of(measure: Measure) -> str:
    """For `accept` entries. No figure goes into it, as none is the same in two runs."""
    return ":".join(hashlib.sha256(f"{word} {measure}".encode()).hexdigest()[:8] for word in ("less", "more"))


def timed(case: Case, observer: Observer, timing: Timing, earlier: Sequence[Usage]) -> Usage:
    """Nothing is captured that would show progress, so the `earlier` runs set the time limit."""
    if earlier:
        seconds = max(_LEAST_SECONDS, _PATIENCE * max(each.with_start_up for each in earlier))
        case = replace(case, options=replace(case.options, timeout=max(seconds, case.options.timeout or 0)))
    observation = observer.observe(case, Conditions(timing=timing))
    if not ran(observation):
        raise Untimed(f"on {observer.info.name}: {summarize(observation)}")
    if observer.last_usage is None:
        raise Untimed(f"on {observer.info.name}: it ran no Python process to its end")
    return observer.last_usage


@dataclass
class TimedPair:
    """Two targets' timed runs of one case. What is found so far is kept in the fields, in case of Ctrl-C."""

    case: Case
    observers: Sequence[Observer]
    threshold: Threshold
    say: Callable[[str], None]
    runs: tuple[list[Usage], list[Usage]] = field(default_factory=lambda: ([], []))
    parts: list[Part] = field(default_factory=list)  # from the profiles
    notes: list[str] = field(default_factory=list)  # on the profiles

    def answer(self, quantity: Quantity) -> Answer:
        return self.threshold.has_risen(*self.runs, quantity)

    def is_undecided(self, quantities: Sequence[Quantity] = QUANTITIES) -> bool:
        """One clock is enough to show that time has risen."""
        answers = {each: self.answer(each) for each in quantities}
        of_time = {answer for each, answer in answers.items() if each != "peak memory"}
        is_time_open = Answer.MAYBE in of_time and Answer.YES not in of_time
        return is_time_open or answers.get("peak memory") == Answer.MAYBE

    def add_pair(self) -> None:
        for runs, usage in zip(
            self.runs, self._run_both("alone", "timing it", len(self.runs[0])), strict=True
        ):
            runs.append(usage)

    def costs(self) -> list[Cost]:
        """The confirmed rises. Of two clocks, the one that rose more stands for time."""
        found: dict[Measure, Cost] = {}
        for quantity in sorted(QUANTITIES, key=lambda each: typical_ratio(*self.runs, each)):
            if self.answer(quantity) == Answer.YES:
                measure: Measure = "memory" if quantity == "peak memory" else "time"
                before, after = (median(amount(each, quantity) for each in runs) for runs in self.runs)
                found[measure] = Cost(
                    measure=measure,
                    ratio=round(typical_ratio(*self.runs, quantity), 2),
                    origins=[],
                    quantity=quantity,
                    before=round(before, 3),
                    after=round(after, 3),
                    pairs=len(self.runs[0]),
                    fingerprint=fingerprint_of(measure),
                )
        return sorted(found.values(), key=lambda each: each.measure != "time")

    def profile(self, costs: Sequence[Cost]) -> None:
        """Fill in `parts`, and the origins of the costs."""
        try:
            if not self._profile("uncompiled", costs):
                return
            self.notes.append(_UNCOMPILED)
            unexplained = [each for each in costs if not self._is_explained(each)]
            why = _ONLY_COMPILED
        except Untimed as error:
            unexplained, why = list(costs), f"it could not be run uncompiled ({error})"
            if self.parts:
                return
        if unexplained or not self.parts:
            try:
                self._profile("layers", unexplained)
                self.notes[:] = [*(each for each in self.notes if each != _UNCOMPILED), why]
            except Untimed as error:
                self.notes.append(f"its layers could not be timed ({error})")

    def _profile(self, timing: Timing, costs: Sequence[Cost]) -> bool:
        """Gives whether the program has compiled code."""
        profiles = self._profiles(timing, 0)
        self._blame(profiles, costs)
        if any(len(each.origins) > 1 and each.measure == "time" for each in costs):  # one may be noise
            self._blame(list(map(best_of, profiles, self._profiles(timing, 1))), costs)
        if self.observers[1].info.device not in (None, "CPU") and _SYNCHRONISED not in self.notes:
            self.notes.append(_SYNCHRONISED)
        return any(each.has_compiled for each in profiles)

    def _profiles(self, timing: Timing, turn: int) -> list[Profile]:
        usages = self._run_both(timing, "timing its layers", turn)
        return [each.profile or Profile([], has_compiled=False, sees_backward=True) for each in usages]

    def _blame(self, profiles: Sequence[Profile], costs: Sequence[Cost]) -> None:
        self.parts = parts_of(*profiles)
        for cost in costs:
            found = culprits(self.parts, cost.quantity, self.threshold.ratio)
            cost.origins = [origin_of(each, self.parts, cost.quantity) for each in found]
            cost.layers = layers_of(self.parts, cost.origins)

    def _is_explained(self, cost: Cost) -> bool:
        found = culprits(self.parts, cost.quantity, self.threshold.ratio)
        return sum(each.rise(cost.quantity) for each in found) >= _EXPLAINED * (cost.after - cost.before)

    def _run_both(self, timing: Timing, why: str, turn: int) -> list[Usage]:
        """The order alternates, so that a machine that grows busier favours neither target."""
        usages = {}
        for side in (1, 0) if turn % 2 else (0, 1):
            self.say(f"{self.observers[side].info.name}: {why}")
            usages[side] = timed(self.case, self.observers[side], timing, [*self.runs[0], *self.runs[1]])
        return [usages[0], usages[1]]
