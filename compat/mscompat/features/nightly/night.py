"""Carry out `nightly`: check each target, time it, and compare both with the history."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from mscompat.base.errors import EXIT_INCOMPLETE, EXIT_INTERRUPTED, MscompatError, worst
from mscompat.features.nightly import baseline, environment
from mscompat.features.nightly.baseline import MetricReading
from mscompat.features.nightly.history import BaselineUpdate, History, HistoryError, Status, status_of
from mscompat.features.nightly.result import Night, TargetNight
from mscompat.features.speed.metrics import METRICS, WORKLOADS, machine_ratio
from mscompat.features.speed.result import Sample
from mscompat.features.speed.sampling import sample_workload
from mscompat.judge.patterns import without_guessed_noise
from mscompat.records.results import FORMAT, CaseResult, Run, TargetInfo, Verdict
from mscompat.run.execution import Progress
from mscompat.run.jobs import RunRequest, compare_targets
from mscompat.run.plan import Selection
from mscompat.targets.pool import open_targets
from mscompat.targets.spec import TargetSpecs

SET_UP = "set-up"


@dataclass(frozen=True)
class NightRequest:
    history: Path
    machine: str  # this machine's name in the history
    rounds: int  # of timing, at most; 0 turns timing off
    accept_speed: bool


def run_night(requests: Sequence[RunRequest], options: NightRequest, progress: Progress) -> Night:
    """Each target is stored as soon as it is done, so an interruption loses no finished target."""
    night = Night(FORMAT, datetime.now(UTC).isoformat(timespec="seconds"), str(options.history))
    night.unreached = [request.specs[0].name for request in requests]
    with closing(History(options.history)) as history:
        try:
            for request in requests:
                if not night.interrupted:
                    _TargetRun(request, options, history, night, progress).run()
        except KeyboardInterrupt:
            night.interrupted = True
        except HistoryError as error:  # it could be read when the night began
            night.errors.append(str(error))
    codes = [entry.exit_code for entry in night.targets]
    if night.errors:
        codes.append(EXIT_INCOMPLETE)
    night.exit_code = EXIT_INTERRUPTED if night.interrupted else worst(codes)
    return night


class _TargetRun:
    """Checks and times one target. Each machine that it ran on gets a `TargetNight` of its own."""

    def __init__(
        self, request: RunRequest, options: NightRequest, history: History, night: Night, progress: Progress
    ) -> None:
        self._request, self._options, self._history, self._night = request, options, history, night
        self._progress = progress
        (self._spec,) = request.specs
        self._sources: dict[str, str] = {}
        self._left_out = 0

    def run(self) -> None:
        run = self._check()
        self._night.interrupted = run.interrupted
        self._left_out = (
            run.outside_suite
            + (run.left_out or 0)
            + (max(run.shard.cases - len(run.cases), 0) if run.shard else 0)
        )
        goldens, target = run.targets[0], run.targets[-1]
        problem = target.error or goldens.error
        # If the target did not start, that is one finding, not one for each case.
        cases = [
            case
            for case in run.cases
            if not problem and not (run.interrupted and case.verdicts == [Verdict.NOT_RUN])
        ]
        hosts = {host.name: host for host in run.hosts if host.via != "local"}
        for host in hosts.values():
            own = next(iter(host.targets), TargetInfo(target.name, target.evidence))
            entry = self._new_entry(own, goldens, host.name, environment.of_host(host))
            statuses = self._statuses(entry, [case for case in cases if case.host == host.name])
            if host.exit_code or statuses:
                statuses.append(self._set_up_status(host.error or own.error, host.exit_code))
            self._store(entry, statuses, [])
        if hosts:  # what is left is the run's own set-up, and the cases that no host took
            unstarted = replace(target, python=None)  # so that its packages are not noted for this machine
            entry = self._new_entry(unstarted, goldens, f"{self._options.machine} (controller)", {})
        else:
            entry = self._new_entry(
                target, goldens, self._options.machine, environment.of_this_machine(target)
            )
        statuses, updates = self._statuses(entry, [case for case in cases if case.host not in hosts]), []
        if problem or run.cases:  # a shard without cases starts nothing
            statuses.append(self._set_up_status(problem, run.exit_code))
            can_be_timed = self._spec.is_real and not (hosts or target.error or run.interrupted)
            if self._options.rounds and can_be_timed:
                updates = self._time(entry, statuses)
        self._store(entry, statuses, updates)
        self._night.unreached.remove(self._spec.name)

    def _check(self) -> Run:
        try:
            return compare_targets(self._request, self._progress, self._note_sources)
        except (MscompatError, OSError) as error:  # such as requirements that only this release cannot meet
            targets = [TargetInfo("golden", "recorded"), replace(self._spec.unstarted(), error=str(error))]
            return Run(FORMAT, targets, [], {}, interrupted=False, exit_code=EXIT_INCOMPLETE)

    def _note_sources(self, selection: Selection) -> None:
        self._sources = {case.id: case.source_hash for case in selection.cases}

    def _new_entry(
        self, target: TargetInfo, goldens: TargetInfo, machine: str, facts: dict[str, str]
    ) -> TargetNight:
        device, mode = self._spec.device or target.device, self._spec.mode or target.mode
        if not (device and mode):
            device, mode = self._history.last_place(target.name, device, mode, machine)
        facts = environment.of_target(self._spec, target, goldens) | facts
        return TargetNight(target, device, mode, machine, facts, goldens=goldens, left_out=self._left_out)

    def _statuses(self, entry: TargetNight, cases: list[CaseResult]) -> list[Status]:
        entry.counts = dict(Counter(case.verdicts[0] for case in cases))
        return [status_of(case, self._sources.get(case.id, "")) for case in cases]

    def _set_up_status(self, problem: str | None, exit_code: int) -> Status:
        if not problem:
            return Status(SET_UP, "passed", "started")
        exit_code = worst([exit_code, EXIT_INCOMPLETE])
        return Status(
            SET_UP, "not-run", Verdict.NOT_RUN, problem, without_guessed_noise(problem), "", exit_code
        )

    def _time(self, entry: TargetNight, statuses: list[Status]) -> list[BaselineUpdate]:
        """Add the measurements to `entry` and to `statuses`. An interruption leaves them out."""
        try:
            readings = self._readings(entry)
        except KeyboardInterrupt:
            self._night.interrupted = True
            return []
        updates = []
        for reading in readings:
            measurement, status, update = reading.conclude(self._options.accept_speed)
            entry.speed.append(measurement)
            statuses += [status] if status else []
            updates += [update] if update else []
        timed = [each for each in readings if each.metric.unit != "MB" and each.baseline and each.samples]
        if timed:
            entry.machine_ratio = machine_ratio(
                [sample for each in timed for sample in each.baseline],
                [sample for each in timed for sample in each.samples],
            )
        return updates

    def _readings(self, entry: TargetNight) -> list[MetricReading]:
        conditions = baseline.conditions()
        readings = [
            MetricReading(metric, self._history.speed_past(entry, metric.name, conditions), conditions)
            for metric in METRICS
        ]
        with open_targets(TargetSpecs([self._spec], self._request.settings), self._progress.say) as pool:
            (target,) = pool.targets()

            def sample(workload: str, number: int) -> Sample | str:
                return target.info.error or sample_workload(workload, pool.scratch, [target], number)[0]

            self._progress.say(f"timing {self._spec.name}")
            for workload in WORKLOADS:
                own = [reading for reading in readings if reading.metric.workload == workload]
                baseline.take_samples(own, partial(sample, workload), self._options.rounds)
        return readings

    def _store(self, entry: TargetNight, statuses: list[Status], updates: list[BaselineUpdate]) -> None:
        entry.exit_code = worst(status.exit_code for status in statuses)
        try:
            self._history.append(entry, self._night.started, statuses, updates)
        except HistoryError as error:
            self._night.errors.append(
                f"{self._spec.name} was not kept, and all its failures show as new: {error}"
            )
            with closing(History(None)) as blank:  # only to fill in the findings
                blank.append(entry, self._night.started, statuses)
        self._night.targets.append(entry)
