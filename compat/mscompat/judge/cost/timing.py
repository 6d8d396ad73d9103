"""Run a case on two targets in turn, to confirm a rise in its cost and to profile it."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from statistics import median

from msgspec.structs import replace

from mscompat.base.redaction import Redactor
from mscompat.base.settings import Settings
from mscompat.cases.model import Case
from mscompat.cases.observer import Conditions, Observer
from mscompat.judge.cost.layers import Part, best_of, culprits, layers_of, origin_of, parts_of
from mscompat.judge.cost.rule import QUANTITIES, Answer, Threshold, amount, typical_ratio
from mscompat.protocol.job import Timing
from mscompat.records.observation import ran, summarize
from mscompat.records.results import Cost, Measure, Quantity
from mscompat.records.usage import Profile, Usage

_PATIENCE, _LEAST_SECONDS = 20, 120  # a rerun may take so many times as long as the slowest run, or so long
_EXPLAINED = 0.2  # of a rise: if uncompiled layers show less, the rest is the compiler's doing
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
    settings: Settings
    say: Callable[[str], None]
    runs: tuple[list[Usage], list[Usage]] = field(default_factory=lambda: ([], []))
    parts: list[Part] = field(default_factory=list)  # from the profiles
    notes: list[str] = field(default_factory=list)  # on the profiles
    _taken: dict[tuple[Timing, int], list[Profile]] = field(default_factory=dict)

    @property
    def threshold(self) -> Threshold:
        return Threshold.of(self.settings)

    def answer(self, quantity: Quantity) -> Answer:
        return self.threshold.has_risen(*self.runs, quantity)

    def is_undecided(self) -> bool:
        """One clock is enough to show that time has risen."""
        of_time = {self.answer("CPU time"), self.answer("elapsed time")}
        is_time_open = Answer.MAYBE in of_time and Answer.YES not in of_time
        return is_time_open or self.answer("peak memory") == Answer.MAYBE

    def add_pair(self) -> None:
        before, after = self._run_both("alone", f"timing it, run {len(self.runs[0]) + 1}")
        self.runs[0].append(before)
        self.runs[1].append(after)

    def costs(self) -> list[Cost]:
        """The confirmed rises, the larger first. Of two clocks, the one that rose more stands for time."""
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
        return sorted(found.values(), key=lambda each: -each.ratio)

    def profile(self, costs: Sequence[Cost]) -> None:
        """Fill in `parts`, and the origins of the costs. Asked again, it makes only the runs that are new."""
        on_device = [_SYNCHRONISED] if self.observers[1].info.device not in (None, "CPU") else []
        try:
            has_compiled = self._profile("uncompiled", costs)
            self.notes = [*on_device, *([_UNCOMPILED] if has_compiled else [])]
            unexplained, why = [each for each in costs if not self._is_explained(each)], _ONLY_COMPILED
            if not (has_compiled and unexplained):
                return
        except Untimed as error:
            unexplained, why = list(costs), f"it failed when it was run uncompiled, {error}"
        try:
            self._profile("layers", unexplained)
            self.notes = [*on_device, why]
        except Untimed as error:
            self.notes.append(f"it failed when its layers were timed, {error}")

    def _profile(self, timing: Timing, costs: Sequence[Cost]) -> bool:
        """Gives whether the program has compiled code."""
        profiles = self._profiles(timing, 0)
        self._blame(profiles, costs)
        if any(len(each.origins) > 1 and each.measure == "time" for each in costs):  # one may be noise
            self._blame(list(map(best_of, profiles, self._profiles(timing, 1))), costs)
        return any(each.has_compiled for each in profiles)

    def _profiles(self, timing: Timing, turn: int) -> list[Profile]:
        if (timing, turn) not in self._taken:
            usages, hide = self._run_both(timing, "timing its layers"), Redactor(self.settings).text
            profiles = [
                each.profile or Profile([], has_compiled=False, sees_backward=True) for each in usages
            ]
            for each in profiles:
                each.charges = [replace(charge, text=hide(charge.text)) for charge in each.charges]
            self._taken[timing, turn] = profiles
        return self._taken[timing, turn]

    def _blame(self, profiles: Sequence[Profile], costs: Sequence[Cost]) -> None:
        self.parts = parts_of(*profiles)
        for cost in costs:
            found = culprits(self.parts, cost.quantity, self.threshold.ratio)
            cost.origins = [origin_of(each, self.parts, cost.quantity) for each in found]
            cost.layers = layers_of(self.parts, cost.origins)

    def _is_explained(self, cost: Cost) -> bool:
        found = culprits(self.parts, cost.quantity, self.threshold.ratio)
        return sum(each.rise(cost.quantity) for each in found) >= _EXPLAINED * (cost.after - cost.before)

    def _run_both(self, timing: Timing, why: str) -> list[Usage]:
        """Always in this order: two runs of one target in a row could share a spell of load."""
        usages = []
        for observer in self.observers:
            self.say(f"{observer.info.name}: {why}")
            usages.append(timed(self.case, observer, timing, [*self.runs[0], *self.runs[1]]))
        return usages
