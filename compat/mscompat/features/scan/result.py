"""The result of a scan, as `--json` writes it."""

from typing import Literal, get_args

from msgspec import Struct, field

from mscompat.base.errors import EXIT_DIFFERENT, EXIT_INCOMPLETE
from mscompat.records.results import Stamp

Severity = Literal["breaks", "changes", "guarded", "already-broken"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)


class SourceLocation(Struct):
    file: str
    line: int  # in a notebook, within the cell
    column: int
    cell: int | None  # from 1, counting cells of every type
    file_line: int  # in the file as it is stored

    def __str__(self) -> str:
        return (
            f"{self.file}:{self.line}" if self.cell is None else f"{self.file}:cell {self.cell}:{self.line}"
        )


class Remark(SourceLocation):
    reason: str


class ScanFinding(SourceLocation):
    name: str  # the MindSpore name that the line uses
    severity: Severity
    first_bad: str | None  # the first release that is known to be affected; None if `from` already is
    last_good: str | None  # set if the releases between this one and `first_bad` are unknown
    message: str
    remedy: str
    change: str | None = None  # the id of a known change
    guard: str | None = None  # the code that keeps the line from failing
    code: str = ""  # the line itself
    fixable: bool = False  # whether `--fix` can rewrite it
    also: list[SourceLocation] = []  # the other lines, for a change that touches every layer of a kind


class Skipped(Struct):
    path: str
    reason: str


class ScannedRelease(Struct):
    name: str
    evidence: Literal["recorded", "catalogue"]  # whether its API was recorded, or only the catalogue was used
    snapshot: str | None  # the release whose recorded API was used


class ScanResult(Struct):
    format: int
    start: ScannedRelease = field(name="from")  # the release that the code runs on
    end: ScannedRelease = field(name="to")  # the release that it is to run on
    partial: bool  # the API of one of the two is known only in part
    notes: list[str]
    files: int  # how many were read
    findings: list[ScanFinding]
    undecided: list[Remark]  # uses of which it is not known whether they work on `to`
    unread: list[Remark]  # files that could not be read
    skipped: list[Skipped]  # paths that were passed over
    silenced: int  # how many findings a comment silences
    fixed: list[ScanFinding] = []  # findings that `--fix` rewrote
    unwritten: list[Skipped] = []  # files that `--fix` could not change
    stamp: Stamp | None = None  # its command, selection and date

    @property
    def exit_code(self) -> int:
        if any(each.severity == "breaks" for each in self.findings):
            return EXIT_DIFFERENT
        is_complete = (
            self.files and self.end.snapshot and not (self.unread or self.undecided or self.unwritten)
        )
        return 0 if is_complete else EXIT_INCOMPLETE
