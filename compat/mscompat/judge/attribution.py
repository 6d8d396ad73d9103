"""Name the catalogued changes behind a difference, for `compare`, `trace` and `files`.

A change is blamed only on evidence: it is never enough that it lies between the two releases.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from msgspec.json import encode
from msgspec.structs import replace

from mscompat.base.files import BUNDLED_SUITES
from mscompat.cases.model import Case
from mscompat.cases.observer import Conditions, Observer
from mscompat.changes import Change, between, catalogue, release_of
from mscompat.changes.releases import RECORDED
from mscompat.goldens.lookup import bundled_observation
from mscompat.judge.api_errors import api_change_behind, may_be_of_api, snapshot_of
from mscompat.judge.reruns import CONFIRMING_RUNS
from mscompat.judge.verdicts import Comparer
from mscompat.protocol.job import ShimChoice
from mscompat.records.observation import Observation, capture_of, ran, summarize
from mscompat.records.results import Grounds, TargetInfo

Ids = tuple[str, ...]
_MAX_SOURCE_CHARS = 1 << 20


def crossed_changes(before: TargetInfo, after: TargetInfo) -> list[Change]:
    """The changes of behaviour that lie, or may lie, between two targets."""
    if not (before.release and after.release):
        return []
    return [change for change, _, _ in between(before.release, after.release) if change.kind != "docs"]


def named_by_error(changes: Iterable[Change], *errors: str) -> list[Change]:
    """Those that are known to cause one of these messages."""
    return [
        change
        for change in changes
        if any(re.search(symptom, error) for symptom in change.symptoms for error in errors)
    ]


def words_in(path: Path | None) -> set[str]:
    if not (path and path.is_file()):  # it is a folder for tests that could not be collected
        return set()
    with path.open(encoding="utf-8", errors="replace") as stream:
        return set(re.findall(r"\w+", stream.read(_MAX_SOURCE_CHARS)))


def mentioned(changes: Iterable[Change], words: set[str]) -> list[Change]:
    """Those whose API is named in a program's words. That is no evidence, but a good place to look first."""
    return [change for change in changes if any(api.rpartition(".")[2] in words for api in change.api)]


def unsteady_faults(info: TargetInfo, case: Case) -> list[Change]:
    """The faults that make this release unlike itself, in an API that the case names."""
    known = (each for each in catalogue().values() if each.is_unsteady)
    present = [each for each in known if info.release and each.is_in(info.release)]
    return mentioned(present, words_in(Path(case.path)))


def with_shim(changes: Iterable[Change], like: str) -> list[Change]:
    """Those that a shim can make as they are in the release `like`."""
    known = (change for change in changes if change.is_in(like) is not None)
    return [change for change in known if (change.port if change.is_in(like) else change.undo)]


def confirm_by_reruns(groups: Iterable[Sequence[Change]], removes_it: Callable[[Ids], bool]) -> list[str]:
    """The fewest changes that remove a difference when they are turned round.

    Each try is a run of the user's program, so a small group of likely changes should come before all.
    """
    removes_it = cache(removes_it)
    for group in groups:
        ids = tuple(change.id for change in group)
        if ids and removes_it(ids):
            return list(fewest(ids, removes_it))
    return []


