"""Run the reproducers on the published releases, to find where each difference came and whether it went."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from msgspec import structs
from packaging.version import Version

from mscompat.base.errors import MscompatError
from mscompat.base.settings import Settings, as_list
from mscompat.changes.releases import MODELLED
from mscompat.features.reduce.result import Behaviour, ReleaseTrial, Reproducer
from mscompat.features.reduce.trying import (
    RUNS_OF_GARBAGE,
    DraftTester,
    Specimen,
    Symptom,
    symptom_of,
)
from mscompat.records.observation import ran, summarize
from mscompat.records.results import TargetInfo
from mscompat.report.terminal import some
from mscompat.targets.install.provision import Recipe
from mscompat.targets.pool import open_targets
from mscompat.targets.spec import Spec, TargetSpecs
from mscompat.targets.target import Target

Extent = Literal["all", "fewest", "cached", "none"]
_GIGABYTES = 3  # of disk for one release
_FAINT = 1e-3  # of the largest element
_NOT_CACHED = "it is not installed, and --bisect cached installs nothing"


@dataclass
class Finding:
    """A reproducer, with what is needed to run it on another release."""

    reproducer: Reproducer
    specimen: Specimen
    first: Specimen  # the largest form of it that stands alone
    tester: DraftTester


class ReleaseSearch:
    """`run` fills in the reproducers as it goes, so they are of use even if it is interrupted."""

    def __init__(
        self,
        specs: Sequence[Spec],
        infos: Sequence[TargetInfo],
        settings: Settings,
        extent: Extent,
        say: Callable[[str], None],
    ) -> None:
        self._specs, self._infos, self._extent, self._say = specs, infos, extent, say
        # A reproducer needs none of the user's packages, so all users of a release share one environment.
        self._settings = structs.replace(settings, extra_packages=[], requirements=[], pythonpath=[])
        self._versions = [Version(str(each.release)) for each in infos]
        self._old_side = self._versions.index(min(self._versions))
        self._old, self._new = sorted(self._versions)
        later = (each for each in map(Version, MODELLED) if each > self._old)
        self._releases = sorted({self._old, self._new, *later})
        self._findings: Sequence[Finding] = ()

    @property
    def why_not(self) -> str:
        """Empty if releases can be searched."""
        if self._old == self._new:
            return "both targets are one release, so no other was tried"
        if len({(each.device, each.mode) for each in self._infos}) > 1:
            return "the targets differ in their device or mode as well, so no other release was tried"
        return "--bisect none: no other release was tried" if self._extent == "none" else ""

    def run(self, findings: Sequence[Finding]) -> None:
        self._findings = findings
        for finding in findings:
            ends = [ReleaseTrial(str(self._old), "old"), ReleaseTrial(str(self._new), "new")]
            finding.reproducer.releases = ends
        others = [each for each in self._releases if each not in self._versions]
        self._announce(others)
        while release := self._next_to_bisect():
            self._try(release)
        try:
            for release in others if self._extent != "fewest" else ():
                if release not in self._tried(findings[0]):
                    self._try(release)
            self._check_own_builds()
        finally:  # the first release is known by now
            self._conclude()

    def _announce(self, releases: list[Version]) -> None:
        absent = [str(each) for each in releases if not self._is_cached(each)]
        if absent and self._extent != "cached":
            self._say(
                f"to find the first release, this may install {some(absent)}, at about {_GIGABYTES} GB each. "
                "Ctrl-C keeps the reproducer; --bisect fewest or --bisect cached installs less"
            )

    def _tried(self, finding: Finding) -> dict[Version, Behaviour]:
        return {Version(each.release): each.behaviour for each in finding.reproducer.releases}

    def _next_to_bisect(self) -> Version | None:
        for finding in self._findings:
            tried = self._tried(finding)
            high = min(release for release, behaviour in tried.items() if behaviour in ("new", "other"))
            low = max(
                release for release, behaviour in tried.items() if behaviour == "old" and release < high
            )
            if between := [each for each in self._releases if low < each < high and each not in tried]:
                return between[len(between) // 2]
        return None

    def _check_own_builds(self) -> None:
        """A wheel or an environment may be patched. If it is next to the change, the release must speak."""
        for spec, version in zip(self._specs, self._versions, strict=True):
            is_published = (
                spec.kind == "release"
                and not (spec.pins or spec.requirements)
                and spec.env == self._settings.env
            )
            if not is_published and any(self._is_at_change(each, version) for each in self._findings):
                self._try(version, is_check=True)

    def _is_at_change(self, finding: Finding, version: Version) -> bool:
        ran_on = {each: how for each, how in self._tried(finding).items() if how not in ("skipped", "fails")}
        alike = [each for each, how in ran_on.items() if how == ran_on.get(version)]
        return alike == [version]

    def _spec_of(self, release: Version) -> Spec:
        like = self._specs[1 - self._old_side]
        env, source = self._settings.env, tuple(as_list(self._settings.source)) or like.source
        return Spec(
            str(release), "release", release, source=source, env=env, device=like.device, mode=like.mode
        )

    def _is_cached(self, release: Version) -> bool:
        return Recipe(self._spec_of(release), self._settings).environment.manifest() is not None

    def _try(self, release: Version, is_check: bool = False) -> None:
        trials, problem = [], _NOT_CACHED
        if self._extent != "cached" or self._is_cached(release):
            try:
                with open_targets(TargetSpecs([self._spec_of(release)], self._settings), self._say) as pool:
                    (target,) = pool.targets()
                    # What follows the first sentence is advice on naming a target.
                    problem = (target.info.error or "").partition(". ")[0]
                    trials = [] if problem else [self._trial(each, target) for each in self._findings]
            except MscompatError as error:
                problem = str(error)
        for at, finding in enumerate(self._findings):
            reproducer = finding.reproducer
            trial = trials[at] if trials else ReleaseTrial(str(release), "skipped", problem)
            if is_check and trial.behaviour in ("skipped", "fails"):
                reproducer.notes.append(
                    f"the published {release} could not be compared with your build of it"
                )
                continue
            if is_check and trial.behaviour != self._tried(finding)[release]:
                reproducer.notes.append(
                    f"the published {release} does not behave as your target of that release"
                )
            kept = [each for each in reproducer.releases if each.release != trial.release]
            reproducer.releases = sorted([*kept, trial], key=lambda each: Version(each.release))

    def _trial(self, finding: Finding, target: Target) -> ReleaseTrial:
        trial = self._behaviour(finding.specimen, finding.tester, target)
        # Shrinking may have led from the program's difference to a related one, with its own history.
        if finding.first is not finding.specimen:
            whole = self._behaviour(finding.first, finding.tester, target).behaviour
            if {whole, trial.behaviour} == {"old", "new"}:
                trial.detail = f"before it was made smaller, the script had the {whole} behaviour here"
        return trial

    def _behaviour(self, specimen: Specimen, tester: DraftTester, target: Target) -> ReleaseTrial:
        runner = replace(tester.runners[0], target=target)
        script = specimen.draft.script(tester.context)
        runs = range(1 if all(specimen.steady) else RUNS_OF_GARBAGE)
        attempts = [runner.run([script], not specimen.draft.is_users)[0] for _ in runs]
        sides: dict[Behaviour, int] = {"old": self._old_side, "new": 1 - self._old_side}
        release, ending = target.info.name, attempts[0].ending
        for behaviour, side in sides.items():
            gaps = (symptom_of(specimen.attempts[side], each, tester.comparer) for each in attempts)
            if specimen.steady[side] and all(_is_rounding(each, specimen.symptom) for each in gaps):
                return ReleaseTrial(release, behaviour)
        if not ran(ending):
            has_broken = specimen.symptom.failures[sides["new"]]
            return ReleaseTrial(release, "other" if has_broken else "fails", summarize(ending))
        for behaviour, side in sides.items():
            if not specimen.steady[side]:  # no two runs of it are alike, so all that is wrong is like it
                return ReleaseTrial(release, behaviour)
        return ReleaseTrial(release, "other", " ".join(attempts[0].text.split())[:200])

    def _conclude(self) -> None:
        for reproducer in (each.reproducer for each in self._findings):
            trials = reproducer.releases
            changed = [at for at, each in enumerate(trials) if each.behaviour in ("new", "other")]
            if not changed or changed[0] == 0:
                reproducer.notes.append(
                    "no published release brings this difference: it comes with your own build"
                )
                continue
            reproducer.first_release = trials[changed[0]].release
            reverts = (each.release for each in trials[changed[0] :] if each.behaviour == "old")
            reproducer.reverted_in = next(reverts, None)
            last_old = max(at for at, each in enumerate(trials[: changed[0]]) if each.behaviour == "old")
            if unknown := [each.release for each in trials[last_old + 1 : changed[0]]]:
                reproducer.notes.append(f"it may have come earlier, as {some(unknown)} could not show it")


def _is_rounding(gap: Symptom | None, sought: Symptom) -> bool:
    """Releases round in other ways, which must not pass for a third behaviour."""
    if gap is None:
        return True
    return gap.how == "numbers" and not gap.has_other_text and gap.share < min(_FAINT, sought.share / 10)
