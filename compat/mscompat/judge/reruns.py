"""Decide by reruns whether what differs between two targets is noise, rounding, chance or a difference."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from msgspec import structs

from mscompat.cases.model import Case
from mscompat.cases.observer import Conditions, Observer
from mscompat.judge.mismatch import Mismatch, Tally
from mscompat.judge.value_diff import has_text
from mscompat.judge.verdicts import Comparer
from mscompat.probe.capture.steering import CONTROL, NUDGE
from mscompat.protocol.job import Timing
from mscompat.records.observation import (
    Missing,
    Observation,
    Returned,
    capture_of,
    failures_of,
    ran,
    summarize,
)
from mscompat.records.results import DIFFERENT, Execution, FailedAt, Outcome, PairDetail, Verdict
from mscompat.records.usage import Usage

# A difference is reported, and a golden written, only once this many runs on a target agree.
CONFIRMING_RUNS = 3
MAX_PAIRS = 3  # of nudged runs
SEED = 20_240_607
_CLOCK_RATE = 37.0  # enough to move a duration of 0.00 s, and too little to trip most time limits
Question = tuple[Mismatch, Tally]  # what is not yet explained, and what was met before it
_PATIENT_RUNS = 8
_HELD = (
    "rounding grows in training, so the targets were compared again, taking each step from the same weights"
)
_SEEDED = "it draws random numbers, so it was compared with its random state fixed"


class Runs:
    """The runs of one case on one target: plain ones, and those that find its noise and its rounding."""

    def __init__(self, case: Case, observer: Observer, comparer_of: Callable[["Runs"], Comparer]) -> None:
        self.case, self.observer, self._comparer_of = case, observer, comparer_of
        self.plain: list[Observation] = []
        self.seeded: list[Observation] = []  # with the random state fixed
        self.noise: list[tuple[Observation, Observation]] = []  # two of those, the second with a wrong clock
        self.nudged: list[Observation] = []  # their base first
        self.ran_on: Execution | None = None
        self.failed_at: FailedAt | None = None  # of the first run
        self.seconds = 0.0  # of the first run
        self.usage: Usage | None = None  # of the first run, if it was timed
        self.is_compared_seeded = False
        self._is_confirmed = self._has_control = False

    @property
    def first(self) -> Observation:
        return self.plain[0]

    @property
    def is_live(self) -> bool:
        return self.observer.info.evidence != "recorded"

    @property
    def is_variable(self) -> bool:
        return self.observer.can_vary and ran(self.first)

    @property
    def seed(self) -> int | None:
        """For further reruns. With one, no unseeded draw can pass for rounding."""
        return SEED if self.seeded else None

    @property
    def first_seed(self) -> int | None:
        """For a run that is to be compared with its first."""
        return SEED if self.is_compared_seeded else None

    @property
    def comparer(self) -> Comparer:
        return self._comparer_of(self)

    @property
    def repeats_exactly(self) -> bool:
        """A CPU does, so no band may excuse it for differing from itself."""
        return self.observer.info.device == "CPU"

    @property
    def _own_comparer(self) -> Comparer:
        return self.comparer.unmeasured if self.repeats_exactly else self.comparer

    def extend_to(self, wanted: int, as_before: bool = False, is_timed: bool = False) -> None:
        """Run it plainly until there are this many runs. Goldens have only one."""
        while len(self.plain) < (wanted if self.is_live else 1):
            if self.plain and isinstance(self.first, Missing):
                return
            began = time.monotonic()
            timing: Timing | None = "beside" if is_timed and not self.plain else None
            attempt = 0 if as_before else len(self.plain)
            observation = self.under(Conditions(attempt=attempt, timing=timing, keeps_log=not self.plain))
            self.failed_at = self.failed_at or self.observer.last_failed_at
            self.usage = self.usage or self.observer.last_usage
            self.seconds = self.seconds or time.monotonic() - began
            self.ran_on = self.observer.last_execution
            # What cannot be confirmed is not reported.
            self.plain = [observation] if isinstance(observation, Missing) else [*self.plain, observation]

    def under(self, conditions: Conditions) -> Observation:
        return self.observer.observe(self.case, conditions)

    def repeats_when_seeded(self) -> bool:
        """Whether a run with its random state fixed is like its first."""
        if not self.seeded and self.is_variable and ran(steady := self.under(Conditions(seed=SEED))):
            self.seeded = [steady]
        return bool(self.seeded) and self._own_comparer.alike(self.first, self.seeded[0])

    def confirm(self, finds_noise: bool, as_before: bool = False) -> None:
        """Run it again. Two runs with one random state and two clocks confirm it, and show its noise too.

        `as_before` keeps the hash seed, which saves starting a second server.
        """
        if self._is_confirmed and (self.noise or not finds_noise):
            return
        self._is_confirmed = True
        if finds_noise and (self.repeats_when_seeded() or self.seeded):
            steady = self.seeded[0]
            # A fast clock can trip a program's own time limit. Slower ones are tried until one does no harm.
            disturbed = (
                self.under(Conditions(seed=SEED, clock_rate=rate)) for rate in (_CLOCK_RATE, 1.0, 0.0)
            )
            unharmed = (each for each in disturbed if ran(each) and failures_of(each) == failures_of(steady))
            self.noise = [(steady, next(unharmed, steady))]
            self.seeded.append(self.noise[0][1])
            if self.repeats_when_seeded() or not self.seed_helps:
                return
        self.extend_to(CONFIRMING_RUNS, as_before and self.is_variable)
        if self.seeded and self._groups()[1:]:  # before a seed is advised: two runs may agree by chance
            self.seeded.append(self.under(Conditions(seed=SEED)))
            self._compare_seeded_if_results_repeat()

    def add_nudged_pair(self, base: Observation, conditions: Conditions) -> list[Observation]:
        """Add two runs that move each number in opposite ways, so one crosses any threshold nearby."""
        self.nudged = self.nudged or [base]
        pairs = len(self.nudged) // 2
        conditions = replace(conditions, nudge_seed=pairs)
        # Another machine rounds otherwise from the start, so it cannot stand for a nudge that begins later.
        is_elsewhere = pairs == 1 and conditions.nudge_from <= 1
        other_machine = replace(conditions, older_instructions=is_elsewhere, other_cores=is_elsewhere)
        added = [
            self.under(replace(conditions, nudge=NUDGE)),
            self.under(replace(other_machine, nudge=-NUDGE)),
        ]
        if is_elsewhere and self._is_unlike_rounding(added[1]):
            added[1] = self.under(replace(conditions, nudge=-NUDGE))
        self.nudged += [each if ran(each) else base for each in added]
        return self.nudged

    def _is_unlike_rounding(self, elsewhere: Observation) -> bool:
        """Whether a run as on another machine first differs in a result, by more than nudges move it.

        A kernel may be faulty with one instruction set or number of threads. If that run counted as rounding,
        the fault would excuse itself. It counts where nudges are no guide: for gradients, and for a program
        whose numbers they do not move.
        """
        comparer, (base, *twins) = self.comparer, self.nudged
        found = comparer.first_mismatch(base, elsewhere)[0] if ran(elsewhere) else None
        if not (found and found.gap) or found.may_jump:
            return False
        return any(comparer.first_mismatch(base, each)[1].has_rounded for each in twins)

    def add_nudged_from(self, step: int) -> None:
        """Rounding cannot have grown while two runs were identical, so the nudges start where they part."""
        self.add_nudged_pair((self.seeded or self.plain)[0], Conditions(seed=self.seed, nudge_from=step))

    def add_control(self) -> None:
        """Add a run that does all that a nudge does but moves no number.

        A result that reads uninitialised memory may repeat in plain runs, and yet move under a nudge as if by
        rounding.
        """
        if not self._has_control and ran(control := self.under(Conditions(seed=self.seed, nudge=CONTROL))):
            (self.seeded or self.plain).append(control)
        self._has_control = True

    def fresh(self) -> "Runs":
        """A copy that has only the first run."""
        runs = Runs(self.case, self.observer, self._comparer_of)
        runs.plain = [self.first]
        return runs

    def own_mismatch(self) -> Mismatch | None:
        """The first way in which it differs from itself."""
        comparer = self._own_comparer
        pairs = [(runs[0], each) for runs in (self.seeded, self.plain) for each in runs[1:]]
        found = (comparer.first_mismatch(*pair)[0] for pair in pairs if all(map(ran, pair)))
        return next(filter(None, found), None)

    def unsteady(self) -> tuple[str, Observation, Observation] | None:
        """If it does not repeat itself: a sentence that says how, and two runs that show it."""
        name, comparer = self.observer.info.name, self._own_comparer
        for other in self.seeded[1:]:
            if not comparer.alike(self.seeded[0], other):
                how = f"it does not repeat itself on {name}, even with its random state fixed"
                why = "it may read the clock, the order of a set, or uninitialised memory"
                return f"{how}; {why}", self.seeded[0], other
        groups = self._groups()
        if not groups[1:]:
            return None
        rate = f"{len(self.plain) - max(map(len, groups))} of {len(self.plain)} runs disagree on {name}"
        return rate, groups[0][0], groups[1][0]

    def is_surely_unsteady(self) -> bool:
        """Whether it is flaky, and no further rerun could explain that as rounding."""
        return self.repeats_exactly and self.unsteady() is not None

    @property
    def seed_helps(self) -> bool:
        return bool(self.seeded) and all(
            self._own_comparer.alike(self.seeded[0], each) for each in self.seeded[1:]
        )

    def outcome(self) -> Outcome:
        if isinstance(self.first, Missing):
            return Outcome(self.first.reason, 0, failed=self.first.fell_back, ran_on=self.ran_on)
        disagreeing = len(self.plain) - max(map(len, self._groups()))
        if self.seeded and not disagreeing and self.unsteady():
            disagreeing = 1
        runs = len(self.plain) + len(self.seeded)
        summary, has_failed = summarize(self.first), not ran(self.first)
        return Outcome(summary, runs, disagreeing, has_failed, self.ran_on, failed_at=self.failed_at)

    def _groups(self) -> list[list[Observation]]:
        """The plain runs, by behaviour."""
        comparer, groups = self._own_comparer, list[list[Observation]]()
        for observation in self.plain:
            group = next((each for each in groups if comparer.alike(each[0], observation)), None)
            if group is None:
                groups.append(group := [])
            group.append(observation)
        return groups

    def _compare_seeded_if_results_repeat(self) -> None:
        """A test or a script may use random numbers that do not move the result that it states.

        A command states none: all that it computes is its result, so it is `flaky`.
        """
        if self.case.kind == "function" or self.case.command:
            return
        stated = [structs.replace(each, capture=None) for each in self.plain if capture_of(each)]
        comparer = self.comparer
        says_something = self.case.kind == "test" or (
            stated and comparer.judge(stated[0], stated[0])[0] == Verdict.SAME
        )
        repeats = len(stated) == len(self.plain) and all(comparer.alike(stated[0], each) for each in stated)
        if says_something and repeats:
            self.plain, self.is_compared_seeded = self.seeded[:1], True


@dataclass
class TargetPair:
    """Two neighbouring targets' runs of one case."""

    before: Runs
    after: Runs
    comparer_of: Callable[..., Comparer]
    may_hold_weights: bool = True
    _held: tuple[Comparer, Observation, Observation] | None = None
    _without_nudges: Comparer | None = None

    @property
    def comparer(self) -> Comparer:
        return self._without_nudges or self.comparer_of(self.before, self.after)

    def excused_jump(self) -> int:
        """The step in which the first gradients to differ are far apart, if only the nudges explain that.

        A nudge that crosses a threshold, as of a ReLU, moves all gradients before it as far as a fault does.
        """
        if not (self.comparer.nudged and ran(self.before.first) and ran(self.after.first)):
            return 0
        return self.comparer.first_mismatch(self.before.first, self.after.first)[1].jumped_at

    def disregard_nudges(self) -> None:
        self._without_nudges, self._held = replace(self.comparer, nudged=()), None

    def examine(self) -> tuple[Verdict, PairDetail] | None:
        """Make the reruns that a verdict needs. If the first runs settle it, give it, and run nothing."""
        judged = self.verdict()
        is_swamped = judged[0] == Verdict.UNTESTED and ran(self.before.first) and ran(self.after.first)
        if judged[0] not in DIFFERENT | {Verdict.FIXED} and not (is_swamped and judged[1].differences):
            return judged
        if not (ran(self.before.first) and ran(self.after.first)):
            for runs in (self.before, self.after):
                runs.confirm(finds_noise=False)
                if runs.own_mismatch():
                    runs.confirm(self._check_for_noise(runs))
            return None
        # The faster target comes first: if its reruns explain everything, the other is not run again.
        for runs in sorted((self.before, self.after), key=lambda each: each.seconds):
            question = self._open_question() if runs.is_live else None
            is_of_values = question and question[0].is_of_values
            if is_of_values and self._check_for_noise(runs) and runs.repeats_when_seeded():
                self._measure_rounding(runs)  # which may leave no need to look for noise
                question = self._open_question()
            if question:
                runs.confirm(self._check_for_noise(runs))
                self._measure_rounding(runs)
        self._doubt_chance()
        if self.may_hold_weights:
            self._hold_weights()
        return None

    def verdict(self) -> tuple[Verdict, PairDetail]:
        unsteady = [(runs, found) for runs in (self.before, self.after) if (found := runs.unsteady())]
        if unsteady:
            runs, (_, one, other) = unsteady[0]
            reason = "; ".join(why for _, (why, _, _) in unsteady)
            if all(each.seed_helps for each, _ in unsteady):
                reason += "; with the random state fixed they agree, so give it a seed"
            return Verdict.FLAKY, PairDetail(reason, runs.comparer.judge(one, other)[1].differences[:1])
        comparer, before, after = self._held or (self.comparer, self.before.first, self.after.first)
        verdict, detail = comparer.judge(before, after)
        detail.notes += [_HELD] if self._held else []
        detail.notes += [_SEEDED] if self.before.is_compared_seeded or self.after.is_compared_seeded else []
        return verdict, detail

    def first_mismatch(self) -> Mismatch | None:
        """Of two runs that ran to their end: the mismatch that the verdict starts with."""
        comparer, before, after = self._held or (self.comparer, self.before.first, self.after.first)
        return comparer.first_mismatch(before, after)[0]

    def _open_question(self) -> Question | None:
        """The first thing that is not yet explained: within a target, or else between the two."""
        within = own_question(self.before) or own_question(self.after)
        return within or question_between(self.comparer, self.before.first, self.after.first)

    def _check_for_noise(self, runs: Runs) -> bool:
        """Whether to look for it. A case that returns no text has none, so it is only run again, plainly."""
        if self.comparer.guesses_noise:
            return False
        if capture_of(runs.first) or not isinstance(runs.first, Returned) or has_text(runs.first.value):
            return True
        runs.confirm(finds_noise=False, as_before=True)
        return runs.own_mismatch() is not None

    def _measure_rounding(self, runs: Runs) -> None:
        """Nudge this target, or the other if that was nudged before: a band is measured about one run."""
        runs = next((each for each in (self.before, self.after) if each.nudged), runs)
        measure_rounding(runs, self._open_question, self._is_unsteady)

    def _is_unsteady(self) -> bool:
        return self.before.is_surely_unsteady() or self.after.is_surely_unsteady()

    def _doubt_chance(self) -> None:
        """If the targets agree once they are seeded, their plain runs may each have agreed by chance."""
        before, after = self.before, self.after
        if before.seeded and after.seeded and self.comparer.alike(before.seeded[0], after.seeded[0]):
            for wanted in range(CONFIRMING_RUNS, _PATIENT_RUNS + 1):
                if before.unsteady() or after.unsteady() or not self._open_question():
                    return
                before.extend_to(wanted)
                after.extend_to(wanted)

    def _hold_weights(self) -> None:
        """If rounding has grown in training, compare again with one target taking the other's weights.

        Over many steps rounding can become as large as a fault. From equal weights it has no time to grow.
        """
        if not (self.before.is_variable and self.after.is_variable) or self._is_unsteady():
            return
        found, tally = self.comparer.first_mismatch(self.before.first, self.after.first)
        if not (tally.has_grown or (found and tally.has_drifted)):
            return
        keeper, taker = sorted((self.before, self.after), key=lambda each: each.seconds)
        seed = keeper.seed
        taking = Conditions(seed=seed, take=("anchors",))
        kept = keeper.under(Conditions(seed=seed, keep=("anchors",)))
        taken = taker.under(taking)
        if not (ran(kept) and ran(taken)):
            return
        sides = (kept, taken) if keeper is self.before else (taken, kept)
        comparer, held = replace(self.comparer, nudged=(), holds_weights=True), keeper.fresh()
        for _ in range(MAX_PAIRS):
            found, tally = comparer.first_mismatch(*sides)
            if not (found and _may_be_rounding(found, tally, held)):
                break
            comparer = replace(comparer, nudged=[*held.add_nudged_pair(kept, taking)])
        self._held = comparer, *sides


