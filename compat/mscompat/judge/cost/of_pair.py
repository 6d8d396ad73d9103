"""The cost of a case in `compare`: which pairs of targets are timed, and what a rise adds to their result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.specifiers import SpecifierSet

from mscompat.base.files import BUNDLED_SUITES
from mscompat.base.settings import Acceptance, Settings
from mscompat.cases.model import Case
from mscompat.cases.observer import Observer
from mscompat.judge.cost.timing import TimedPair, Untimed, fingerprint_of
from mscompat.judge.reruns import TargetPair
from mscompat.records.observation import ran
from mscompat.records.results import PairDetail, Verdict


def is_of_cost(entry: Acceptance) -> bool:
    """Such an entry is never stale, as a slowdown may show on one machine and not on another."""
    return entry.difference in (fingerprint_of("time"), fingerprint_of("memory"))


@dataclass(frozen=True)
class PairCosts:
    settings: Settings
    say: Callable[[str], None]

    def is_timed(self, case: Case, observers: Sequence[Observer]) -> bool:
        """Goldens and the reference have no cost of MindSpore's, and the bundled cases are too small."""
        running = [each for each in observers if each.info.evidence == "measured"]
        return self.settings.cost and len(running) > 1 and Path(case.root) != BUNDLED_SUITES

    def find(
        self, pair: TargetPair, verdict: Verdict, detail: PairDetail, entries: Sequence[Acceptance]
    ) -> None:
        """Fill in the detail's costs. Nothing is run unless the first runs suggest a rise."""
        before, after = pair.before, pair.after
        if not (before.usage and after.usage and _is_comparable(pair)):
            return
        observers, case = (before.observer, after.observer), before.case
        timed = TimedPair(case, observers, self.settings, self.say, ([before.usage], [after.usage]))
        try:
            while timed.is_undecided():
                timed.add_pair()
        except (Untimed, KeyboardInterrupt) as error:
            why = str(error) or "the run was interrupted"
            detail.notes.append(f"its time or memory seemed to rise, but that could not be confirmed: {why}")
            if isinstance(error, KeyboardInterrupt):
                raise
        costs, release = timed.costs(), after.observer.info.release
        if not costs:
            return
        for entry in entries:
            for cost in costs:
                is_in_range = release and release in SpecifierSet(entry.versions, prereleases=True)
                if entry.difference == cost.fingerprint and is_in_range:
                    cost.accepted = entry.reason
        costs.sort(key=lambda each: bool(each.accepted))
        detail.cost, detail.other_cost = costs[0], next(iter(costs[1:]), None)
        if verdict == Verdict.SAME:  # so the rise is the pair's only difference
            detail.fingerprint, detail.accepted = costs[0].fingerprint, costs[0].accepted
        open_costs = [each for each in costs if not each.accepted]
        try:
            if open_costs and self.settings.origins:
                timed.profile(open_costs)
        finally:
            shimmed = [each.info.name for each in observers if each.info.shims and each.info.shims.applied]
            for cost in open_costs:
                cost.notes = [
                    *timed.notes,
                    *(f"it includes the cost of the shims on {each}" for each in shimmed),
                ]


def _is_comparable(pair: TargetPair) -> bool:
    """Whoever compares two devices or modes knows that one of them is slower."""
    sides = pair.before, pair.after
    infos = [each.observer.info for each in sides]
    places = {
        (info.device, info.mode, each.ran_on and each.ran_on.device)
        for info, each in zip(infos, sides, strict=True)
    }
    are_real = all(info.evidence == "measured" for info in infos)
    return are_real and len(places) == 1 and all(ran(each.first) for each in sides)
