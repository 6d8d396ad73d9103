"""The report as one HTML page of bounded size, which needs no other file and no network."""

import base64
import gzip
import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from itertools import groupby, takewhile
from typing import NamedTuple

import msgspec
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from mscompat.records.results import MAX_LAYERS, Origin
from mscompat.report import chart, origins
from mscompat.report.layer_tree import trees_of
from mscompat.report.report import Group, Report, by_verdict
from mscompat.report.section import ListLayout, Prose, Row, Section, evidence_of
from mscompat.report.summary import system_of
from mscompat.report.tables import grid_lines, matrix_of
from mscompat.report.terminal import clipped, number_of, visible

MAX_BYTES = 9_500_000
_LEAST_ROOM = 100_000
_PLAIN_BYTES = 2_000_000  # of details that are in the page as they are, and so need no script
_BUNDLE_BYTES = 500_000  # before compression; the page unpacks a bundle when one of its entries is opened
_LONGEST_TEXT = 5000
# Characters kept of a name, its gist, and the gist of its origins.
# The first set that leaves room for the details is used.
_WIDTHS = (
    {"name": 200, "gist": 110, "origin": 200},
    {"name": 100, "gist": 40, "origin": 60},
    {"name": 60, "gist": 12, "origin": 30},
)
_SCRIPTS = ("details.js", "filters.js", "page.js")  # as one script, so each may use those before it
_TOKEN = re.compile(r"[\w.+-]+|.", re.DOTALL)
_EVIDENCE = {
    "measured": "ran on real MindSpore for this result",
    "recorded": "replayed from an earlier run of real MindSpore",
    "modelled": "ran on a NumPy model, not on MindSpore",
    "not set up": "gave no evidence",
}


def page(report: Report, exit_code: int) -> str:
    listed = {each: by_verdict(each) for each in report.sections if isinstance(each.layout, ListLayout)}
    groups = [group for each in (*report.tiers.values(), *listed.values()) for group in each]
    # Where there is no room for all details, each cause keeps those of its first examples.
    ranked = [(row.severity, at, row) for group in groups for at, row in enumerate(group.rows)]
    rows = [row for *_, row in sorted(ranked, key=lambda each: each[:2])]
    with_causes = {row for group in groups if not group.causes for row in group.rows}
    anchors = _anchors(report, set(rows))
    scopes = {row: _scope_of(report, section, row) for section in report.sections for row in section.rows}
    numbers = {scope: at for at, scope in enumerate(dict.fromkeys(scopes.values()))}
    context = {
        "report": report,
        "exit_code": exit_code,
        "listed": listed,
        "anchors": anchors,
        "group_anchors": _group_anchors(groups),
        "scopes": list(numbers),
        "scope_of": {row: numbers[scope] for row, scope in scopes.items()},
        "matrix": matrix_of([section for section in report.sections if not section.layout]),
    }
    whole, body = map(_environment().get_template, ("page.html", "details.html"))

    def render(row: Row) -> str:
        return body.render(row=row, anchor=anchors[row], with_causes=row in with_causes)

    for widths in _WIDTHS:
        room = MAX_BYTES - len(whole.render(context, widths=widths, details=Details()).encode())
        if room > _LEAST_ROOM:
            break
    return whole.render(context, widths=widths, details=_pack(rows, render, room))


class FilterScope(NamedTuple):
    """What the filters know of a row."""

    ranges: tuple[str, ...]
    setting: str  # empty if it holds for any device
    label: str


def _scope_of(report: Report, section: Section, row: Row) -> FilterScope:
    column = row.column
    label = ", ".join(filter(None, [column.step, column.setting])) if column else ""
    return FilterScope(tuple(report.ranges_that_show(section, row)), column.setting if column else "", label)


def _anchors(report: Report, listed: set[Row]) -> dict[Row, str]:
    """From what a finding is, so that a link still leads to it in a later run, or in a merged report."""
    anchors: dict[Row, str] = {}
    taken: Counter[str] = Counter()
    for section in report.sections:
        for row in filter(listed.__contains__, section.rows):
            where = (
                (str(row.column.releases), row.column.setting)
                if row.column
                else tuple(map(str, section.ranges))
            )
            anchors[row] = _unique(f"f{_digest(section.name, row.identity or row.subject, *where)}", taken)
    return anchors


def _group_anchors(groups: Sequence[Group]) -> dict[int, str]:
    """By the id of each group."""
    taken: Counter[str] = Counter()
    names = ("+".join(cause.id for cause in each.causes) or f"cause-{_digest(each.title)}" for each in groups)
    return {id(each): _unique(name, taken) for each, name in zip(groups, names, strict=True)}


def _digest(*parts: str) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:10]


def _unique(name: str, taken: Counter[str]) -> str:
    taken[name] += 1
    return name if taken[name] == 1 else f"{name}_{taken[name]}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates = files(__package__) / "templates"
    style = (templates / "page.css").read_text("utf-8")
    script = "".join((templates / name).read_text("utf-8") for name in _SCRIPTS)
    environment.globals |= {
        "style": Markup(style),
        "script": Markup(script),
        # The page's security policy lets only the script with this digest run.
        "script_digest": _base64(hashlib.sha256(script.encode()).digest()),
        "frame": chart,
        "evidence_meanings": _EVIDENCE,
        "number_of": number_of,
        "evidence_of": evidence_of,
        "grid_lines": grid_lines,
        "histogram_chart": chart.histogram_chart,
        "grouped": origins.grouped,
        "headline_of": origins.headline_of,
        "gist_of": origins.gist_of,
        "position_of": origins.position_of,
        "origin_ids": _origin_ids,
        "object_id": id,
        "trees_of": trees_of,
        "system_of": system_of,
        "max_layers": MAX_LAYERS,
    }
    environment.filters |= {
        "base64": _base64,
        "breakable": _breakable,
        "clipped": clipped,
        "contrasted": _contrasted,
        "diff_lines": _diff_lines,
        "evidence_of": evidence_of,
        "lines": _lines,
        "prose": _prose,
        "shortened": _shortened,
        "thousands": "{:,}".format,
    }
    environment.tests["prose"] = lambda text: isinstance(text, Prose)
    return environment


