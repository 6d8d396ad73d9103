"""The result of `nightly`, as a section of a report; and the charts of how each target has fared."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from mscompat.features.compare.section import case_rows
from mscompat.features.nightly.result import Night, NightFinding, PastNight, PastSpeed, TargetNight, Trend
from mscompat.features.nightly.text import series_name, trend_words, when
from mscompat.features.speed.result import SUBJECT_PREFIX, SpeedVerdict
from mscompat.features.speed.section import MEANINGS, measurement_row
from mscompat.records.results import DIFFERENT, INCOMPLETE, TargetInfo, Verdict
from mscompat.report.chart import Chart, round_axis, slot_axis
from mscompat.report.section import ChartCard, Column, Panel, Row, Section, Severity, column_of, evidence_of
from mscompat.report.terminal import number_of, some

_PASSING_CASES = "every other case"
_SET_UP = "set-up"
_MOST_LABELS = 7
_MEANINGS = {
    **MEANINGS,
    "passed": "the same as recorded, or accepted",
    "unchecked": "was failing, and was left out",
}


def night_section(night: Night) -> Section:
    rows = [row for entry in night.targets for row in _target_rows(entry, night.started)]
    never = "the night ended before it"
    rows += [Row(name, Verdict.NOT_RUN, Severity.MISSING, reason=never) for name in night.unreached]
    rows += [Row("the history", Verdict.NOT_RUN, Severity.MISSING, reason=error) for error in night.errors]
    limits = [
        f"{number_of(entry.left_out, 'case')} outside the selection, suite or shard, on {entry.target.name}."
        for entry in night.targets
        if entry.left_out
    ]
    if untimed := dict.fromkeys(entry.target.name for entry in night.targets if not entry.speed):
        limits.append(f"Speed and memory were not measured on {', '.join(untimed)}.")
    limits += [
        f"{row.subject} on {row.column.after}: {MEANINGS[row.verdict]}."
        for row in rows
        if row.column and row.severity == Severity.CAUTION and row.verdict == SpeedVerdict.INCONCLUSIVE
    ]
    if unchecked := sum(row.verdict == "unchecked" for row in rows):
        limits.append(f"{number_of(unchecked, 'recent failure')} that the night left out.")
    names = ", ".join(dict.fromkeys(entry.target.name for entry in night.targets))
    return Section(
        name="night",
        title=f"Night of {_utc(night.started)}",
        scope=f"{names} against recorded results",
        result=night,
        stored_exit_code=night.exit_code,
        rows=rows,
        why=_why(night, rows),
        meanings=_MEANINGS,
        targets=[each for entry in night.targets for each in (entry.target, entry.goldens) if each],
        steps=[(entry.goldens, entry.target) for entry in night.targets if entry.goldens],
        limits=limits,
        notes=[
            f"{entry.target.name} on {entry.machine}, since {_utc(entry.previous)}: {some(entry.changed)}"
            for entry in night.targets
            if entry.previous and entry.changed
        ],
        is_shard=not rows and any(entry.left_out for entry in night.targets),
    )


def _utc(moment: str) -> str:
    return f"{when(moment)} UTC"


def _why(night: Night, rows: list[Row]) -> str:
    trends = Counter(finding.trend for entry in night.targets for finding in entry.findings)
    others = [f"{trends[each]:,} {trend_words(each)}" for each in list(Trend)[1:] if trends[each]]
    passed = sum(row.weight for row in rows if row.subject == _PASSING_CASES)
    new = number_of(trends[Trend.NEW], "new problem") if trends[Trend.NEW] else "No new problem"
    rest = f"{number_of(passed, 'other case' if trends else 'case')} passed."
    has_run = any(set(entry.counts) - {Verdict.NOT_RUN} for entry in night.targets)
    why = f"{', '.join([new, *others])}. {rest if has_run else 'No case ran.'}"
    return f"The history could not be kept. {why}" if night.errors else why


def _target_rows(entry: TargetNight, started: str) -> Iterator[Row]:
    targets = [entry.goldens or TargetInfo("goldens", "recorded"), entry.target]
    occasion = f"{_utc(started)} on {entry.machine}"
    column = column_of(*targets)._replace(device=entry.device, mode=entry.mode, occasion=occasion)
    timed = {row.subject: row for row in (measurement_row(each, column) for each in entry.speed)}
    listed = 0
    for finding in entry.findings:
        is_case = finding.id != _SET_UP and not finding.id.startswith(SUBJECT_PREFIX)
        listed += is_case and finding.trend != Trend.UNCHECKED
        row = _finding_row(finding, targets, column)
        measured = timed.pop(finding.id, None) if finding.trend != Trend.UNCHECKED else None
        yield replace(row, reason=measured.reason) if measured else row
    # A measurement that fails the night has a finding.
    yield from (replace(row, severity=max(row.severity, Severity.CAUTION)) for row in timed.values())
    if (passed := sum(entry.counts.values()) - listed) > 0:
        yield Row(_PASSING_CASES, "passed", Severity.FINE, column, weight=passed, is_routine=True)


def _finding_row(finding: NightFinding, targets: list[TargetInfo], column: Column) -> Row:
    if finding.case:
        row = min(case_rows(finding.case, targets, [column]), key=lambda each: each.severity)
    elif finding.trend == Trend.UNCHECKED:
        row = Row(finding.id, "unchecked", Severity.CAUTION, reason="it was failing, and was left out")
    else:
        row = Row(finding.id, finding.verdict, _severity(finding, targets[1]), reason=finding.summary)
    facts = {
        "Since": "" if finding.trend == Trend.NEW else _utc(finding.since),
        "Last seen as": finding.was or "",
        "Changed since then": ", ".join(finding.changed),
    }
    row.facts = [*facts.items(), *row.facts]
    row.column, row.badge, row.is_urgent = column, trend_words(finding.trend), finding.trend == Trend.NEW
    if row.severity >= Severity.CAUTION and row.verdict != "unchecked":
        row.heading = "Passed tonight, and failed on an earlier night"
    return row


def _severity(finding: NightFinding, target: TargetInfo) -> Severity:
    if finding.trend == Trend.RECOVERED:
        return Severity.FINE
    if finding.verdict in (Verdict.NOT_RUN, SpeedVerdict.INCONCLUSIVE):
        return Severity.DIFFERENT if finding.id == _SET_UP and target.fell_back else Severity.MISSING
    fails_tonight = finding.verdict in (SpeedVerdict.REGRESSED, Verdict.FLAKY)
    return Severity.CAUTION if finding.trend == Trend.FLAKY and not fails_tonight else Severity.DIFFERENT


def trends_panel(results: Sequence[Night]) -> Panel | None:
    """A card for each target, device, mode and machine, from these nights and the past that they carry."""
    found: dict[str, dict[str, PastNight]] = {}
    for night in results:
        for entry in night.targets:
            name = series_name(entry)
            if evidence_of(entry.target) == "modelled":
                name += " (modelled)"
            found.setdefault(name, {}).update((n.started, n) for n in [*entry.past, _tonight(night, entry)])
    cards = [_card(name, [nights[each] for each in sorted(nights)]) for name, nights in found.items()]
    return Panel("trends", "Nightly trends", cards) if cards else None


def _tonight(night: Night, entry: TargetNight) -> PastNight:
    speed = [PastSpeed(m.metric, m.verdict, m.ratio, *(m.interval or (None, None))) for m in entry.speed]
    return PastNight(night.started, entry.exit_code, entry.counts, speed)


def _card(name: str, nights: list[PastNight]) -> ChartCard:
    metrics = dict.fromkeys(each.metric for night in nights for each in night.speed)
    return ChartCard(
        name,
        f"{number_of(len(nights), 'night')}, up to {_utc(nights[-1].started)}",
        [_cases_chart(nights), *(_speed_chart(nights, metric) for metric in metrics)],
        "" if all(night.counts for night in nights) else "On a night marked “?”, no case ran.",
    )


def _labels(nights: list[PastNight]) -> list[str]:
    """The month and day of each; or the time, if all are on one day."""
    days = [night.started[5:10] for night in nights]
    return days if len(set(days)) > 1 else [night.started[11:16] for night in nights]


def _cases_chart(nights: list[PastNight]) -> Chart:
    different, missing = (
        [sum(night.counts.get(verdict, 0) for verdict in verdicts) for night in nights]
        for verdicts in (DIFFERENT, INCOMPLETE)
    )
    totals = [a + b for a, b in zip(different, missing, strict=True)]
    told = ", ".join(f"{label}: {total}" for label, total in zip(_labels(nights), totals, strict=True))
    up = round_axis([0, 1, *totals], ",.0f", least_step=1)
    title = "Cases that differ or were not compared"
    chart = Chart(title, f"{title}, by night. {told}", slot_axis(_labels(nights), _MOST_LABELS), up, "night")
    width = min(0.7, len(totals) / 8)
    chart.bars("alarm", ((at, 0, n) for at, n in enumerate(different)), "differ, accepted or not", width)
    chart.bars("calm", ((at, different[at], n) for at, n in enumerate(totals)), "not compared", width)
    # A night on which no case ran must not look like one on which none differed.
    chart.numbers = [
        (at, totals[at], str(totals[at]) if night.counts else "?") for at, night in enumerate(nights)
    ]
    return chart


def _speed_chart(nights: list[PastNight], metric: str) -> Chart:
    taken = [next((each for each in night.speed if each.metric == metric), None) for night in nights]
    points = [(at, _change(each)) for at, each in enumerate(taken)]
    spans = [(at, s.low - 1, s.high - 1) for at, s in enumerate(taken) if s and s.low and s.high]
    up = round_axis([-0.1, 0.1, *(y for _, y in points), *(y for _, *ends in spans for y in ends)], "+.0%")
    verdicts = ", ".join(each.verdict if each else "not measured" for each in taken)
    title = f"{metric.capitalize()}: cost against the baseline (up is worse)"
    chart = Chart(title, f"By night: {verdicts}.", slot_axis(_labels(nights), _MOST_LABELS), up, "night")
    chart.bars("band", spans, "95% interval", min(0.3, len(taken) / 30))
    chart.line("first", points, "")
    chart.dots("dot", points, "measured")
    regressed = (
        p for p, each in zip(points, taken, strict=True) if each and each.verdict == SpeedVerdict.REGRESSED
    )
    chart.dots("square", regressed, "regressed")
    return chart


def _change(speed: PastSpeed | None) -> float:
    if speed and speed.ratio:
        return speed.ratio - 1
    return 0.0 if speed and speed.verdict == SpeedVerdict.BASELINE else math.nan