def fewest(ids: Ids, suffices: Callable[[Ids], bool], given: Ids = ()) -> Ids:
    """A part of `ids` that suffices with `given` and has none to spare. All of `ids` must suffice."""
    if len(ids) == 1:
        return ids
    first, second = ids[: len(ids) // 2], ids[len(ids) // 2 :]
    for half in (first, second):
        if suffices(given + half):
            return fewest(half, suffices, given)
    of_second = fewest(second, suffices, given + first)
    return fewest(first, suffices, given + of_second) + of_second


@dataclass(frozen=True)
class ObservedSide:
    observer: Observer
    observation: Observation
    seed: int | None = None  # that it was observed with

    @property
    def info(self) -> TargetInfo:
        return self.observer.info

    @property
    def release(self) -> str:
        return str(self.info.release)

    @property
    def shimmed(self) -> Ids:
        return tuple(self.info.shims.applied) if self.info.shims else ()

    @property
    def errors(self) -> list[str]:
        """The one that ended the run, or else those of its threads and children."""
        if not ran(self.observation):
            return [summarize(self.observation)]
        capture = capture_of(self.observation)
        return [str(each) for each in capture.failures] if capture else []


class Attribution(NamedTuple):
    changes: list[str]
    grounds: Grounds
    api_change: str = ""


@dataclass(frozen=True)
class Explainer:
    """Explains the difference in one case. The cheap kinds of evidence are tried first."""

    case: Case
    comparer: Comparer
    reference: Observer | None
    may_rerun: bool

    def explain(self, before: ObservedSide, after: ObservedSide) -> Attribution:
        crossed = crossed_changes(before.info, after.info)
        if found := self._by_witness(crossed, before, after):
            return Attribution(found, "witness")
        errors = set(before.errors) ^ set(after.errors)
        if found := [change.id for change in named_by_error(crossed, *errors)]:
            return Attribution(found, "error")
        by_api = _by_api(crossed, after, before) or _by_api(crossed, before, after)
        if by_api and by_api.changes:
            return by_api
        if crossed and self.may_rerun:
            older, newer = sorted((before, after), key=lambda side: release_of(side.release))
            if found := self._by_shims(crossed, newer, older) or self._by_shims(crossed, older, newer):
                return Attribution(found, "shims")
            if found := self._by_reference(crossed, newer, older):
                return Attribution(found, "reference")
        return by_api or Attribution([], "unexplained")

    def steadied_by(self, steady: ObservedSide, unsteady: ObservedSide) -> list[str]:
        """The changes whose shims make a target that is unlike itself give the other's results."""
        crossed = crossed_changes(steady.info, unsteady.info)
        found = self._by_shims(crossed, unsteady, steady) if self.may_rerun else []
        # One run may have agreed by chance.
        tries = (self._shimmed_run(unsteady, steady, tuple(found), at) for at in range(1, CONFIRMING_RUNS))
        return found if found and all(self.comparer.alike(steady.observation, each) for each in tries) else []

    def shims_needed(self, goal: ObservedSide, moved: ObservedSide) -> list[str]:
        """Under `--shims`, for two sides that agree: the shims without which they would not."""
        crossed = [each for each in crossed_changes(goal.info, moved.info) if each.id in moved.shimmed]
        if Path(self.case.root) == BUNDLED_SUITES:  # too many to run again, and the catalogue knows them
            return []
        if not (crossed and self.may_rerun and moved.observer.can_vary and moved.info.shims):
            return []
        like, ids = moved.info.shims.like, {each.id for each in crossed}
        others = tuple(each for each in moved.shimmed if each not in ids)

        def agrees(chosen: Ids) -> bool:
            conditions = Conditions(seed=moved.seed, shims=ShimChoice(like, others + chosen))
            return self.comparer.alike(goal.observation, moved.observer.observe(self.case, conditions))

        return [] if agrees(()) else self._search(crossed, agrees)

    def _by_witness(self, crossed: list[Change], before: ObservedSide, after: ObservedSide) -> list[str]:
        witnessed = [change for change in crossed if change.is_witnessed_by(self.case.id)]
        if not witnessed or Path(self.case.root) != BUNDLED_SUITES:
            return []
        if not (self._is_as_known(before, after, witnessed) and self._is_as_known(after, before, witnessed)):
            return []  # it does something new, as on a faulty build or another device
        ids = [change.id for change in witnessed]
        return [each for each in ids if each not in after.shimmed] or ids

    def _is_as_known(self, side: ObservedSide, other: ObservedSide, witnessed: list[Change]) -> bool:
        """Whether a side gave what the witness is known to give on its side of these changes."""
        if side.info.shims:  # it has some changes turned round, so no golden stands for it
            return True
        if golden := bundled_observation(side.info, self.case):
            return self.comparer.alike(golden, side.observation)
        if side.info.evidence == "modelled":  # the reference does what the catalogue tells it
            return True
        # This release, device or mode has no golden, so those of the CPU have to vouch for it.
        releases = (each for each in RECORDED if all(c.crossing(each, other.release) for c in witnessed))
        infos = (replace(side.info, release=each, device="CPU", mode="pynative") for each in releases)
        goldens = (bundled_observation(info, self.case) for info in infos)
        return any(golden and self.comparer.alike(golden, side.observation) for golden in goldens)

    def _by_shims(self, crossed: list[Change], moved: ObservedSide, goal: ObservedSide) -> list[str]:
        def removes_it(ids: Ids) -> bool:
            return self._reaches(goal, moved, self._shimmed_run(moved, goal, ids))

        if not (moved.info.evidence == "measured" and moved.observer.can_vary):
            return []
        untried = (change for change in crossed if change.id not in moved.shimmed)
        return self._search(with_shim(untried, goal.release), removes_it)

    def _shimmed_run(
        self, moved: ObservedSide, goal: ObservedSide, ids: Ids, attempt: int = 0
    ) -> Observation:
        shims = ShimChoice(goal.release, moved.shimmed + ids)
        return moved.observer.observe(self.case, Conditions(seed=goal.seed, attempt=attempt, shims=shims))

    def _by_reference(self, crossed: list[Change], moved: ObservedSide, goal: ObservedSide) -> list[str]:
        """This reaches changes that have no shim, if the reference gives the results of both sides."""
        reference, alike = self.reference, self.comparer.alike
        if reference is None:
            return []

        def turned(ids: Ids) -> Observation:
            conditions = Conditions(
                release=moved.release, shims=ShimChoice(goal.release, moved.shimmed + ids)
            )
            return reference.observe(self.case, conditions)

        @cache
        def is_telling() -> bool:
            """It shows no captured values, so it may be like both sides, and then it can tell nothing."""
            plain = turned(())
            return alike(moved.observation, plain) and not alike(goal.observation, plain)

        def removes_it(ids: Ids) -> bool:
            # In this order, a difference that the catalogue does not explain costs no plain run.
            return self._reaches(goal, moved, turned(ids)) and is_telling()

        known = (each for each in crossed if each.is_in(goal.release) is not None)
        return self._search([each for each in known if each.id not in moved.shimmed], removes_it)

    def _reaches(self, goal: ObservedSide, moved: ObservedSide, tried: Observation) -> bool:
        # Most tries change nothing, which is far quicker to see than how two long arrays differ.
        return encode(tried) != encode(moved.observation) and self.comparer.alike(goal.observation, tried)

    def _search(self, candidates: list[Change], removes_it: Callable[[Ids], bool]) -> list[str]:
        groups = mentioned(candidates, words_in(Path(self.case.path))), candidates
        return confirm_by_reruns(groups, removes_it)


def _by_api(crossed: list[Change], failing: ObservedSide, working: ObservedSide) -> Attribution | None:
    for error in filter(may_be_of_api, failing.errors):
        lacking, having = snapshot_of(failing.info.release), snapshot_of(working.info.release)
        if error in working.errors or not (lacking and having):
            continue
        if found := api_change_behind(error, lacking, having):
            ids = [change.id for change in found.catalogued_as(crossed, having)]
            return Attribution(ids, "api", "" if ids else found.words)
    return None
