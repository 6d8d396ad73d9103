"""Carry out `trace`: from two runs of a script to an answer.

`runs` makes and reads the runs, and `search` finds where two of them first differ. `drift_check` decides
whether that is more than rounding or chance, `describing` puts it into words, and `causes` names the change.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import get_args

from mscompat.base.errors import EXIT_DIFFERENT, EXIT_INCOMPLETE, EXIT_INTERRUPTED, SetupError, UsageError
from mscompat.base.redaction import Redactor
from mscompat.base.settings import Settings
from mscompat.cases.model import Case, Options
from mscompat.cases.observer import PLAIN, Conditions, Observer
from mscompat.features.trace.causes import Causes, failure_of
from mscompat.features.trace.describing import describe
from mscompat.features.trace.drift_check import DriftCheck
from mscompat.features.trace.origins import find_origins
from mscompat.features.trace.result import Divergence, Drift, Ending, LossPoint, Stage, Trace
from mscompat.features.trace.runs import NO_LIMIT, STAGES, TracedRun, TraceRequest, TraceRunner
from mscompat.features.trace.search import DivergenceSearch, RecordPair, TraceFinding, record_pairs, search
from mscompat.judge.arrays import tolerance_for
from mscompat.judge.captured_gaps import Gauge
from mscompat.judge.judging import Comparers, own_words_of
from mscompat.judge.ranks import rank_results
from mscompat.judge.reruns import Runs, TargetPair
from mscompat.judge.verdicts import least_observed
from mscompat.protocol.events import printable
from mscompat.protocol.job import FIRST_STEPS, CaptureOptions
from mscompat.protocol.ranks import rank_of
from mscompat.records.observation import Capture, CapturedValue, Observation, ran, summarize
from mscompat.records.results import ACCEPTABLE, PairDetail, Verdict
from mscompat.report.terminal import some
from mscompat.targets.pool import open_targets
from mscompat.targets.spec import TargetSpecs

MAX_POINTS = 1000  # of the loss curve
_OF_EXPERIMENTS = ("seed", "clock_rate", "nudge", "nudge_seed", "nudge_from")
_DROPOUT_NOTE = (
    "the network has Dropout, whose masks on the CPU can vary from run to run even under a seed; "
    "--no-dropout compares the rest"
)
_UNSEEN = {
    "loss": "the loss of some steps, which the function that computes their gradients does not return",
    "sink": "batches that were sunk to the device, and the steps within one sink",
}


def trace(request: TraceRequest, say: Callable[[str], None]) -> Trace:
    for spec in request.specs:
        if not spec.is_real:
            raise UsageError(
                f"trace needs real MindSpore, not {spec.name}; name a release, a wheel or a Python"
            )
    with open_targets(TargetSpecs(request.specs, request.settings, request.shims), say) as pool:
        runner = TraceRunner(request, pool, say)
        result = Trace(
            command=list(map(Redactor(request.settings).text, request.command.shown)),
            targets=[each.info for each in runner.endpoints],
            seed=request.seed,
            no_dropout=request.no_dropout,
            replay=list(request.replay),
        )
        try:
            if any(each.error for each in result.targets):
                raise SetupError("a target could not be set up")
            tracer = _Tracer(request, runner, result)
            tracer.run()
            find_origins(tracer.first_runs, result, tracer.excused)
        except SetupError as error:
            result.incomplete = str(error)
        except KeyboardInterrupt:
            result.interrupted, result.incomplete = True, "it was interrupted"
    result.runs = runner.count
    if result.interrupted:
        result.exit_code = EXIT_INTERRUPTED
    elif result.first_divergence:
        result.exit_code = EXIT_DIFFERENT
    elif result.incomplete:
        result.exit_code = EXIT_INCOMPLETE
    return result


@dataclass
class _Tracer:
    """Fills in `result`. A SetupError on the way leaves it incomplete."""

    request: TraceRequest
    runner: TraceRunner
    result: Trace

    first_runs: DriftCheck = field(init=False)
    # A nudge that crosses a threshold, as of a ReLU, moves all gradients before it as far as a fault does.
    excused: Divergence | None = None
    _held: DriftCheck | None = None

    def run(self) -> None:
        """Each process or thread that trains or evaluates is followed in turn, up to the first answer."""
        for path in self.request.command.shared_paths():
            self.result.notes.append(
                f"{printable(path)} is outside the project, so all runs share it, uncopied"
            )
        self.first_runs = self._run_both("tracing", spaced_until=self.request.steps or NO_LIMIT)
        if _parts_late(self.first_runs):
            self.first_runs.ours.discard()
            self.first_runs.theirs.discard()
            self.first_runs = self._run_both("tracing again, with the weights of every step", spaced_until=0)
        both, result = self.first_runs, self.result
        runs = both.ours, both.theirs
        result.observed, result.identical = least_observed([run.ending for run in runs]), True
        names = dict.fromkeys(name for run in runs for name in run.streams if _computes(run.of(name))) or [""]
        agreed, parting = DivergenceSearch(), _parting_ranks(both, names)
        # A rank that takes another's wrong values differs too, but later.
        for name in sorted(names, key=lambda each: parting.get(each, (math.inf,))):
            rerun_options = replace(both.rerun_options, stream=name or None)
            last = DriftCheck(
                self.runner, both.gauge, both.ours.of(name), both.theirs.of(name), rerun_options
            )
            agreed = self._follow(last)
            if found := result.first_divergence or result.unseeded:
                found.stream = Redactor(self.request.settings).text(name)
                if result.first_divergence:
                    result.ranks = rank_results(_captures_of(both), set(map(rank_of, parting)))
                return
        if both.ours.has_failed or both.theirs.has_failed:
            result.first_divergence = failure_of(last, agreed)
            return
        if any(run.is_full for run in runs):
            result.incomplete = (
                f"the trace reached its cap after step {result.last_agreed_step}; "
                "raise --disk, or pass --steps"
            )
        elif not (result.last_agreed_step or result.evaluations):
            result.incomplete = "no training step or evaluation was seen"
        first, second = self.runner.endpoints
        if first.info.device != second.info.device and first.device == second.device:
            result.incomplete = (
                f"the targets ran on different devices, unasked: {first.info.device} and {second.info.device}"
            )
        if not (result.replay or any(run.is_full or not ran(run.ending) for run in runs)):
            self._judge_remainder(self._held or last, set(names))

    def _judge_remainder(self, check: DriftCheck, traced: set[str]) -> None:
        (verdict, detail), result = _compare_remainder(check, self.request.settings, traced), self.result
        result.ranks = detail.ranks
        result.set_aside, result.notes = detail.set_aside, result.notes + detail.notes
        if verdict in ACCEPTABLE:
            first, *others = detail.differences
            result.identical, result.incomplete = False, None
            result.first_divergence = Divergence(
                stage="eval",
                step=result.last_agreed_step,
                name=first.place,
                kind=None if verdict == Verdict.CHANGED else "failure",
                detail=f"{first.size}: {first.before} -> {first.after}",
                also=[each.place for each in others],
            )
        elif verdict != Verdict.SAME:
            result.incomplete = result.incomplete or detail.reason

    def _follow(self, free: DriftCheck) -> DivergenceSearch:
        """Judge the steps of one stream, and return what agreed."""
        result = self.result
        whole = free.search()
        result.identical &= whole.finding is None and whole.rounded_from is None
        decisive = self._examine(free, whole.finding) if whole.finding else free
        if whole.finding and self._may_be_dropout(decisive):
            result.notes.append(_DROPOUT_NOTE)
            if not decisive.unseeded and any(each.device == "CPU" for each in result.targets):
                decisive.check_dropout()
        if decisive.finding or decisive.unseeded:
            agreed = decisive.search()
        else:
            agreed = search(free.ours, free.theirs, free.gauge, judges=False) if whole.finding else whole
        has_answer = decisive.finding or decisive.unseeded
        result.last_agreed_step = agreed.steps if has_answer else max(result.last_agreed_step, agreed.steps)
        result.evaluations += agreed.evaluations
        band_ends = max((run.limit for run in free.nudged), default=0)
        curve = loss_curve(record_pairs(free.ours, free.theirs, free.gauge, free.nudged), band_ends)
        result.losses = curve.points or result.losses
        if result.drift:
            result.drift.loss_gap, result.drift.own_loss_gap = curve.widest, curve.own_widest
        result.unseen = list(dict.fromkeys([*result.unseen, *_unseen(free.ours, free.theirs, agreed)]))
        if unseeded := decisive.unseeded:
            result.unseeded, result.unseeded_on = describe(*unseeded), self.runner.name(unseeded.run.side)
            result.seed_helps = decisive.seed_helps()
            result.incomplete = f"the script does not repeat itself on {result.unseeded_on}"
        elif decisive.finding:
            self._report(decisive, decisive.finding)
        elif whole.finding and whole.finding.is_large:
            self.excused = self.excused or describe(whole.finding, free.ours, free.theirs)
        return agreed

    def _run_both(self, why: str, spaced_until: int) -> DriftCheck:
        request, result, options = self.request, self.result, CaptureOptions(spaced_until=spaced_until)
        ours = self.runner.run(0, why, replace(options, keep=request.replay, finish_passes=True))
        rerun_options = replace(
            options, take=request.replay, steps=max(ours.last_step - 1, 0) if ours.is_full else None
        )
        theirs = self.runner.run(1, why, replace(rerun_options, finish_passes=True))
        result.endings = []
        for run, info in zip((ours, theirs), result.targets, strict=True):
            failure = summarize(run.ending) if run.has_failed else None
            steps = max(run.of(name).last_step for name in run.streams or [""])
            result.endings.append(
                Ending(steps, run.stopped_by, failure, None if run.stopped_by else run.failed_at)
            )
            if run.execution:
                info.device, info.mode = run.execution.device or info.device, run.execution.mode or info.mode
        if ours.has_failed or theirs.has_failed or theirs.is_full:
            reached = min(run.cut_at for run in (ours, theirs))
            # The step in which a capture filled up is not whole.
            rerun_options = replace(
                rerun_options, steps=max(int(reached) - 1, 0) if theirs.is_full else int(reached)
            )
        tolerance = tolerance_for(Options(), request.settings, *(each.device for each in result.targets))
        gauge = Gauge(tolerance, bool(ours.remarks["half"] or theirs.remarks["half"]))
        return DriftCheck(self.runner, gauge, ours, theirs, rerun_options)

    def _examine(self, free: DriftCheck, first: TraceFinding) -> DriftCheck:
        """Return the check that decides: that of the free runs, or a new one with the weights held.

        If rounding explains the first gap, the free runs drift apart, and that could hide a later cause.
        """
        free.settle(first)
        if free.unseeded or (free.finding and free.finding.position == first.position):
            return free
        held = self._held = free.held()
        if suspect := held.search().finding:
            held.settle(suspect)
        if not (held.finding and held.finding.step <= first.step):
            self.result.drift = Drift(first.step, None, None, held.held_every)
        if held.finding and free.finding and free.finding.step < held.finding.step:
            return free
        return held if held.finding or held.unseeded else free

    def _may_be_dropout(self, check: DriftCheck) -> bool:
        found = check.unseeded.finding if check.unseeded else check.finding
        is_used = any(name.startswith("Dropout") for name in check.ours.remarks["uses"])
        return is_used and not self.request.no_dropout and not (found and found.stage in ("data", "init"))

    def _report(self, check: DriftCheck, finding: TraceFinding) -> None:
        divergence = self.result.first_divergence = describe(finding, check.ours, check.theirs)
        divergence.held = check.held_every is not None
        Causes(check, self.request.settings.trials).of_finding(finding, divergence)
        # So far mainly the first target was repeated. With no known cause, the second may be unseeded.
        if self.request.settings.trials and not divergence.changes and finding.stage != "update":
            options = replace(check.rerun_options, steps=finding.step)
            again = self.runner.run(1, "checking that it repeats itself", options)
            own = search(check.theirs, again, check.gauge).finding
            if own and own.rounded_from is None:
                where = f"{own.stage}, step {own.step}"
                self.result.notes.append(f"on {self.runner.name(1)} it does not repeat itself: {where}")


def _parts_late(check: DriftCheck) -> bool:
    """Whether the runs first part after a step whose weights were not recorded, and may have differed."""
    for name in check.ours.streams:
        ours, theirs = check.ours.of(name), check.theirs.of(name)
        if ours.last_step > FIRST_STEPS:
            found = search(ours, theirs, check.gauge).finding
            if found.step > FIRST_STEPS if found else ours.has_failed != theirs.has_failed:
                return True
    return False


def _parting_ranks(check: DriftCheck, streams: Iterable[str]) -> dict[str, tuple[float, ...]]:
    """Where each rank first differs, if it does: at which step, and at which stage of it."""
    ranks = (name for name in streams if rank_of(name) is not None)
    findings = {
        name: search(check.ours.of(name), check.theirs.of(name), check.gauge).finding for name in ranks
    }
    stages = get_args(Stage)
    return {name: (each.step, stages.index(each.stage)) for name, each in findings.items() if each}


def _captures_of(check: DriftCheck) -> list[Capture]:
    return [Capture(folder=run.options.folder) for run in (check.ours, check.theirs)]


def _computes(run: TracedRun) -> bool:
    """Whether a stream has steps to compare. A worker that only reads batches runs ahead, and has none."""
    is_worker = run.streams[run.options.stream or ""].is_worker
    return any(record.kind != "batch" or not is_worker for record in run.records())


def _unseen(ours: TracedRun, theirs: TracedRun, agreed: DivergenceSearch) -> Iterator[str]:
    """What the trace could not see, so that "no divergence" is not taken for more than it is."""
    topics = {*ours.remarks["unseen"], *theirs.remarks["unseen"]}
    yield from (text for topic, text in _UNSEEN.items() if topic in topics)
    if agreed.uncompared:
        yield f"what only one of the releases keeps or returns: {some(list(agreed.uncompared))}"
    of_all = (record for name in ours.streams for record in ours.of(name).records())
    if ours.last_step and not any(record.stage == "data" for record in of_all):
        yield "the data, which came neither from a dataset nor as the arguments of a step"
    if ours.remarks["half"] or theirs.remarks["half"]:
        yield "differences below the tolerance of half precision, which the network computes in"


@dataclass
class LossCurve:
    points: list[LossPoint] = field(default_factory=list)
    widest: float | None = None
    own_widest: float | None = None


def loss_curve(pairs: Iterable[RecordPair], band_ends: int) -> LossCurve:
    """Both runs' losses, thinned to `MAX_POINTS`. The band was measured up to step `band_ends`."""
    curve, stride, last = LossCurve(), 1, None
    for pair in pairs:
        first, second = (each.loss if each else None for each in (pair.ours, pair.theirs))
        step = pair.record.step
        if first is None or second is None or (last and last.step == step):
            continue
        last = LossPoint(step, first, second, pair.spread if step <= band_ends else None)
        if math.isfinite(first - second):
            curve.widest = max(curve.widest or 0, abs(first - second))
        curve.own_widest = curve.own_widest if last.spread is None else last.spread
        if (step - 1) % stride == 0:
            curve.points.append(last)
        if len(curve.points) == MAX_POINTS:
            curve.points, stride = curve.points[::2], stride * 2
    if last and curve.points[-1:] != [last]:
        curve.points.append(last)
    return curve


