"""Judge one case across all targets: observe, examine any difference by reruns, and decide."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from mscompat.base.files import BUNDLED_SUITES
from mscompat.base.redaction import Redactor
from mscompat.base.settings import Acceptance, Settings
from mscompat.cases.model import Case
from mscompat.cases.observer import Conditions, Observer
from mscompat.judge.acceptance import apply_acceptances, fingerprint, stale_message, text_fingerprint
from mscompat.judge.arrays import tolerance_for
from mscompat.judge.attribution import Explainer, ObservedSide, unsteady_faults
from mscompat.judge.cost.of_pair import PairCosts, is_of_cost
from mscompat.judge.details import attach_details
from mscompat.judge.origins.of_pair import PairOrigins, StandIn
from mscompat.judge.origins.searching import unsettled_jump
from mscompat.judge.reruns import (
    CONFIRMING_RUNS,
    Question,
    Runs,
    TargetPair,
    measure_rounding,
    own_question,
    question_between,
)
from mscompat.judge.verdicts import Comparer, least_observed
from mscompat.records.observation import Exited, Missing, Observation, Returned, capture_of, failures_of, ran
from mscompat.records.results import ACCEPTABLE, CaseResult, Outcome, PairDetail, Verdict
from mscompat.targets.captures.values import MAX_GOLDEN_VALUES, portable
from mscompat.targets.machine import OLDER_INSTRUCTIONS, OTHER_CORES

# Other machines, as far as this one can imitate them.
_OTHER_MACHINES = {
    OLDER_INSTRUCTIONS: Conditions(older_instructions=True),
    OTHER_CORES: Conditions(other_cores=True),
}


class Judge:
    def __init__(
        self,
        observers: Sequence[Observer],
        settings: Settings,
        reference: Observer | None = None,
        stand_in: StandIn = lambda *_: None,
        say: Callable[[str], None] = lambda _: None,
    ) -> None:
        """`reference` is the NumPy model of MindSpore, if it may be run to explain a difference."""
        self.observers, self.settings, self._reference = observers, settings, reference
        self.redactor, self._say = Redactor(settings), say
        self._origins = PairOrigins(settings, stand_in, say)
        self._costs = PairCosts(settings, say)
        self.is_interrupted = False  # Ctrl-C came in the last case, once its verdicts were known
        self._shared = {"redactor": self.redactor, "own_words": own_words_of(observers)}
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
        comparers = Comparers(case, self.settings, self._shared)
        runs = [Runs(case, observer, comparers.of) for observer in self.observers]
        for each in runs:
            each.extend_to(self.settings.repeat, is_timed=self._costs.is_timed(case, self.observers))
        pairs = [TargetPair(*sides, comparers.of) for sides in pairwise(runs)]
        settled = [pair.examine() for pair in pairs]
        # A rerun for one pair may show that a target which the next pair shares is flaky.
        judged = [
            found if found and all(settled) else pair.verdict()
            for pair, found in zip(pairs, settled, strict=True)
        ]
        judged = [
            self._with_jump_settled(case, pair, *found) for pair, found in zip(pairs, judged, strict=True)
        ]
        judged = [self._on_one_device(pair, *found) for pair, found in zip(pairs, judged, strict=True)]
        verdicts, details = [verdict for verdict, _ in judged], [detail for _, detail in judged]
        timeline = _timeline(runs, verdicts, comparers)
        result = CaseResult(case.id, verdicts, details, [each.outcome() for each in runs], timeline)
        result.observed = least_observed([each.first for each in runs])
        # A fall back to the CPU has no cause in the catalogue, and cannot be accepted.
        suspects = [
            at
            for at, verdict in enumerate(verdicts)
            if verdict in ACCEPTABLE
            and not any(isinstance(each.first, Missing) for each in runs[at : at + 2])
        ]
        of_values = [entry for entry in entries if not is_of_cost(entry)]
        if suspects or of_values:
            self._accept(result, runs, suspects, of_values)
        sides = [ObservedSide(each.observer, each.first, each.first_seed) for each in runs]
        for at, (pair, verdict, detail) in enumerate(zip(pairs, verdicts, details, strict=True)):
            explainer = Explainer(case, pair.comparer, self._reference, self.settings.trials)
            if at in suspects:
                detail.changes, detail.grounds, detail.api_change = explainer.explain(*sides[at : at + 2])
            elif found := _shims_that_tell(explainer, pair, verdict, *sides[at : at + 2]):
                detail.changes, detail.grounds = found, "shims"
                if verdict == Verdict.SAME:
                    detail.notes.append(f"it differs without the shim for {' and '.join(found)}")
            elif verdict == Verdict.FLAKY:
                detail.notes += _known_unsteadiness(case, pair)
        result.changes = list(dict.fromkeys(change for detail in details for change in detail.changes))
        attach_details(result, case, sides, [pair.comparer for pair in pairs], self.redactor)
        if self.is_interrupted:
            return result
        try:
            for pair, verdict, detail in zip(pairs, verdicts, details, strict=True):
                self._origins.find(case, pair, verdict, detail)
            for pair, verdict, detail in zip(pairs, verdicts, details, strict=True):
                self._costs.find(pair, verdict, detail, entries)
        except KeyboardInterrupt:
            self.is_interrupted = True
        return result

    def sample(self, case: Case) -> CaseResult:
        """Observe the only target for `record`; the outcome holds the observation if it is fit to keep."""
        (observer,) = self.observers
        runs = Runs(case, observer, Comparers(case, self.settings, self._shared).of)
        runs.extend_to(self.settings.repeat)
        is_varied = self.settings.portable and observer.can_vary
        if not is_varied or capture_of(runs.first):
            _confirm_alone(runs)
        may_move = is_varied and not (runs.unsteady() or isinstance(runs.first, Missing))
        moved = _what_moves(runs) if may_move else ""
        outcome = runs.outcome()
        if not outcome.disagreeing:
            outcome.observation, outcome.moved = (None if moved else _for_golden(runs)), moved
        return CaseResult(case.id, [], [], [outcome], ["?" if outcome.disagreeing else "A"])

    def _accept(
        self, result: CaseResult, runs: list[Runs], suspects: list[int], entries: list[Acceptance]
    ) -> None:
        """Give each difference its fingerprint, and apply the user's `accept` entries."""

        def prints_of(each: Runs) -> list[str]:
            forms = [fingerprint(each.comparer.without_noise(each.first))]
            return forms + ([text_fingerprint(each.first, self.redactor)] if entries else [])

        prints = list(map(prints_of, runs))
        quoted = {half for entry in entries for half in entry.difference.split(":")}
        for at, each in enumerate(runs):
            if entries and quoted.isdisjoint(prints[at]) and not each.comparer.guesses_noise:
                each.confirm(finds_noise=True)  # equal runs were not rerun, and an entry knows no noise
                prints[at] = prints_of(each)
        for at in suspects:
            result.details[at].fingerprint = f"{prints[at][0]}:{prints[at + 1][0]}"
        apply_acceptances(result, entries, [observer.info.release for observer in self.observers], prints)

    def _with_jump_settled(
        self, case: Case, pair: TargetPair, verdict: Verdict, detail: PairDetail
    ) -> tuple[Verdict, PairDetail]:
        if verdict != Verdict.SAME or not (step := pair.excused_jump()):
            return verdict, detail
        try:
            if not self.is_interrupted:
                return self._origins.settle_jump(case, pair, step, detail)
        except KeyboardInterrupt:
            self.is_interrupted = True
        return Verdict.UNTESTED, replace(detail, reason=unsettled_jump(step, "it was interrupted"))

    def _on_one_device(
        self, pair: TargetPair, verdict: Verdict, detail: PairDetail
    ) -> tuple[Verdict, PairDetail]:
        """Two devices that agree say nothing of an upgrade, unless the user meant to compare them."""
        sides = pair.before, pair.after
        known = [each.observer.info.device for each in sides]
        used = [(each.ran_on and each.ran_on.device) or own for each, own in zip(sides, known, strict=True)]
        asked = {each.observer.asked_device for each in sides}
        is_meant = used == known and (self.settings.against or len(asked) > 1)
        if verdict != Verdict.SAME or None in used or used[0] == used[1] or is_meant:
            return verdict, detail
        where = " and ".join(
            f"{each.observer.info.name} on {device}" for each, device in zip(sides, used, strict=True)
        )
        return Verdict.UNTESTED, replace(detail, reason=f"they ran on different devices, unasked: {where}")


