"""A summary in Markdown that fits a pull-request comment. Users' text neither formats, links nor mentions."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from mscompat.report.origins import OriginGroup, gist_of, grouped, position_of
from mscompat.report.report import Group, Report, Tier, by_verdict
from mscompat.report.section import ListLayout, Row, Section, Severity, evidence_of
from mscompat.report.terminal import clipped, number_of, some, visible

MAX_BYTES = 60_000  # GitHub takes 65,536 characters, and a bot may add its own
_SHOWN, _SHOWN_GROUPS, _SHOWN_ROWS, _SHOWN_ORIGINS = 10, 6, 2, 5
_MARKS = {"safe": "✅", "unsafe": "❌", "incomplete": "⚠️"}
_CUT = "This summary is cut short.\n\n"
_FOOT = "`report.html`, beside this file, has every result."
# What is quoted as code, and words that a forge would turn into a mention, a link or an emoji.
_AS_CODE = re.compile(r"`([^`]+)`|(?<!\S)(\S*(?:@|://|www\.|#\d|GH-\d|:\w+:)\S*)")
_MARKUP = re.compile(r"[\\`*\[\]<>&|~$#]|(?<![^\W_])_|_(?![^\W_])|^[-+=]")


def markdown(report: Report, exit_code: int) -> str:
    text, room = "", MAX_BYTES - len(_CUT + _FOOT) - 1
    for block in _blocks(report, exit_code):
        room -= len(block.encode()) + 2
        if room < 0:
            return f"{text}{_CUT}{_FOOT}\n"
        text += f"{block}\n\n"
    return f"{text}{_FOOT}\n"


def code(text: str, width: int = 200) -> str:
    """A code span. Backslashes do not escape in one, so its fence is longer than any backticks in it."""
    shown = clipped(visible(text), width) or " "
    fence = "`" * (max(map(len, re.findall("`+", shown)), default=0) + 1)
    # Markdown takes one space off each end, and a backtick at an end would join the fence.
    padding = " " if shown.strip(" ") and {shown[0], shown[-1]} & {"`", " "} else ""
    return f"{fence}{padding}{shown}{padding}{fence}"


def prose(text: str, width: int = 400) -> str:
    """Escaped text, in which only `backticks` keep their meaning."""
    pieces = _AS_CODE.split(clipped(visible(text), width).strip())
    shown = ""
    for plain, quoted, word in zip_longest(pieces[::3], pieces[1::3], pieces[2::3]):
        shown += _MARKUP.sub(r"\\\g<0>", plain)
        if quoted or word:
            gap = " " if shown.endswith("`") else ""  # two spans must not touch
            shown += gap + code(quoted or word, width)
    return re.sub(r"^(\d+)(?=[.)](?:\s|$))", r"\1\\", shown)  # it must not start a numbered list


def _blocks(report: Report, exit_code: int) -> Iterator[str]:
    """The gravest first, as the last may be cut."""
    yield f"## {_MARKS[report.decision]} mscompat: {report.headline}"
    yield " ".join([*map(prose, [report.why, *report.caveats]), f"(Exit code {exit_code}.)"])
    is_alone = len(report.sections) == 1
    yield _list([_section_line(section, is_alone) for section in report.gravest_first], 2 * _SHOWN)
    if report.ranges[1:]:
        yield "### By range of releases"
        ranges = (
            f"{_MARKS[each.decision]} {code(each.name)}: {each.decision} ({prose(each.grounds)})"
            for each in report.ranges
        )
        yield _list(list(ranges), 2 * _SHOWN)
    yield "### What did not run"
    gaps = [
        f"{code(gap.reason)}: {number_of(len(gap.rows), 'result')}, such as {code(gap.rows[0].subject)}"
        for gap in report.gaps
    ]
    yield _list(gaps) if gaps else "Everything that was asked for was compared."
    if report.limits:
        yield from ("Not covered:", _list(list(map(prose, report.limits))))
    yield from ("### Evidence", _list(list(dict.fromkeys(_evidence_lines(report))), 2 * _SHOWN))
    for tier, groups in report.tiers.items():
        if tier not in (Tier.MISSING, Tier.BETTER):
            yield from _group_blocks(tier.value[0], groups)
    for section in report.sections:
        if isinstance(section.layout, ListLayout):
            yield from _group_blocks(
                section.title, by_verdict(section, [Severity.DIFFERENT, Severity.CAUTION])
            )


def _section_line(section: Section, is_alone: bool) -> str:
    counts = prose(", ".join(f"{each.number:,} {each.verdict}" for each in section.brief_counts))
    text = f"{_MARKS[section.decision]} **{prose(section.title)}**, {code(section.scope)} ({counts})"
    return text if is_alone else f"{text}. {prose(section.why)}"


def _evidence_lines(report: Report) -> Iterator[str]:
    for target in report.targets:
        facts = [
            target.release and f"MindSpore {target.release}",
            target.python and f"Python {target.python}",
        ]
        described = ", ".join(filter(None, [*facts, target.device, target.mode]))
        yield f"{code(target.name)} is **{evidence_of(target)}**: {prose(target.error or described)}"
    for section in report.sections:
        if section.observed:
            yield f"{prose(section.title)} observed {prose(section.observed)}."
        if section.stamp:
            yield f"{code(section.stamp.command)}, at {code(section.stamp.date)}"
    yield from (prose(section.evidence) for section in report.sections if section.evidence)
    for step, moved in report.environment_changes:
        if moved:
            yield f"Also differs, {code(step)}: {prose(some(moved))}"


def _group_blocks(heading: str, groups: Sequence[Group]) -> Iterator[str]:
    if groups:
        yield f"### {heading} ({sum(len(group.rows) for group in groups):,})"
    for group in groups[:_SHOWN_GROUPS]:
        lines = [f"**{prose(group.title)}** ({len(group.rows):,})"]
        for cause in group.causes[:_SHOWN]:
            lines.append(f"- {code(cause.id)}: {prose(cause.remedy or cause.title)}")
        if origins := _origin_items(group.rows):
            lines.append(_list(origins, _SHOWN_ORIGINS))
        examples = _list([_example(row) for row in group.rows[:_SHOWN_ROWS]])
        yield "\n".join([*lines, "", "<details><summary>Examples</summary>", "", examples, "", "</details>"])
    if rest := groups[_SHOWN_GROUPS:]:
        results = number_of(sum(len(group.rows) for group in rest), "result")
        yield f"And {number_of(len(rest), 'more group')}, with {results}."


def _origin_items(rows: Sequence[Row]) -> list[str]:
    """Each once, though several cases or releases show it."""
    return list(dict.fromkeys(_origin_item(group) for row in rows for group in grouped(row.origins)))


def _origin_item(group: OriginGroup) -> str:
    first, text = group.first, f"Origin: {code(group.headline)}"
    if group.others:
        text += f", in {code(some([group.name_of(first), *group.other_names]))}"
    if first.file:
        text += f"{', the first' if group.others else ','} at {code(position_of(first))}"
    return f"{text}: {code(first.text)}" if first.text else text


def _example(row: Row) -> str:
    where = f" on {code(str(row.column))}" if row.column else ""
    gist = f", {code(row.gist)}" if row.gist else ""
    lines = [f"{code(row.subject)}{where}: {prose(row.verdict)}{gist}"]
    for difference in row.differences[:1]:
        lines += [f"before: {code(difference.before)}", f"after: {code(difference.after)}"]
    if row.origins:
        lines.append(code(gist_of(row.origins)))
    if row.rerun:
        lines.append(f"rerun: {code(row.rerun, 1000)}")
    return "\n  - ".join(lines)


def _list(lines: Sequence[str], most: int = _SHOWN) -> str:
    more = [f"and {len(lines) - most:,} more"] if len(lines) > most else []
    return "\n".join(f"- {line}" for line in [*lines[:most], *more])
