"""Whether and where to search for the origins of a verdict of `compare` or `check`."""

from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from mscompat.base.settings import Settings
from mscompat.cases.model import Case
from mscompat.cases.observer import Observer
from mscompat.judge.mismatch import Mismatch
from mscompat.judge.origins.searching import Lead, OriginSearch, unsettled_jump
from mscompat.judge.reruns import Runs, TargetPair
from mscompat.records.observation import Exited, Missing, Observation, TimedOut, capture_of, ran
from mscompat.records.results import ACCEPTABLE, PairDetail, Verdict
from mscompat.targets.captures.values import values_of
from mscompat.targets.target import Target

# For goldens, and the target that they are compared with: a running target like the one that recorded them.
StandIn = Callable[[Observer, Observer], Target | None]


@dataclass(frozen=True)
class PairOrigins:
    settings: Settings
    stand_in: StandIn
    say: Callable[[str], None]

    def settle_jump(
        self, case: Case, pair: TargetPair, step: int, excused: PairDetail
    ) -> tuple[Verdict, PairDetail]:
        """A jump that the nudges excuse is a difference after all, if some layer is behind it.

        This search is a part of the verdict, so `--no-origins` does not turn it off.
        """
        targets = self._running_targets(pair)
        if len(targets) < 2:
            return Verdict.UNTESTED, replace(excused, reason=unsettled_jump(step, _no_layers(pair)))
        is_other_data = has_other_data(pair.before.first, pair.after.first)
        lead = Lead(max(pair.before.seconds, pair.after.seconds), step, has_other_data=is_other_data)
        search = OriginSearch(case, targets, self.settings, lead, say=self.say)
        try:
            search.run()
        finally:
            search.discard()
        if search.has_faulty_call:
            pair.disregard_nudges()
            verdict, detail = pair.verdict()
            detail.origins, detail.layers = search.origins, search.layers
            detail.notes += search.notes
            return verdict, detail
        if search.shortfall:
            return Verdict.UNTESTED, replace(excused, reason=unsettled_jump(step, search.shortfall))
        return Verdict.SAME, excused

    def find(self, case: Case, pair: TargetPair, verdict: Verdict, detail: PairDetail) -> None:
        """Fill in the detail's origins."""
        is_known = detail.accepted or detail.grounds == "witness" or detail.origins
        if not self.settings.origins or is_known or not (lead := lead_of(pair, verdict)):
            return
        observers = pair.before.observer, pair.after.observer
        is_modelled = any(each.info.evidence == "modelled" for each in observers)
        if is_modelled or not any(each.can_vary for each in observers):
            return
        targets = self._running_targets(pair)
        if len(targets) < 2:
            detail.notes.append(_no_layers(pair))
            return
        search = OriginSearch(case, targets, self.settings, lead, say=self.say)
        try:
            search.run()
        finally:
            detail.origins, detail.layers = search.origins, search.layers
            detail.notes += search.notes
            for origin in detail.origins:
                origin.suspects = [each for each in origin.suspects if each not in detail.changes]
            search.discard()

    def _running_targets(self, pair: TargetPair) -> list[Target]:
        """Goldens are left out, unless a target can stand in for them."""
        observers = pair.before.observer, pair.after.observer
        sides = (
            own if isinstance(own, Target) else self.stand_in(own, other)
            for own, other in (observers, observers[::-1])
        )
        return [each for each in sides if each]


def _no_layers(pair: TargetPair) -> str:
    observers = pair.before.observer, pair.after.observer
    recorded = next(each.info.release for each in observers if not each.can_vary)
    is_one_release = observers[0].info.release == observers[1].info.release
    other = "a target that gives their results" if is_one_release else recorded
    return f"goldens hold no layers; to find the origin, compare with {other}"


def lead_of(pair: TargetPair, verdict: Verdict) -> Lead | None:
    """None if no layer or operator can be behind the verdict."""
    sides = pair.before, pair.after
    firsts, seconds = [each.first for each in sides], max(each.seconds for each in sides)
    if any(isinstance(each, Missing | TimedOut) for each in firsts):
        return None
    found: Mismatch | None
    if verdict == Verdict.FLAKY:
        unsteady = [each for each in sides if each.unsteady()]
        # If only one target is unlike itself, and a seed is no cure, the targets do differ.
        if len(unsteady) > 1 or unsteady[0].seed_helps:
            return None
        found = unsteady[0].own_mismatch()
    elif verdict not in ACCEPTABLE:
        return None
    elif all(map(ran, firsts)):
        found = pair.first_mismatch()
    else:
        return Lead(seconds, step=_last_step(sides), has_other_data=False, has_failed=True)
    is_of_text = found and not found.occurrence and found.place != "outcome"
    if is_of_text and all(isinstance(each, Exited) and each.capture for each in firsts):
        return None  # all that MindSpore computed is the same
    step, occurrence = (found.step, found.occurrence) if found else (0, 0)
    return Lead(seconds, step, occurrence, has_other_data(*firsts))


def has_other_data(before: Observation, after: Observation) -> bool:
    """True also if that is not known."""
    ours, theirs = capture_of(before), capture_of(after)
    if not (ours and theirs):
        return True
    batches = (
        [seen.value.digest for seen in values_of(each) if seen.value.kind == "batch"]
        for each in (ours, theirs)
    )
    return next(batches) != next(batches)


def _last_step(sides: tuple[Runs, Runs]) -> int:
    """The step in which a run failed is the one after the last that it recorded."""
    captures = (capture_of(each.first) for each in sides if not ran(each.first))
    steps = [seen.value.step for each in captures if each for seen in values_of(each)]
    return max(steps) + 1 if any(steps) else 0
