"""The tables of verdicts on the page."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from mscompat.report.section import Column, Row, Section


@dataclass
class MatrixLine:
    subject: str
    cells: dict[int, Row] = field(default_factory=dict)  # by the number of the column
    extras: list[Row] = field(default_factory=list)  # about the subject, and not about one column

    @property
    def reverts(self) -> bool:
        return any(row.reverts_to for row in self.cells.values())

    @property
    def gravity(self) -> tuple[int, bool, bool]:
        rows = [*self.cells.values(), *self.extras]
        return min((row.severity, not row.is_silent, not row.is_notable) for row in rows)


class Matrix(NamedTuple):
    columns: list[Column]
    samples: list[Row]  # one of each column
    lines: list[MatrixLine]


class GridLine(NamedTuple):
    subject: str
    before: str
    rows: list[Row]  # one for each second target, or a single one that stands for all


def matrix_of(sections: Sequence[Section]) -> Matrix:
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
    samples = [next(iter(cells.values())) for _, cells in columns]
    return Matrix(
        [column for column, _ in columns], samples, sorted(lines.values(), key=lambda line: line.gravity)
    )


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


def grid_lines(section: Section) -> list[GridLine]:
    groups = groupby(section.rows, lambda row: (row.subject, row.column.before if row.column else ""))
    lines = [GridLine(subject, before, list(rows)) for (subject, before), rows in groups]
    return sorted(lines, key=lambda line: min(row.severity for row in line.rows))
