"""The job behind `trace`: from two runs of a script to an answer."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from mscompat.cases.model import Options
from mscompat.compare.tolerance import tolerance_for
from mscompat.errors import SetupError, UsageError
from mscompat.probe.report import printable
from mscompat.records.observation import summarize
from mscompat.records.results import EXIT_DIFFERENT, EXIT_INCOMPLETE
from mscompat.run.live_targets import Lineup, LocalTargets
from mscompat.settings import Settings
from mscompat.targets.fleet import Fleet
from mscompat.targets.spec import Spec
from mscompat.trace import blind_spots
from mscompat.trace.causes import Causes
from mscompat.trace.command import Command
from mscompat.trace.describing import describe
from mscompat.trace.examination import Examination
from mscompat.trace.failures import failure_of
from mscompat.trace.gaps import Floors
from mscompat.trace.inside.orders import Orders
from mscompat.trace.losses import curve_of
from mscompat.trace.results import Drift, Ending, Trace
from mscompat.trace.runs import Limits, Runner
from mscompat.trace.search import Finding, meetings, search

_DROPOUT_NOTE = (
    "the network has Dropout, whose masks on the CPU can vary from run to run even under a seed; "
    "--no-dropout compares the rest"
)


@dataclass(frozen=True)
class Request:
    specs: Sequence[Spec]
    settings: Settings
    command: Command
    limits: Limits
    replay: tuple[str, ...] = ()
    seed: int | None = None
    shims: bool = False
    no_dropout: bool = False


def trace(request: Request, say: Callable[[str], None]) -> Trace:
    for spec in request.specs:
        if spec.kind in ("golden", "reference"):
            raise UsageError(
                f"trace needs real MindSpore, not {spec.name}; name a release, a wheel or a Python"
            )
    with closing(Fleet(request.settings, say)) as fleet:
        runner = Runner(request.command, request.settings.link, fleet.scratch, request.limits)
        targets = LocalTargets(fleet)
        targets.start(Lineup(request.specs, request.settings, request.shims))
        runner.endpoints, runner.seed, runner.say = targets.confirm(), request.seed, say
        runner.no_dropout = request.no_dropout
        result = Trace(
            command=list(map(printable, request.command.words)),
            targets=[each.info for each in runner.endpoints],
            seed=request.seed,
            no_dropout=request.no_dropout,
            replay=list(request.replay),
        )
        try:
            if any(each.error for each in result.targets):
                raise SetupError("a target could not be set up")
            _Inquiry(request, runner, result).conduct()
        except SetupError as error:
            result.incomplete = str(error)
    result.runs = runner.count
    result.exit_code = (
        EXIT_DIFFERENT if result.first_divergence else EXIT_INCOMPLETE * bool(result.incomplete)
    )
    return result


@dataclass
class _Inquiry:
    request: Request
    runner: Runner
    result: Trace

    def conduct(self) -> None:
        free, result = self._run_both(), self.result
        whole = free.search()
        result.identical = whole.finding is None and whole.rounded_from is None
        decisive = self._examine(free, whole.finding) if whole.finding else free
        if whole.finding and self._may_be_dropout(decisive):
            result.notes.append(_DROPOUT_NOTE)
            if not decisive.unseeded and any(each.device == "CPU" for each in result.targets):
                decisive.doubt_dropout()
        if decisive.finding or decisive.unseeded:
            agreed = decisive.search()
        else:
            agreed = search(free.ours, free.theirs, free.floors, judges=False) if whole.finding else whole
        result.last_agreed_step, result.evaluations = agreed.steps, agreed.evaluations
        band_ends = max((run.limit for run in free.nudged), default=0)
        curve = curve_of(meetings(free.ours, free.theirs, free.floors, free.nudged), band_ends)
        result.losses = curve.points
        if result.drift:
            result.drift.loss_gap, result.drift.own_loss_gap = curve.widest, curve.own_widest
        result.unseen += blind_spots.unseen(free.ours, free.theirs, agreed)
        if unseeded := decisive.unseeded:
            result.unseeded, result.unseeded_on = describe(*unseeded), self.runner.name(unseeded.run.side)
            result.incomplete = f"the script does not repeat itself on {result.unseeded_on}"
        elif decisive.finding:
            self._report(decisive, decisive.finding)
        elif free.ours.has_failed or free.theirs.has_failed:
            result.first_divergence = failure_of(free, agreed, self.request.settings.trials)
        else:
            result.incomplete = blind_spots.why_incomplete(free.ours, free.theirs, agreed)
            if not (result.drift or result.replay):
                result.notes += blind_spots.printed_difference(free.ours, free.theirs, self.request.settings)

    def _run_both(self) -> Examination:
        request, result = self.request, self.result
        ours = self.runner.run(0, "tracing", Orders(keep=request.replay, finish_passes=True))
        steering = Orders(take=request.replay, steps=max(ours.last_step - 1, 0) if ours.is_full else None)
        theirs = self.runner.run(1, "tracing", replace(steering, finish_passes=True))
        for run, info in zip((ours, theirs), result.targets, strict=True):
            failure = summarize(run.ending) if run.has_failed else None
            result.endings.append(Ending(run.last_step, run.stopped_by, failure))
            if run.execution:
                info.device, info.mode = run.execution.device or info.device, run.execution.mode or info.mode
            if run.remarks["fault"]:
                raise SetupError(f"tracing failed on {info.name}: {run.remarks['fault'][0]}")
        if ours.has_failed or theirs.has_failed or theirs.is_full:
            reached = min(run.cut_at for run in (ours, theirs))
            steering = replace(steering, steps=int(reached) - (theirs.is_full and reached > 0))
        for path in request.command.shared_paths():
            result.notes.append(f"{printable(path)} is outside the project, so all runs share it, uncopied")
        tolerance = tolerance_for(Options(), request.settings, *(each.device for each in result.targets))
        floors = Floors(tolerance, bool(ours.remarks["half"] or theirs.remarks["half"]))
        return Examination(self.runner, floors, ours, theirs, steering)

    def _examine(self, free: Examination, first: Finding) -> Examination:
        """Gives the examination that has the last word."""
        free.settle(first)
        if free.unseeded or (free.finding and free.finding.position == first.position):
            return free
        held = free.held()
        if suspect := held.search().finding:
            held.settle(suspect)
        if not (held.finding and held.finding.step <= first.step):
            self.result.drift = Drift(first.step, None, None, held.held_every)
        if held.finding and free.finding and free.finding.step < held.finding.step:
            return free
        return held if held.finding or held.unseeded else free

    def _may_be_dropout(self, examination: Examination) -> bool:
        found = examination.unseeded.finding if examination.unseeded else examination.finding
        is_used = any(name.startswith("Dropout") for name in examination.ours.remarks["uses"])
        return is_used and not self.request.no_dropout and not (found and found.stage in ("data", "init"))

    def _report(self, examination: Examination, finding: Finding) -> None:
        divergence = self.result.first_divergence = describe(finding, examination.ours, examination.theirs)
        divergence.held = examination.held_every is not None
        Causes(examination, self.request.settings.trials).of_finding(finding, divergence)
        if self.request.settings.trials and not divergence.changes and finding.stage != "update":
            orders = replace(examination.steering, steps=finding.step)
            again = self.runner.run(1, "checking that it repeats itself", orders)
            own = search(examination.theirs, again, examination.floors).finding
            if own and own.rounded_from is None:
                where = f"{own.stage}, step {own.step}"
                self.result.notes.append(f"on {self.runner.name(1)} it does not repeat itself: {where}")
