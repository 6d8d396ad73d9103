"""Judge one case across all targets: observe, run any difference again, and decide."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Protocol, runtime_checkable

from mscompat.cases.model import Case
from mscompat.compare.acceptance import apply_acceptances, fingerprint, stale_message
from mscompat.compare.attribution import Aids, Explainer, Side
from mscompat.compare.exhibiting import Exhibitor
from mscompat.compare.noise import Masks
from mscompat.compare.tolerance import tolerance_for
from mscompat.compare.verdicts import Comparer
from mscompat.records.observation import Missing, Observation, ran, summarize
from mscompat.records.results import (
    ACCEPTABLE,
    DIFFERENT,
    CaseResult,
    Execution,
    Outcome,
    PairDetail,
    TargetInfo,
    Verdict,
)
from mscompat.settings import Acceptance, Settings
from mscompat.targets.conditions import Condition

# A difference is reported, and a golden written, only once this many runs on a target agree.
CONFIRMING_RUNS = 3


class Observer(Protocol):
    @property
    def info(self) -> TargetInfo: ...

    def observe(self, case: Case, attempt: int) -> Observation: ...


@runtime_checkable
class Variable(Protocol):
    def observe_under(self, case: Case, condition: Condition) -> Observation: ...


class _Runs:
    """The runs of one case on one target, grouped by behaviour."""

    def __init__(self, case: Case, observer: Observer, comparer: Comparer) -> None:
        self.case, self.observer, self.comparer = case, observer, comparer
        self.behaviours: list[Observation] = []
        self.counts: list[int] = []
        self.ran_on: Execution | None = None

    def extend_to(self, wanted: int) -> None:
        wanted = 1 if self.observer.info.evidence == "recorded" else wanted
        while sum(self.counts) < wanted and not (self.behaviours and isinstance(self.first, Missing)):
            observation = self.observer.observe(self.case, sum(self.counts))
            self.ran_on = getattr(self.observer, "last_execution", None)
            if isinstance(observation, Missing):  # what cannot be confirmed is not reported
                self.behaviours, self.counts = [], []
            at = _place_among(self.behaviours, observation, self.comparer)
            self.counts += [0] * (len(self.behaviours) - len(self.counts))
            self.counts[at] += 1

    @property
    def first(self) -> Observation:
        return self.behaviours[0]

    @property
    def is_flaky(self) -> bool:
        return len(self.behaviours) > 1

    @property
    def side(self) -> Side:
        return Side(self.observer.info, self.first, self.observer)

    def outcome(self) -> Outcome:
        if isinstance(self.first, Missing):
            return Outcome(self.first.reason, 0, failed=self.first.fell_back, ran_on=self.ran_on)
        runs = sum(self.counts)
        return Outcome(summarize(self.first), runs, runs - max(self.counts), not ran(self.first), self.ran_on)


class Judge:
    def __init__(self, observers: Sequence[Observer], settings: Settings, aids: Aids | None = None) -> None:
        self.observers, self.settings, self.aids = observers, settings, aids or Aids()
        self.masks, self.exhibitor = Masks(settings.masks), Exhibitor()
        self.acceptances: dict[str, list[Acceptance]] = {}
        for entry in settings.accept:
            self.acceptances.setdefault(entry.case, []).append(entry)

    def compare(self, case: Case) -> CaseResult:
        entries = self.acceptances.get(case.id, [])
        if case.kind == "absent":
            why = (
                "no such case exists" if entries else "unused golden: no such case; `record --prune` drops it"
            )
            result = not_run(case.id, why, len(self.observers))
            result.stale = [stale_message(entry, why) for entry in entries]
            return result
        runs = [_Runs(case, observer, self._comparer(case, observer)) for observer in self.observers]
        comparers = [self._comparer(case, *pair) for pair in pairwise(self.observers)]
        for each in runs:
            each.extend_to(self.settings.repeat)
        pairs = list(map(_judge_pair, runs, runs[1:], comparers))
        suspects = [at for at, (verdict, _) in enumerate(pairs) if verdict in DIFFERENT | {Verdict.FIXED}]
        for at in suspects:
            runs[at].extend_to(CONFIRMING_RUNS)
            runs[at + 1].extend_to(CONFIRMING_RUNS)
        if suspects:
            pairs = list(map(_judge_pair, runs, runs[1:], comparers))
        verdicts, details = [verdict for verdict, _ in pairs], [detail for _, detail in pairs]
        result = CaseResult(case.id, verdicts, details, [each.outcome() for each in runs], _timeline(runs))
        # A fall back to the CPU has no cause in the catalogue, and cannot be accepted.
        suspects = [at for at in suspects if not any(isinstance(r.first, Missing) for r in runs[at : at + 2])]
        if suspects or entries:
            prints = [fingerprint(each.comparer.without_noise(each.first)) for each in runs]
            for at in (at for at in suspects if verdicts[at] in ACCEPTABLE):
                details[at].fingerprint = f"{prints[at]}:{prints[at + 1]}"
            apply_acceptances(result, entries, [observer.info.release for observer in self.observers], prints)
        for at in (at for at in suspects if verdicts[at] in ACCEPTABLE | {Verdict.FIXED}):
            explainer = Explainer(case, comparers[at], self.aids, self.settings.trials)
            details[at].changes, details[at].grounds = explainer.explain(runs[at].side, runs[at + 1].side)
        result.changes = list(dict.fromkeys(change for detail in details for change in detail.changes))
        self.exhibitor.add(result, case, [each.side for each in runs], comparers)
        return result

    def sample(self, case: Case) -> CaseResult:
        """Observe the only target for `record`; the outcome holds the observation if it is fit to keep."""
        (observer,) = self.observers
        runs = _Runs(case, observer, self._comparer(case, observer))
        is_varied = self.settings.portable and isinstance(observer, Variable)
        runs.extend_to(max(self.settings.repeat, 1 if is_varied else CONFIRMING_RUNS))
        moved = _what_moves(runs) if is_varied else ""
        if moved:  # perhaps it moves by itself
            runs.extend_to(sum(runs.counts) + CONFIRMING_RUNS)
        outcome = runs.outcome()
        if not runs.is_flaky:
            outcome.observation, outcome.moved = (None if moved else runs.first), moved
        return CaseResult(case.id, [], [], [outcome], _timeline([runs]))

    def _comparer(self, case: Case, *observers: Observer) -> Comparer:
        devices = (observer.info.device for observer in observers)
        return Comparer(tolerance_for(case.options, self.settings, *devices), self.masks)


def _what_moves(runs: _Runs) -> str:
    """Run the case once under each condition; these are its confirming runs. Each has new random state."""
    assert isinstance(runs.observer, Variable)
    for condition in () if runs.is_flaky or isinstance(runs.first, Missing) else Condition:
        observation = runs.observer.observe_under(runs.case, condition)
        if not runs.comparer.alike(runs.first, observation):
            _, detail = runs.comparer.judge(runs.first, observation)
            found = (f"at {d.place}: {d.size}: {d.before} became {d.after}" for d in detail.differences)
            return f"under {condition}, {next(found, detail.reason)}"
    return ""


def not_run(case_id: str, reason: str, targets: int) -> CaseResult:
    details = [PairDetail(reason=reason) for _ in range(targets - 1)]
    outcomes = [Outcome(reason, 0) for _ in range(targets)]
    return CaseResult(case_id, [Verdict.NOT_RUN] * len(details), details, outcomes, ["-"] * targets)


def _judge_pair(before: _Runs, after: _Runs, comparer: Comparer) -> tuple[Verdict, PairDetail]:
    flaky = [runs for runs in (before, after) if runs.is_flaky]
    if not flaky:
        return comparer.judge(before.first, after.first)
    rates = (
        f"{runs.outcome().disagreeing} of {sum(runs.counts)} runs disagree on {runs.observer.info.name}"
        for runs in flaky
    )
    _, example = flaky[0].comparer.judge(*flaky[0].behaviours[:2])
    return Verdict.FLAKY, PairDetail(reason="; ".join(rates), differences=example.differences[:1])


def _timeline(runs: list[_Runs]) -> list[str]:
    """One letter per behaviour, so that A B A is a revert."""
    seen: list[Observation] = []
    letters = []
    for each in runs:
        if each.is_flaky or isinstance(each.first, Missing):
            letters.append("?" if each.is_flaky else "-")
        else:
            at = _place_among(seen, each.first, each.comparer)
            letters.append(chr(ord("A") + at % 26) * (1 + at // 26))
    return letters


def _place_among(behaviours: list[Observation], observation: Observation, comparer: Comparer) -> int:
    """The index of the behaviour that `observation` shows; a new one is appended."""
    for at, known in enumerate(behaviours):
        if comparer.alike(known, observation):
            return at
    behaviours.append(observation)
    return len(behaviours) - 1
