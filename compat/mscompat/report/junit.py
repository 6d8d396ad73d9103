"""JUnit XML: a difference is a failure, and what was not compared is an error, so green means `same`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from mscompat.records.results import Difference
from mscompat.report.origins import gist_of, origin_lines
from mscompat.report.report import Report
from mscompat.report.section import Row, Section, Severity, evidence_of
from mscompat.report.terminal import clipped, visible

MAX_BODY_CHARS = 2000
_MAX_MESSAGE_CHARS = 250
_TAGS = {Severity.DIFFERENT: "failure", Severity.MISSING: "error", Severity.CAUTION: "skipped"}


def junit_xml(report: Report) -> bytes:
    root = Element("testsuites", name="mscompat")
    taken: Counter[tuple[str, str]] = Counter()
    for section in report.sections:
        suite = SubElement(root, "testsuite", name=visible(f"{section.title}: {section.scope}"))
        properties = SubElement(suite, "properties")
        for name, value in _properties(section):
            SubElement(properties, "property", name=visible(name), value=visible(value))
        suite.extend(_test_case(row, section, taken) for row in section.rows)
        _count(suite, tests="testcase", failures="failure", errors="error", skipped="skipped")
    _count(root, tests="testcase", failures="failure", errors="error")  # Jenkins refuses `skipped` here
    indent(root)
    document: bytes = tostring(root, "utf-8", xml_declaration=True)
    return document + b"\n"


def _count(element: Element, **tags: str) -> None:
    element.attrib |= {name: str(sum(1 for _ in element.iter(tag))) for name, tag in tags.items()}
    element.set("time", "0")  # results hold no durations, and some servers need the attribute


def _properties(section: Section) -> Iterator[tuple[str, str]]:
    yield "decision", section.decision
    yield from dict.fromkeys((f"evidence of {each.name}", evidence_of(each)) for each in section.targets)
    yield from (("not covered", limit) for limit in (section.selection, *section.limits) if limit)


def _test_case(row: Row, section: Section, taken: Counter[tuple[str, str]]) -> Element:
    """Servers follow a test by its class and name, and drop a second one that shares them."""
    file, _, name = row.subject.partition("::")
    file, name = (file.removesuffix(".py").replace("/", "."), name) if name else (section.name, row.subject)
    if row.column:
        # Without the occasion, which would make it a new test each time.
        name += f" [{row.column._replace(occasion='')}; {row.column.evidence}]"
    key = visible(f"mscompat.{file}"), visible(name)
    taken[key] += 1
    unique = f"{key[1]} #{taken[key]}" if taken[key] > 1 else key[1]
    case = Element("testcase", classname=key[0], name=unique, time="0")
    body = clipped("\n".join(map(visible, _body_lines(row))), MAX_BODY_CHARS)
    if tag := _TAGS.get(row.severity):
        SubElement(case, tag, type=visible(row.verdict), message=_message(row)).text = body
    elif row.is_notable or row.weight > 1:
        SubElement(case, "system-out").text = body
    return case


def _message(row: Row) -> str:
    """A long gist must not push the origin out."""
    origin = clipped(visible(gist_of(row.origins)), _MAX_MESSAGE_CHARS * 2 // 3)
    ending = f"; {origin}" if origin else ""
    what = visible(f"{row.verdict}: {row.gist}".removesuffix(": "))
    return clipped(what, _MAX_MESSAGE_CHARS - len(ending)) + ending


def _body_lines(row: Row) -> Iterator[str]:
    yield " ".join(filter(None, [str(row.weight) if row.weight > 1 else "", row.badge, row.verdict]))
    yield from filter(None, [row.reason, row.rerun and f"Rerun: {row.rerun}"])
    yield from _origin_lines(row)
    yield from _place_lines(row, row.differences[:1])
    for cause in row.causes:  # before the other places, which may be cut off
        yield f"Cause: {cause.id}: {cause.title}"
        if cause.remedy:
            yield f"What to do: {cause.remedy}"
    yield from _place_lines(row, row.differences[1:])
    yield from (f"{label}: {text}" for label, text in row.facts if text)


def _origin_lines(row: Row) -> list[str]:
    """With their values only if that leaves room for the rest."""
    whole = [each.plain for each in origin_lines(row.origins, "")]
    if sum(map(len, whole)) <= MAX_BODY_CHARS // 2:
        return whole
    return [each.plain for each in origin_lines(row.origins, "", is_brief=True)]


def _place_lines(row: Row, differences: Iterable[Difference]) -> Iterator[str]:
    for difference in differences:
        yield f"At {difference.place}: {difference.size}"
        yield f"  {row.sides[0]}: {difference.before}"
        yield f"  {row.sides[1]}: {difference.after}"