def _base64(data: bytes) -> Markup:
    return Markup(base64.b64encode(data).decode())


def _origin_ids(found: Sequence[Origin], anchor: str) -> Callable[[Origin], str]:
    """Two origins may be equal, and still each needs an id of its own."""
    positions = {id(each): at for at, each in enumerate(found)}
    return lambda origin: f"{anchor}-{positions[id(origin)]}"


# Fitting the details of many rows into the page


@dataclass
class Details:
    plain: dict[Row, str] = field(default_factory=dict)
    bundles: list[str] = field(default_factory=list)  # each a gzipped JSON list of HTML, in base64
    places: dict[Row, str] = field(default_factory=dict)  # "bundle index"
    left_out: int = 0


def _pack(rows: Sequence[Row], render: Callable[[Row], str], room: int) -> Details:
    """The first rows as they are, the next compressed, and the rest left out."""
    details, plain_room = Details(), min(_PLAIN_BYTES, room // 3)
    for row in rows:
        html = render(row)
        if (size := len(html.encode())) > plain_room:
            break
        details.plain[row], plain_room, room = html, plain_room - size, room - size
    for batch in _batches(rows[len(details.plain) :], render):
        bundle = _base64(gzip.compress(msgspec.json.encode(list(batch.values())), 6, mtime=0))
        room -= len(bundle) + 64 + 24 * len(batch)  # with the markup that refers to it
        if room < 0:
            break
        details.places |= {row: f"{len(details.bundles)} {at}" for at, row in enumerate(batch)}
        details.bundles.append(bundle)
    details.left_out = len(rows) - len(details.plain) - len(details.places)
    return details


def _batches(rows: Sequence[Row], render: Callable[[Row], str]) -> Iterator[dict[Row, str]]:
    batch: dict[Row, str] = {}
    size = 0
    for row in rows:
        batch[row] = render(row)
        size += len(batch[row])
        if size > _BUNDLE_BYTES or row is rows[-1]:
            yield batch
            batch, size = {}, 0


# Users' text as HTML


def _shown(value: object) -> object:
    """Control characters are shown, as a browser would drop some and let others reorder the text."""
    is_text = isinstance(value, str) and not isinstance(value, Markup)
    return _plain(str(value)) if is_text else value


def _shortened(name: str, width: int) -> str:
    """Without its middle, as names differ most at their ends."""
    return name if len(name) <= width else f"{name[: width // 2 - 1]}…{name[-width // 2 :]}"


def _breakable(target: str) -> Markup:
    """So that golden@2.5.0.dev20250119, or a path, fits a narrow column."""
    return Markup("<wbr>").join(re.split(r"(?<=[@/])|(?=dev\d)", _plain(target)))


def _lines(text: str) -> Markup:
    return Markup("\n").join(map(_plain, text.expandtabs(4).split("\n")))


def _diff_lines(lines: Sequence[str]) -> Iterator[tuple[str, Markup]]:
    """The tag for each line, and its text. A line beside its partner has the words marked that differ."""
    signs = "".join(line[:1] or " " for line in lines)
    partners: dict[int, str] = {}
    for pair in re.finditer(r"(?<!-)-\+(?!\+)", signs):
        partners |= {pair.start(): lines[pair.start() + 1], pair.start() + 1: lines[pair.start()]}
    for at, line in enumerate(lines):
        text = line[1:].expandtabs(4)
        shown = _contrasted(text, partners[at][1:].expandtabs(4)) if at in partners else escape(_plain(text))
        yield (
            {"-": "del", "+": "ins", " ": "span"}.get(signs[at], "i"),
            escape(signs[at].replace("?", "…")) + shown,
        )


def _prose(text: str) -> Markup:
    """The catalogue quotes code between backticks."""
    pieces = _plain(text).split("`")
    if len(pieces) % 2 == 0:
        return escape("`".join(pieces))
    return Markup().join(Markup("<code>{}</code>").format(p) if at % 2 else p for at, p in enumerate(pieces))


def _contrasted(text: str, other: str) -> Markup:
    """`text`, with the words and numbers marked in which it is unlike `other`, unless that is all of it."""
    own, others = _TOKEN.findall(_plain(text)), _TOKEN.findall(_plain(other))
    if len(own) == len(others):
        unlike = [a != b for a, b in zip(own, others, strict=True)]
    else:
        start = _shared(own, others)
        end = len(own) - _shared(own[start:][::-1], others[start:][::-1])
        unlike = [start <= at < end for at in range(len(own))]
    if all(unlike):
        return escape("".join(own))
    runs = groupby(zip(unlike, own, strict=True), lambda each: each[0])
    pieces = ((is_unlike, escape("".join(token for _, token in run))) for is_unlike, run in runs)
    return Markup("".join(f"<mark>{piece}</mark>" if is_unlike else piece for is_unlike, piece in pieces))


def _shared(one: list[str], other: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def _plain(text: str) -> str:
    return visible(clipped(text, _LONGEST_TEXT))
