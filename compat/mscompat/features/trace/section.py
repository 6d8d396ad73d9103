"""The result of `trace`, as a section of a report."""

import math
import shlex

from mscompat.features.trace.result import Divergence, Trace
from mscompat.judge.known_causes import stored_cause
from mscompat.records.results import Verdict, ranks_in_words
from mscompat.report.chart import Axis, Chart, Marker, Tick, is_drawable, power_of_ten, round_axis
from mscompat.report.section import (
    CardLayout,
    Row,
    Section,
    Severity,
    column_of,
    failing_lines,
    scope_of,
)
from mscompat.report.summary import failure_rows
from mscompat.report.terminal import number_of

_MEANINGS = {
    "diverges": "training takes another course",
    "drifts": "rounding alone makes the runs move apart",
}
_BAND = "noise band: how far rounding alone moves it"
_STAGES = {
    "data": "the training data",
    "init": "the initial weights",
    "forward": "the forward pass",
    "update": "the update of the weights",
    "state": "the model's running state",
    "eval": "the evaluation",
}


def trace_section(trace: Trace) -> Section:
    first, second = trace.targets
    row = Row(shlex.join(trace.command), Verdict.SAME, Severity.FINE, column_of(first, second))
    row.rerun, row.facts = trace.rerun, _facts(trace)
    steps = number_of(trace.last_agreed_step, "step")
    if found := trace.first_divergence:
        row.verdict = Verdict.BROKE if found.kind == "failure" else "diverges"
        row.is_unwarned = found.kind != "failure"
        row.severity, row.reason = Severity.DIFFERENT, f"{_place(found)}: {found.detail}"
        row.origins, row.layers = found.origins, found.layers
        row.lines = failing_lines(each.failed_at for each in trace.endings)
        row.causes = [stored_cause(each, first.release, second.release) for each in found.changes]
        what = "One run fails" if found.kind == "failure" else "Training diverges"
        why = f"{what} at step {found.step:,}, in {_STAGES[found.stage]}."
    elif trace.incomplete:
        row.verdict, row.severity, row.reason = Verdict.NOT_RUN, Severity.MISSING, trace.incomplete
        why = f"There is no answer: {trace.incomplete}."
    elif trace.drift:
        row.verdict, row.is_routine = "drifts", True
        row.reason = f"rounding grows past the tolerance from step {trace.drift.from_step:,}"
        why = f"No divergence in {steps}. Rounding alone moves the runs apart."
    else:
        why = f"No divergence in {steps}: " + (
            "no gap at all." if trace.identical else "every gap is rounding."
        )
    limits = [f"In the trace, not seen: {each}." for each in trace.unseen]
    limits += [
        f"In the trace, {each} was replayed from {first.name}, and so not compared." for each in trace.replay
    ]
    if trace.no_dropout:
        limits.append("In the trace, dropout was turned off on both targets.")
    if any(each.stopped for each in trace.endings):
        limits.append(
            f"Training beyond step {min(each.steps for each in trace.endings):,}, where it was stopped."
        )
    return Section(
        name="trace",
        title="Training",
        scope=f"{row.subject}, {scope_of(trace.targets)}",
        result=trace,
        stored_exit_code=trace.exit_code,
        rows=[row],
        why=why,
        layout=CardLayout(_loss_charts(trace), _remark_on_charts(trace)),
        meanings=_MEANINGS,
        targets=trace.targets,
        steps=[(first, second)],
        limits=limits,
        observed=f"{trace.observed}; {steps} agreed" if trace.observed else "",
    )


def _place(found: Divergence) -> str:
    return f"step {found.step:,}, {found.stage}" + ("" if found.kind == "failure" else f", {found.name}")