def measure_rounding(runs: Runs, ask: Callable[[], Question | None], is_unsteady: Callable[[], bool]) -> None:
    """Add nudged runs until nothing is left that rounding might explain. `ask` gives what is left."""
    while runs.is_variable and not runs.comparer.tolerance.is_fixed and len(runs.nudged) // 2 < MAX_PAIRS:
        question = ask()
        if not (question and _may_be_rounding(*question, runs)) or is_unsteady():
            return
        found, tally = question
        if found.gap and found.gap.is_large and not tally.has_rounded:
            runs.add_control()
        runs.add_nudged_from(tally.identical_until)


def own_question(runs: Runs) -> Question | None:
    own = runs.own_mismatch()
    return (own, Tally()) if own else None


def question_between(comparer: Comparer, before: Observation, after: Observation) -> Question | None:
    if not (ran(before) and ran(after)):
        return None
    found, tally = comparer.first_mismatch(before, after)
    return (found, tally) if found else None


def _may_be_rounding(found: Mismatch, tally: Tally, runs: Runs) -> bool:
    """Whether more nudged runs might explain a mismatch.

    Its size is not always a guide: a gradient, a count or a class jumps when a value rounds across a
    threshold.
    """
    if found.is_swamped:
        return False
    if tally.has_rounded and capture_of(runs.first):
        return not (
            runs.nudged and found.gap and found.gap.was_moved and found.is_clear and not found.may_jump
        )
    return not found.is_clear or (found.may_jump and not runs.nudged)
