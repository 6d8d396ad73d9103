"""Choose the example for a change: the witness that shows it best, cut down with its results.

A witness is a bundled case whose result differs across the change.
"""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import NamedTuple

from mscompat.base.errors import SetupError
from mscompat.base.files import BUNDLED_GOLDEN
from mscompat.base.settings import Settings
from mscompat.cases.discovery import choose_sources, discover
from mscompat.cases.model import Case
from mscompat.changes import MODELLED, RECORDED, catalogue, release_of
from mscompat.features.publish.contrast import Contrast, children, contrasts
from mscompat.features.publish.excerpt import Excerpt, Trim, excerpt
from mscompat.features.publish.steps import ChangeEvent
from mscompat.goldens import store as golden_store
from mscompat.goldens.store import golden_path
from mscompat.judge.arrays import tolerance_for
from mscompat.judge.verdicts import Comparer
from mscompat.records.observation import Missing, Observation, Returned
from mscompat.records.results import Verdict
from mscompat.targets.pool import open_targets
from mscompat.targets.spec import TargetSpecs, parse_target
from mscompat.targets.target import Target

MAX_PLACES = 2
_MODELLED_RELEASES = sorted({str(release_of(each)) for each in MODELLED}, key=release_of)


class Witnesses:
    """What the bundled cases gave on each release: from the goldens, or else from the reference.

    It uses the default settings and the bundled goldens, so the folder that it runs in has no effect.
    """

    def __init__(self) -> None:
        self._settings, self._held = Settings(), ExitStack()
        self._references: dict[str, Target] = {}
        self._goldens = {
            build: golden_store.load(golden_path(BUNDLED_GOLDEN, build, "CPU", "pynative")).cases
            for build in RECORDED
        }
        self._cases = discover(choose_sources([], [], self._settings), modelled=True)

    def named(self, witness: str) -> list[Case]:
        """A table's name stands for all of its rows."""
        return [case for case in self._cases if witness == case.id or case.id.startswith(f"{witness}[")]

    def comparer(self, case: Case) -> Comparer:
        return Comparer(
            tolerance_for(case.options, self._settings, is_unmeasured=True),
            guesses_noise=True,
            is_bundled=True,
        )

    def recorded(self, case: Case, build: str) -> Observation | None:
        """None for a case that runs on the reference alone."""
        golden = self._goldens[build].get(case.id)
        if golden and golden.source != case.source_hash:
            raise SetupError(f"the golden of {case.id} is stale; `mscompat record {build}` renews it")
        return golden.observation if golden else None

    def modelled(self, case: Case, release: str) -> Observation:
        observation = self._reference(release).observe(case)
        if isinstance(observation, Missing):
            raise SetupError(f"reference@{release} did not run {case.id}: {observation.reason}")
        return observation

    def verdicts(self, before: str, after: str) -> dict[str, Verdict]:
        """On each case that both builds have a golden of."""
        verdicts = {}
        for case in self._cases:
            if (old := self.recorded(case, before)) and (new := self.recorded(case, after)):
                verdicts[case.id] = self.comparer(case).judge(old, new)[0]
        return verdicts

    def close(self) -> None:
        self._held.close()

    def _reference(self, release: str) -> Target:
        if release not in self._references:
            spec = parse_target(f"reference@{release}", self._settings)
            (target,) = self._held.enter_context(open_targets(TargetSpecs([spec], self._settings))).targets()
            if target.info.error:
                raise SetupError(f"{spec.name}: {target.info.error}")
            self._references[release] = target
        return self._references[release]


@dataclass(frozen=True)
class Example:
    case: Case
    builds: tuple[str, str]
    is_modelled: bool
    program: Excerpt
    shown: list[Contrast]
    unshown: int  # further places that differ
    shared_with: list[str]  # other changes between these builds that the case shows too


class _Candidate(NamedTuple):
    case: Case
    before: Observation
    after: Observation
    places: list[Contrast]
    shared_with: list[str]

    @property
    def faults(self) -> tuple[bool, bool]:
        """It should show this change alone, and in results that fit on the page."""
        return bool(self.shared_with), not self.places[0].is_whole


def example_of(event: ChangeEvent, witnesses: Witnesses) -> Example | None:
    """From real builds if any shows it, or else from the reference. None if no case shows the change."""
    if event.kind == "docs" or event.change.no_witness:
        return None
    for is_modelled in (False, True):
        builds = event.sides(_MODELLED_RELEASES if is_modelled else RECORDED)
        if builds and (best := _best(_candidates(event, witnesses, builds, is_modelled))):
            shown = best.places[:MAX_PLACES]
            program = excerpt(best.case, _trims(best.before, best.after, shown))
            unshown = len(best.places) - len(shown)
            return Example(best.case, builds, is_modelled, program, shown, unshown, best.shared_with)
    raise SetupError(f"no witness of {event.change.id} differs across {event.by}")


def _best(candidates: Iterator[_Candidate]) -> _Candidate | None:
    """The first with the fewest faults. No more are observed than it takes to find one without any."""
    seen = []
    for candidate in candidates:
        if not any(candidate.faults):
            return candidate
        seen.append(candidate)
    return min(seen, key=lambda each: each.faults, default=None)


def _candidates(
    event: ChangeEvent, witnesses: Witnesses, builds: tuple[str, str], is_modelled: bool
) -> Iterator[_Candidate]:
    """In the catalogue's order. The first witness shows the arrival, so it is tried last for a removal."""
    observe = witnesses.modelled if is_modelled else witnesses.recorded
    first, *rest = event.change.witnesses
    for name in [first, *rest] if event.arrives else [*rest, first]:
        for case in witnesses.named(name):
            before, after = (observe(case, build) for build in builds)
            comparer = witnesses.comparer(case)
            if before and after and not comparer.alike(before, after):
                before, after = map(comparer.without_noise, (before, after))
                shown = (each for each in catalogue().values() if each.is_witnessed_by(case.id))
                shared_with = [
                    each.id for each in shown if each is not event.change and each.crossing(*builds)
                ]
                yield _Candidate(
                    case, before, after, contrasts(before, after, comparer.tolerance), shared_with
                )


def _trims(before: Observation, after: Observation, shown: list[Contrast]) -> list[Trim]:
    """One for each dict on the way to a place that is shown."""
    if not (isinstance(before, Returned) and isinstance(after, Returned)):
        return []
    wanted: dict[frozenset[str], set[str]] = {}
    for contrast in shown:
        old, new = before.value, after.value
        for step in contrast.place:
            ours, theirs = children(old), children(new)
            if isinstance(step, str):
                wanted.setdefault(frozenset(map(str, ours | theirs)), set()).add(step)
            old, new = ours.get(step), theirs.get(step)
    return [Trim(keys, frozenset(kept)) for keys, kept in wanted.items()]