def _facts(trace: Trace) -> list[tuple[str, str]]:
    facts = {"Last agreed step": f"{trace.last_agreed_step:,}" if trace.last_agreed_step else "none"}
    if found := trace.first_divergence:
        if found.relative and found.kind in (None, "values"):
            allowed = f"; rounding explains up to {found.allowed:.2g}" if found.allowed else ""
            facts["Relative size"] = f"{found.relative:.2g}{allowed}"
        facts["Also differs there"] = ", ".join(found.also)
        facts["At"] = f"{found.file}:{found.line}" if found.file else ""
        facts["Pipeline"] = " → ".join(f"{each.name} ({each.file}:{each.line})" for each in found.pipeline)
        if found.changes:
            facts["Why this cause"] = "a rerun with its shim removed the divergence"
        else:
            facts["Untried suspects"] = ", ".join(found.suspects)
    facts["Ranks"] = "".join(ranks_in_words(trace.ranks))
    if trace.unseeded:
        where = f"on {trace.unseeded_on or trace.targets[0].name}, {_place(trace.unseeded)}"
        facts["Differs from itself"] = f"{where}: {trace.unseeded.detail}"
    if trace.drift and trace.drift.held_every:
        often = number_of(trace.drift.held_every, "step").removeprefix("1 ")
        facts["Drift checked"] = f"the runs were compared again, starting from the same weights every {often}"
    for target, ending in zip(trace.targets, trace.endings, strict=False):
        facts[f"Fails on {target.name}"] = ending.failure or ""
        facts.update(failure_rows(target, ending.failed_at))
    return [*facts.items(), *(("Note", each) for each in trace.notes)]


def _loss_charts(trace: Trace) -> list[Chart]:
    """The two losses; and their gap, which the first chart is too coarse to show where it begins."""
    if not trace.losses:
        return []
    markers = _markers(trace)
    steps = round_axis(
        [*(p.step for p in trace.losses), *(each.at for each in markers)], ",.0f", least_step=1
    )
    first, second = (target.name for target in trace.targets)
    band = [
        (p.step, p.pair[0] - p.spread, p.pair[0] + p.spread) for p in trace.losses if p.spread is not None
    ]
    values = [loss for point in trace.losses for loss in point.pair]
    broken = next((p.step for p in trace.losses if not all(map(is_drawable, p.pair))), None)
    losses = Chart(
        "Loss" if broken is None else f"Loss (NaN or infinite at step {broken})",
        f"The loss on {first} and on {second}, ending at {values[-2]:.4g} and {values[-1]:.4g}.",
        steps,
        round_axis(values),
        "step",
        markers=markers,
    )
    losses.band("band", band, _BAND)
    losses.line("first", ((p.step, p.pair[0]) for p in trace.losses), first)
    losses.line("second", ((p.step, p.pair[1]) for p in trace.losses), second)
    return [losses, _gap_chart(trace, steps, markers)]


def _gap_chart(trace: Trace, steps: Axis, markers: list[Marker]) -> Chart:
    gaps = [(point.step, abs(point.pair[0] - point.pair[1])) for point in trace.losses]
    spreads = [(point.step, point.spread) for point in trace.losses if point.spread is not None]
    sizes = [size for _, size in [*gaps, *spreads] if is_drawable(size) and size > 0]
    powers = round_axis(map(math.log10, sizes or [1e-7, 1e-6]), least_step=1)
    zero = powers.low - (powers.ticks[1].at - powers.ticks[0].at)  # a place for gaps of exactly 0
    ticks = [Tick(zero, "0"), *(Tick(each.at, power_of_ten(round(each.at))) for each in powers.ticks)]

    def height(size: float) -> float:
        return math.log10(size) if size > 0 else zero if size == 0 else math.nan

    widest = max((size for _, size in gaps if is_drawable(size)), default=math.nan)
    description = f"The gap between the two losses, on a scale of powers of ten. The widest is {widest:.2g}."
    chart = Chart("Gap between the losses", description, steps, Axis(zero, powers.high, ticks), "step")
    chart.markers = markers
    chart.band("band", ((step, zero, height(size)) for step, size in spreads), _BAND)
    chart.line("first", ((step, height(size)) for step, size in gaps), "gap")
    return chart


def _markers(trace: Trace) -> list[Marker]:
    markers = []
    if found := trace.first_divergence:
        markers.append(Marker(found.step, f"first divergence, step {found.step:,}", is_grave=True))
    if trace.unseeded:
        markers.append(Marker(trace.unseeded.step, f"differs from itself, step {trace.unseeded.step:,}"))
    if trace.drift:
        markers.append(Marker(trace.drift.from_step, f"drift from step {trace.drift.from_step:,}"))
    return markers


def _remark_on_charts(trace: Trace) -> str:
    if not trace.losses:
        return "No loss was recorded, so there is no curve."
    if all(point.spread is None for point in trace.losses):
        return (
            "No noise band was measured: it takes extra runs, "
            "which are made only for a gap that rounding might explain."
        )
    return "The noise band ends where its measurement did." if trace.losses[-1].spread is None else ""