class Comparers:
    """Gives the comparer for some targets' runs of a case, with all that those runs have shown so far."""

    def __init__(self, case: Case, settings: Settings, shared: Mapping[str, Any]) -> None:
        """`shared` are fields that every comparer has."""
        self._case, self._settings, self._shared = case, settings, {**shared, "memory": {}}
        self._made: dict[tuple[tuple[int, int, int], ...], Comparer] = {}

    def of(self, *sides: Runs) -> Comparer:
        # A comparer caches its work, so a new one is made only when a rerun has added something.
        key = tuple((id(each), len(each.noise), len(each.nudged)) for each in sides)
        if key not in self._made:
            self._made[key] = self._make(sides)
        return self._made[key]

    def _make(self, sides: Sequence[Runs]) -> Comparer:
        case, infos = self._case, [each.observer.info for each in sides]
        # The bundled cases and their goldens were written for fixed floors and patterns.
        is_bundled = Path(case.root) == BUNDLED_SUITES
        is_unmeasured = is_bundled or all(info.evidence != "measured" for info in infos)
        is_unmeasured |= any(info.evidence == "modelled" for info in infos)
        devices = (info.device for info in infos)
        return Comparer(
            tolerance_for(case.options, self._settings, *devices, is_unmeasured=is_unmeasured),
            noise=[pair for each in sides for pair in each.noise],
            nudged=next((list(each.nudged) for each in sides if each.nudged), []),
            guesses_noise=is_bundled or all(each.observer.guesses_noise(case) for each in sides),
            is_bundled=is_bundled,
            **self._shared,
        )


