"""The report as one HTML page of bounded size, which needs no other file and no network."""

import base64
import gzip
import hashlib
import re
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
from mscompat.report.report import Report, by_verdict
from mscompat.report.section import Column, ListLayout, Prose, Row, Section, evidence_of
from mscompat.report.terminal import clipped, number_of, visible

MAX_BYTES = 9_500_000
_LEAST_ROOM = 100_000
_PLAIN_BYTES = 2_000_000  # of details that are in the page as they are, and so need no script
_BUNDLE_BYTES = 500_000  # before compression; the page unpacks a bundle when one of its entries is opened
_LONGEST_TEXT = 5000
# Characters kept of a name, its gist, the gist of its origins, and the words that find those.
# The first set that leaves room for the details is used.
_WIDTHS = (
    {"name": 200, "gist": 110, "origin": 200, "words": _LONGEST_TEXT},
    {"name": 200, "gist": 110, "origin": 110, "words": 200},
    {"name": 100, "gist": 40, "origin": 60, "words": 60},
    {"name": 60, "gist": 12, "origin": 30, "words": 1},
)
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
    with_causes = {row for each in listed.values() for group in each for row in group.rows}
    columns = [row.column for section in report.sections for row in section.rows if row.column]
    anchors = {row: f"r{at}" for at, row in enumerate(rows)}
    context = {
        "report": report,
        "exit_code": exit_code,
        "listed": listed,
        "anchors": anchors,
        "columns": {column: at for at, column in enumerate(dict.fromkeys(columns))},
        "matrix": _matrix_of([section for section in report.sections if not section.layout]),
    }
    whole, body = map(_environment().get_template, ("page.html", "details.html"))

    def render(row: Row) -> str:
        return body.render(row=row, anchor=anchors[row], with_causes=row in with_causes)

    for widths in _WIDTHS:
        room = MAX_BYTES - len(whole.render(context, widths=widths, details=Details()).encode())
        if room > _LEAST_ROOM:
            break
    return whole.render(context, widths=widths, details=_pack(rows, render, room))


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
    style, script = (
        (files(__package__) / "templates" / name).read_text("utf-8") for name in ("page.css", "page.js")
    )
    environment.globals |= {
        "style": Markup(style),
        "script": Markup(script),
        # The page's security policy lets only the script with this digest run.
        "script_digest": _base64(hashlib.sha256(script.encode()).digest()),
        "frame": chart,
        "evidence_meanings": _EVIDENCE,
        "number_of": number_of,
        "evidence_of": evidence_of,
        "grid_lines": _grid_lines,
        "histogram_chart": chart.histogram_chart,
        "grouped": origins.grouped,
        "headline_of": origins.headline_of,
        "gist_of": origins.gist_of,
        "position_of": origins.position_of,
        "search_words": origins.search_words,
        "origin_ids": _origin_ids,
        "trees_of": trees_of,
        "max_layers": MAX_LAYERS,
    }
    environment.filters |= {
        "base64": _base64,
        "breakable": _breakable,
        "clipped": clipped,
        "contrasted": _contrasted,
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


# Tables of verdicts


@dataclass
class MatrixLine:
    subject: str
    cells: dict[int, Row] = field(default_factory=dict)  # by the number of the column
    extras: list[Row] = field(default_factory=list)  # about the subject, and not about one column

    @property
    def gravity(self) -> tuple[int, bool, bool]:
        rows = [*self.cells.values(), *self.extras]
        return min((row.severity, not row.is_silent, not row.is_notable) for row in rows)


class Matrix(NamedTuple):
    columns: list[Column]
    lines: list[MatrixLine]


class GridLine(NamedTuple):
    subject: str
    before: str
    rows: list[Row]  # one for each second target, or a single one that stands for all


def _matrix_of(sections: Sequence[Section]) -> Matrix:
    """Cases down; releases and devices across."""
    rows = [row for section in sections for row in section.rows]
    columns = _columns(rows)
    settings = list(dict.fromkeys(column.setting for column, _ in columns))
    columns.sort(key=lambda each: settings.index(each[0].setting))
    lines: dict[str, MatrixLine] = {}
    for at, (_, cells) in enumerate(columns):
        for subject, row in cells.items():
            lines.setdefault(subject, MatrixLine(subject)).cells[at] = row
    for row in rows:
        if not row.column and row.subject in lines:
            lines[row.subject].extras.append(row)
    return Matrix([column for column, _ in columns], sorted(lines.values(), key=lambda line: line.gravity))


def _columns(rows: Sequence[Row]) -> list[tuple[Column, dict[str, Row]]]:
    """Each column with its rows by subject. If two rows claim one cell, the column is shown twice."""
    columns: list[tuple[Column, dict[str, Row]]] = []
    alike: dict[Column, list[dict[str, Row]]] = {}
    for row in rows:
        if row.column:
            known = alike.setdefault(row.column, [])
            cells = next((each for each in known if row.subject not in each), None)
            if cells is None:
                known.append(cells := {})
                columns.append((row.column, cells))
            cells[row.subject] = row
    return columns


def _grid_lines(section: Section) -> list[GridLine]:
    groups = groupby(section.rows, lambda row: (row.subject, row.column.before if row.column else ""))
    lines = [GridLine(subject, before, list(rows)) for (subject, before), rows in groups]
    return sorted(lines, key=lambda line: min(row.severity for row in line.rows))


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