class _Rerunner(Observer):
    """Runs one target as the trace did, for the experiments of `compare`."""

    can_vary = True

    def __init__(self, check: DriftCheck, side: int) -> None:
        self.check, self.side = check, side
        endpoint = check.runner.endpoints[side]
        self.info, self.own_words = endpoint.info, endpoint.own_words

    def observe(self, case: Case, conditions: Conditions = PLAIN) -> Observation:
        asked = {name: getattr(conditions, name) for name in _OF_EXPERIMENTS}
        options = replace(self.check.rerun_options, stream=None, **asked)
        why = "measuring how rounding grows" if conditions.nudge else "telling its output from noise"
        return self.check.runner.run(self.side, why, options).ending


def _compare_remainder(check: DriftCheck, settings: Settings, traced: set[str]) -> tuple[Verdict, PairDetail]:
    """Judge what the runs gave besides the steps of the streams in `traced`: other tensors, files and text.

    This uses the judge of `compare`, which is handed the runs already made so that it need not repeat them.
    """

    def is_settled(value: CapturedValue) -> bool:
        return value.kind in STAGES and value.stream in traced

    case, is_held = check.runner.case, check.held_every is not None
    runs = check.ours, check.theirs
    rerunners = [_Rerunner(check, run.side) for run in runs]
    shared = {"redactor": Redactor(settings), "own_words": own_words_of(rerunners)}
    comparers = Comparers(case, settings, {**shared, "is_settled": is_settled, "holds_weights": is_held})
    sides = [Runs(case, each, comparers.of) for each in rerunners]
    for side, run in zip(sides, runs, strict=True):
        side.plain, side.seconds = [run.ending], run.seconds
    whole = [run.ending for run in check.nudged if run.limit == check.ours.limit and not run.has_failed]
    sides[0].nudged = [check.ours.ending, *whole] if whole else []
    pair = TargetPair(sides[0], sides[1], comparers.of, may_hold_weights=False)
    return pair.examine() or pair.verdict()
