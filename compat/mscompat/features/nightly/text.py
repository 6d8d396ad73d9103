"""What `nightly` prints. It is short, and leads with what is new."""

from collections import Counter
from collections.abc import Iterator

from rich.text import Text

from mscompat.features.nightly.result import Night, NightFinding, TargetNight, Trend
from mscompat.features.speed.metrics import ALL_CLEAR
from mscompat.features.speed.result import SpeedVerdict
from mscompat.features.speed.text import decision_of, describe
from mscompat.records.results import Origin
from mscompat.report.origins import headline_of, origin_lines
from mscompat.report.terminal import line, some

_SHOWN = 8
_WIDTH = 200
_TREND_STYLES = {
    Trend.NEW: "bold red",
    Trend.FLAKY: "bold magenta",
    Trend.RECOVERED: "bold green",
    Trend.STILL_FAILING: "bold red",
    Trend.UNCHECKED: "bold yellow",
}


def night_lines(night: Night) -> Iterator[Text]:
    trends = Counter(finding.trend for entry in night.targets for finding in entry.findings)
    tally = [
        f"{trends[trend] or 'nothing'} {trend_words(trend)}"
        for trend in Trend
        if trends[trend] or trend == Trend.NEW
    ]
    decision = decision_of(night.interrupted, night.exit_code, "There are regressions.")
    yield line(f"{when(night.started)} UTC: {', '.join(tally)}. ", decision)
    yield from (line(("error: ", "bold red"), error) for error in night.errors)
    for trend in filter(trends.get, Trend):
        yield from (line(), line((f"{trend_words(trend)} ({trends[trend]})", _TREND_STYLES[trend])))
        for entry in night.targets:
            yield from _trend_lines(entry, [each for each in entry.findings if each.trend == trend])
    yield line()
    for entry in night.targets:
        yield from _target_lines(entry)
    if night.unreached:
        yield line(("not reached: ", "bold yellow"), ", ".join(night.unreached))
    if any(each.verdict == SpeedVerdict.REGRESSED for entry in night.targets for each in entry.speed):
        yield line("To accept a target's speed as it is now, run its night again with --accept-speed.")


def _trend_lines(entry: TargetNight, findings: list[NightFinding]) -> Iterator[Text]:
    if findings:
        yield line("  ", (series_name(entry), "bold"))
    # Cases that tell one story, such as a missing device, share their lines.
    groups: dict[tuple[object, ...], list[NightFinding]] = {}
    for each in findings:
        story = each.verdict, each.summary, each.since, each.was, *each.changed
        groups.setdefault((*story, *map(headline_of, _origins(each))), []).append(each)
    for first, *rest in list(groups.values())[:_SHOWN]:
        yield line("    ", first.id, f" and {len(rest)} more" if rest else "", "  ", _story(first))
        if first.summary:
            yield line(f"      {_cut(first.summary)}")
        yield from origin_lines(_origins(first), "      ", is_brief=True)
        if first.changed and first.trend != Trend.STILL_FAILING:
            yield line(f"      what changed: {some(first.changed)}")
        if first.case and first.trend == Trend.NEW:
            yield from (line(f"      known change: {change}") for change in first.case.changes)
            # Among them is why no origin could be looked for, and what to run to find it.
            yield from (line((f"      {note}", "dim")) for each in first.case.details for note in each.notes)
            yield from (
                line((f"      rerun: {each.rerun}", "dim")) for each in first.case.details if each.rerun
            )
    if unshown := sum(map(len, list(groups.values())[_SHOWN:])):
        yield line(f"    and {unshown} more, which --json lists")


def _origins(finding: NightFinding) -> list[Origin]:
    return [origin for detail in finding.case.details for origin in detail.origins] if finding.case else []


def _story(finding: NightFinding) -> str:
    was, since = f", was {finding.was}" if finding.was else "", f"since {when(finding.since)}"
    match finding.trend:
        case Trend.NEW:
            return finding.verdict + (", in another way" if finding.was == finding.verdict else was)
        case Trend.RECOVERED:
            return f"{finding.verdict}{was} {since}"
        case Trend.FLAKY if finding.verdict != "flaky":
            return f"{finding.verdict} tonight, to and fro {since}"
        case Trend.UNCHECKED:
            return f"left out tonight, was {finding.verdict} {since}"
    return f"{finding.verdict} {since}"


def _target_lines(entry: TargetNight) -> Iterator[Text]:
    parts = [", ".join(f"{number} {verdict}" for verdict, number in entry.counts.items()) or "no case ran"]
    verdicts = {each.verdict for each in entry.speed}
    parts.append("speed " + (", ".join(each for each in SpeedVerdict if each in verdicts) or "not measured"))
    if entry.previous is None:
        parts.append("first night")
    yield line((series_name(entry), "bold"), f" ({entry.target.evidence}): {'; '.join(parts)}")
    if entry.changed and entry.previous:
        yield line(f"  changed since {when(entry.previous)}: {some(entry.changed)}")
    if entry.machine_ratio and entry.machine_ratio > ALL_CLEAR:
        slower = f"{entry.machine_ratio:.1f} times as long"
        yield line(
            f"  the machine is slower or busier: work without MindSpore takes {slower} as in the baseline"
        )
    for each in entry.speed:
        is_notable = each.verdict in (SpeedVerdict.INCONCLUSIVE, SpeedVerdict.IMPROVED, SpeedVerdict.ACCEPTED)
        if is_notable or (each.verdict == SpeedVerdict.BASELINE and each.reason):
            yield line(f"  {each.metric} {each.verdict}: {describe(each)}")


def series_name(entry: TargetNight) -> str:
    return f"{entry.target.name}, {entry.device}, {entry.mode}, on {entry.machine}"


def trend_words(trend: Trend) -> str:
    return trend.replace("-", " ")


def when(moment: str) -> str:
    return moment[:16].replace("T", " ")


def _cut(text: str) -> str:
    return text if len(text) <= _WIDTH else f"{text[:_WIDTH]}..."
