"""Find the known changes behind a divergence or a failure, by reruns with their shims."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from mscompat.base.errors import SetupError
from mscompat.changes import Change, release_of
from mscompat.features.trace.describing import at_record
from mscompat.features.trace.drift_check import DriftCheck
from mscompat.features.trace.result import Divergence
from mscompat.features.trace.runs import TracedRun
from mscompat.features.trace.search import DivergenceSearch, TraceFinding, record_pairs
from mscompat.judge.attribution import (
    Ids,
    confirm_by_reruns,
    crossed_changes,
    mentioned,
    named_by_error,
    with_shim,
    words_in,
)
from mscompat.records.observation import Exited, TimedOut, ran, summarize

_DATA_PACKAGES = ("dataset", "mindrecord")
# Nearly every script has these words, so they point to no change.
_ALWAYS_USED = {"Tensor", "Parameter", "Cell", "Dataset", "Model", "train", "Optimizer"}
# The untraced rerun of a failure gets twice the time that the failure took, and some more.
_TIME_FACTOR, _GRACE_SECONDS = 2, 30
_HINTS = {
    "ModuleNotFoundError": "; --with and -r install what it needs",
    "FileNotFoundError": "; --project names the folder to copy",
}

Trial = Callable[[int, Ids], bool]  # do these shims on this side remove it?


@dataclass(frozen=True)
class Causes:
    """Fills in a divergence's `changes`, which a rerun confirmed, and its `suspects`, which only fit."""

    check: DriftCheck
    may_rerun: bool

    def of_finding(self, finding: TraceFinding, divergence: Divergence) -> None:
        """Look for shims that remove all that differs at this point, or else at least its first field."""
        remaining = cache(partial(self._remaining, finding))
        first = finding.fields[0] if finding.fields else -1
        trials: list[Trial] = [lambda side, ids: not remaining(side, ids)]
        if len(finding.fields) > 1:
            trials.append(lambda side, ids: first not in remaining(side, ids))
        crossed = [each for each in self._crossed() if each.kind == "silent"]
        fitting = [
            each for each in self._mentioned(crossed) if _is_of_data(each) == (finding.stage == "data")
        ]
        releases = self._releases()
        # The newer release first, since most shims undo a change and few port one back.
        sides = sorted((0, 1), key=lambda side: release_of(releases[side]), reverse=True)
        self._name(divergence, [fitting, crossed], sides, trials)

    def of_failure(self, failed: TracedRun, divergence: Divergence) -> None:
        error = summarize(failed.ending)

        @cache
        def gets_further(side: int, ids: Ids) -> bool:
            run = self._rerun(side, ids, failed.last_step + 1)
            run.discard()
            return not run.has_failed

        crossed = self._crossed()
        by_error = named_by_error(crossed, error)
        fitting = by_error or [each for each in self._mentioned(crossed) if each.kind == "breaking"]
        self._name(divergence, [fitting, crossed], [failed.side], [gets_further])
        if not divergence.changes:
            divergence.suspects = [each.id for each in by_error]

    def _name(
        self, divergence: Divergence, groups: Sequence[list[Change]], sides: list[int], trials: list[Trial]
    ) -> None:
        """The likely changes come first, to save reruns. The untried among them are the suspects."""
        tried: set[str] = set()
        for side in sides if self.may_rerun else ():
            shimmable = [with_shim(group, self._releases()[1 - side]) for group in groups]
            tried.update(each.id for group in shimmable for each in group)
            for trial in trials:
                divergence.changes = confirm_by_reruns(shimmable, partial(trial, side))
                if divergence.changes:
                    return
        divergence.suspects = [each.id for each in groups[0] if each.id not in tried]

    def _remaining(self, finding: TraceFinding, side: int, ids: Ids) -> set[int]:
        """Which of the finding's fields still differ; -1 stands for what only one run has."""
        check, fields = self.check, set(finding.fields or [-1])
        run = self._rerun(side, ids, finding.step)
        ours, theirs = (check.ours, run) if side else (run, check.theirs)
        wanted, is_reached = finding.pair, not (finding.fields or run.has_failed)
        for pair in record_pairs(ours, theirs, check.gauge, check.nudged):
            record = pair.record
            if (record.kind, record.step) != (wanted.record.kind, wanted.record.step):
                continue
            if not finding.fields:
                is_reached &= bool(pair.gaps and not pair.gaps.alignment.extra)
            elif pair.ours and pair.gaps and wanted.ours:
                differing = {pair.ours.layout.fields[at].name for at in pair.beyond}
                left = {at for at in fields if wanted.ours.layout.fields[at].name in differing}
                is_reached = not left
                if left:
                    fields = left
                    break
        run.discard()
        return set() if is_reached else fields

    def _rerun(self, side: int, ids: Ids, steps: int) -> TracedRun:
        why = f"trying the shim of {ids[0]}" if len(ids) == 1 else f"trying {len(ids)} shims"
        return self.check.runner.run(side, why, replace(self.check.rerun_options, steps=steps), ids)

    def _releases(self) -> list[str]:
        return [str(each.info.release) for each in self.check.runner.endpoints]

    def _crossed(self) -> list[Change]:
        infos = [each.info for each in self.check.runner.endpoints]
        shimmed = {each for info in infos if info.shims for each in info.shims.applied}
        return [each for each in crossed_changes(*infos) if each.id not in shimmed]

    def _mentioned(self, changes: list[Change]) -> list[Change]:
        check = self.check
        used = {*check.ours.remarks["uses"], *check.theirs.remarks["uses"]}
        return mentioned(changes, (used | words_in(check.runner.request.command.script)) - _ALWAYS_USED)


def _is_of_data(change: Change) -> bool:
    return any(part in _DATA_PACKAGES for api in change.api for part in api.split("."))


def failure_of(check: DriftCheck, agreed: DivergenceSearch) -> Divergence:
    """The divergence for a script that fails, crashes or hangs. A SetupError if no one target is to blame."""
    runs = check.ours, check.theirs
    failed = min((run for run in runs if run.has_failed), key=lambda run: run.last_step)
    other, name = runs[1 - failed.side], check.runner.name(failed.side)
    has_hung = isinstance(failed.ending, TimedOut)
    both_fail = other.has_failed and (has_hung or other.last_step == failed.last_step)
    if both_fail or other.cut_at < failed.last_step:
        hint = _HINTS.get(failed.ending.error, "") if isinstance(failed.ending, Exited) else ""
        raise SetupError(f"the script ran to its end on neither target{hint}")
    if not (has_hung or check.rerun_options.take or _fails_untraced(check, failed)):
        raise SetupError(f"the script failed on {name}, but not when it was run again untraced")
    detail = f"fails on {name}: {summarize(failed.ending)}"
    record = agreed.unfinished.record if agreed.unfinished else agreed.last
    divergence = (
        at_record(record, detail) if record else Divergence(stage="init", step=0, name="", detail=detail)
    )
    divergence.kind = "failure"
    if failed.failed_at and failed.failed_at.file:
        divergence.file, divergence.line = failed.failed_at.file, failed.failed_at.line
    unlimited = replace(check, rerun_options=replace(check.rerun_options, steps=None))
    Causes(unlimited, check.runner.request.settings.trials and not has_hung).of_failure(failed, divergence)
    return divergence


def _fails_untraced(check: DriftCheck, failed: TracedRun) -> bool:
    """Whether it also fails without tracing, which could itself be the cause."""
    ending = check.runner.run_untraced(failed.side, _TIME_FACTOR * failed.seconds + _GRACE_SECONDS)
    return not (ran(ending) or isinstance(ending, TimedOut))