def own_words_of(observers: Sequence[Observer]) -> dict[str, str]:
    """What names one of these targets in output, each with its placeholder."""
    infos = [each.info for each in observers]
    versions = [{info.python, *info.dependencies.values()} for info in infos]
    own = {info.release for info in infos} | (set.union(*versions) - set.intersection(*versions))
    words = {word: mark for each in observers for word, mark in each.own_words.items()}
    return words | {each: "<version>" for each in own if each and each.count(".") > 1}


def _shims_that_tell(
    explainer: Explainer, pair: TargetPair, verdict: Verdict, before: ObservedSide, after: ObservedSide
) -> list[str]:
    """For a verdict that is no plain difference: the changes that its shims show to be behind it."""
    if verdict == Verdict.SAME:
        return explainer.shims_needed(before, after) if after.shimmed else []
    unsteady = [each for each in (pair.before, pair.after) if each.unsteady()]
    if verdict != Verdict.FLAKY or len(unsteady) != 1 or unsteady[0].seed_helps:
        return []
    return explainer.steadied_by(*((after, before) if unsteady[0] is pair.before else (before, after)))


def _known_unsteadiness(case: Case, pair: TargetPair) -> list[str]:
    unsteady = (each for each in (pair.before, pair.after) if each.unsteady() and not each.seed_helps)
    faults = {fault.id: fault for each in unsteady for fault in unsteady_faults(each.observer.info, case)}
    return [f"the known fault {each.id} may be the cause: {each.title}" for each in faults.values()]


def _confirm_alone(runs: Runs) -> None:
    runs.confirm(finds_noise=not runs.comparer.guesses_noise)
    measure_rounding(runs, partial(own_question, runs), runs.is_surely_unsteady)


def _what_moves(runs: Runs) -> str:
    """Run the case as on other machines. What rounding explains does not count: `check` measures it again."""
    for name, conditions in _OTHER_MACHINES.items():
        observation = runs.under(dataclasses.replace(conditions, seed=runs.first_seed))
        if not runs.comparer.alike(runs.first, observation):
            _confirm_alone(runs)  # perhaps it is noise, or moves by itself
            measure_rounding(runs, partial(_question_about, runs, observation), runs.is_surely_unsteady)
        if not runs.comparer.alike(runs.first, observation):
            runs.extend_to(CONFIRMING_RUNS)
            _, detail = runs.comparer.judge(runs.first, observation)
            places = (f"at {d.place}: {d.size}: {d.before} became {d.after}" for d in detail.differences)
            return f"under {name}, {next(places, detail.reason)}"
    return ""


def _question_about(runs: Runs, observation: Observation) -> Question | None:
    return question_between(runs.comparer, runs.first, observation)


def _for_golden(runs: Runs) -> Observation:
    """The observation as a golden stores it: its noise is marked, and nothing is left in scratch folders."""
    observation, comparer = runs.first, runs.comparer
    if not ran(observation) or comparer.guesses_noise:
        return replace(observation, capture=None) if isinstance(observation, Exited) else observation
    verdict, detail = comparer.judge(observation, observation)
    if verdict != Verdict.SAME and not failures_of(observation):
        return Missing(detail.reason.replace(" on both", ""))
    if least_observed([observation]).values > MAX_GOLDEN_VALUES:
        return Missing(f"it computes more than {MAX_GOLDEN_VALUES:,} values; record a shorter run")
    observation = comparer.without_noise(observation)
    if isinstance(observation, Returned | Exited) and observation.capture:
        observation.capture = portable(observation.capture)
        for value in observation.capture.values:  # a process is named by its arguments
            value.stream = comparer.redactor.text(value.stream)
    return observation


def not_run(case_id: str, reason: str, targets: int) -> CaseResult:
    details = [PairDetail(reason=reason) for _ in range(targets - 1)]
    outcomes = [Outcome(reason, 0) for _ in range(targets)]
    return CaseResult(case_id, [Verdict.NOT_RUN] * len(details), details, outcomes, ["-"] * targets)


def _timeline(runs: list[Runs], verdicts: list[Verdict], comparers: Comparers) -> list[str]:
    """One letter per behaviour, so that A B A is a revert."""
    seen: list[Runs] = []
    letters: list[str] = []
    for at, each in enumerate(runs):
        if isinstance(each.first, Missing) or each.unsteady():
            letters.append("-" if isinstance(each.first, Missing) else "?")
        elif at and verdicts[at - 1] == Verdict.SAME:
            letters.append(letters[-1])
        else:
            differs = runs[at - 1] if at and verdicts[at - 1] in ACCEPTABLE else None
            # Neighbours that were judged to differ never share a letter.
            alike = (
                other is not differs and comparers.of(other, each).alike(other.first, each.first)
                for other in seen
            )
            number = next((number for number, is_alike in enumerate(alike) if is_alike), len(seen))
            if number == len(seen):
                seen.append(each)
            letters.append(chr(ord("A") + number % 26) * (1 + number // 26))
    return letters
