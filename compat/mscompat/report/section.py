"""What a feature hands to a report. A section is one command's result; a row is one thing that it judged."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from itertools import groupby
from typing import ClassVar, Literal, NamedTuple

from msgspec import Struct
from packaging.version import InvalidVersion

from mscompat.base.errors import EXIT_DIFFERENT, EXIT_INCOMPLETE, EXIT_INTERRUPTED
from mscompat.changes import release_of
from mscompat.records.results import (
    DIFFERENT,
    INCOMPLETE,
    CaseCode,
    Cause,
    Difference,
    FailedAt,
    Histogram,
    Layer,
    Origin,
    Picture,
    Stamp,
    TargetInfo,
)
from mscompat.report.chart import Chart
from mscompat.report.origins import position_of
from mscompat.report.terminal import clipped, number_of

Decision = Literal["safe", "unsafe", "incomplete"]

# The verdicts that all features share, for a reader who did not run the tool. A section adds its own.
_MEANINGS = {
    "changed": "other results, or another error",
    "broke": "ran before, and now fails",
    "crashed": "now dies or runs out of time",
    "flaky": "disagrees with itself",
    "stale": "an accepted difference is no longer as described",
    "untested": "proves nothing: it works on neither side, or nothing was observed",
    "not-run": "was not compared",
    "accepted": "differs, and someone has signed that off",
    "fixed": "failed before and now runs, so no result was compared",
    "same": "equal within tolerance",
}
_MOST_COUNTS = 8
_ERROR = re.compile(r"\b(?:[A-Z]\w*)?(?:Error|Exception)\b")


class Severity(IntEnum):
    """What a row means for the decision, gravest first. The page's style and script use these numbers."""

    DIFFERENT = 0
    MISSING = 1
    CAUTION = 2  # worth a look, but it does not fail the run
    FINE = 3


_SEVERITY_WORDS = {
    Severity.DIFFERENT: "to act on",
    Severity.MISSING: "not compared",
    Severity.CAUTION: "worth a look",
    Severity.FINE: "fine",
}


class Prose(str):
    """Our own text, in which `backticks` mark code. In users' text a backtick is only a backtick."""


class ReleaseRange(NamedTuple):
    """What one decision is about. Goldens, a run and a scan of the same two releases share it."""

    start: str
    end: str
    how: str = ""  # such as "with shims"

    def __str__(self) -> str:
        return f"{self.start} → {self.end} {self.how}".rstrip()

    def holds(self, release: str) -> bool:
        """Whether what this release brought is met on the way."""
        try:
            return release_of(self.start) < release_of(release) <= release_of(self.end)
        except InvalidVersion:
            return False

    def spans(self, other: "ReleaseRange") -> bool:
        starts_inside = other.start == self.start or self.holds(other.start)
        return self.how == other.how and starts_inside and self.holds(other.end)


class CodeLine(NamedTuple):
    position: str  # such as "train.py:12"
    text: str


def failing_lines(failures: Iterable[FailedAt | None]) -> list[CodeLine]:
    return [CodeLine(f"{each.file}:{each.line}", each.text) for each in failures if each and each.file]


class Column(NamedTuple):
    """Two targets that were compared, and where."""

    before: str
    after: str
    evidence: str
    device: str = ""
    mode: str = ""
    occasion: str = ""  # when and on which machine, if the same targets are compared again and again
    releases: ReleaseRange | None = None

    @property
    def step(self) -> str:
        return f"{self.before} → {self.after}"

    @property
    def setting(self) -> str:
        return ", ".join(filter(None, [self.device, self.mode]))

    def __str__(self) -> str:
        return ", ".join(filter(None, [self.step, self.setting, self.occasion]))


@dataclass(eq=False, slots=True)
class Row:
    """Rows are equal only to themselves, so that two that look alike each get a place on the page."""

    subject: str
    verdict: str
    severity: Severity
    column: Column | None = None
    reason: str = ""
    weight: int = 1  # how many results it stands for
    is_routine: bool = False  # like `same`, its verdict needs no entry of its own
    is_unwarned: bool = False  # like `changed`, its verdict means other results with no error
    badge: str = ""  # a word beside the subject; a row with one always gets an entry
    is_urgent: bool = False  # it comes first in its group
    heading: str = ""  # of its group, in place of the meaning of its verdict
    sides: tuple[str, str] = ("before", "after")
    differences: Sequence[Difference] = ()
    unlisted: int = 0  # differences beyond those
    origins: Sequence[Origin] = ()  # of other results and of a rise in cost alike
    layers: Sequence[Layer] = ()  # of the networks that have those
    causes: Sequence[Cause] = ()
    facts: Sequence[tuple[str, str]] = ()  # each after its label; an empty one is not shown
    histogram: Histogram | None = None
    picture: Picture | None = None
    source: CaseCode | None = None
    lines: Sequence[CodeLine] = ()  # of the user's, beside those of its origins
    identity: str = ""  # for its link, in place of a subject that moves when code is edited
    since: str = ""  # the first release that it holds for, if it was not found by comparing two
    reverts_to: str = ""  # the earlier target whose behaviour is back
    rerun: str = ""
    accept: str = ""  # the entry of the settings that would accept it

    @property
    def is_notable(self) -> bool:
        """Whether it gets an entry of its own."""
        is_routine = self.is_routine or self.verdict == "same"
        return self.severity != Severity.FINE or bool(self.badge) or not is_routine

    @property
    def is_silent(self) -> bool:
        """Whether it gives other results with no error."""
        has_errors = any(_is_of_an_error(each) for each in self.differences)
        return (self.is_unwarned or self.verdict == "changed") and not has_errors

    @property
    def lines_to_change(self) -> list[CodeLine]:
        of_origins = (CodeLine(position_of(each), each.text) for each in self.origins if each.file)
        return list(dict.fromkeys([*of_origins, *self.lines]))

    @property
    def gist(self) -> str:
        """What happened, in a few words."""
        if self.reason or not self.differences:
            return self.reason
        first = self.differences[0]
        if first.size == "another value":
            return f"{first.before} became {first.after}"
        if first.place != "outcome" or self.verdict == "changed":
            return first.size
        return f"was {first.before}" if self.verdict == "fixed" else first.after


class Count(NamedTuple):
    severity: Severity
    verdict: str
    number: int


@dataclass(frozen=True)
class CardLayout:
    """The section's first row in full, with charts."""

    shape: ClassVar[str] = "card"
    charts: Sequence[Chart]
    remark: str  # on the charts


@dataclass(frozen=True)
class TableLayout:
    """A line for each row: its subject, its two targets, its verdict and its reason."""

    shape: ClassVar[str] = "table"
    noun: str  # for what a line holds
    subject_heading: str
    reason_heading: str
    prefix: str = ""  # what every subject starts with, and the table leaves out


@dataclass(frozen=True)
class GridLayout:
    """A line for each subject and first target, and a column for each second target."""

    shape: ClassVar[str] = "grid"
    noun: str  # for a subject
    before_heading: str
    after_heading: str  # goes before the name of each target


@dataclass(frozen=True)
class ListLayout:
    """The rows in groups, by verdict."""

    shape: ClassVar[str] = "list"
    by_cause: bool = True  # and within a verdict, by the known change


Layout = CardLayout | TableLayout | GridLayout | ListLayout


class Table(NamedTuple):
    """Figures that go with a section's rows, and are no verdicts."""

    title: str
    headings: Sequence[str]
    lines: Sequence[Sequence[str]]


class ChartCard(NamedTuple):
    title: str
    subtitle: str
    charts: Sequence[Chart]
    remark: str = ""


class Panel(NamedTuple):
    """Charts that are drawn from several results together."""

    name: str  # one word, for its link
    title: str
    cards: Sequence[ChartCard]


@dataclass(eq=False, kw_only=True)
class Section:
    name: str  # one word for its kind. It is the class of its JUnit tests, by which CI servers follow them
    title: str
    scope: str  # the targets, in a line
    result: Struct
    stored_exit_code: int
    rows: list[Row]
    why: str  # the outcome, in a sentence or two
    layout: Layout | None = None  # of its own part of the page; with none, its rows join the table of cases
    meanings: Mapping[str, str] = field(default_factory=dict)  # of the verdicts that only it gives
    targets: list[TargetInfo] = field(default_factory=list)
    steps: list[tuple[TargetInfo, TargetInfo]] = field(default_factory=list)  # whose environments to contrast
    limits: list[str] = field(default_factory=list)  # what it does not speak for
    notes: list[str] = field(default_factory=list)
    tables: Sequence[Table] = ()  # below its layout
    observed: str = ""  # how much it looked at
    left_out: str = ""  # what its selection passed over, such as "12 cases"
    releases: ReleaseRange | None = None  # for rows with no column; by default, those of its steps
    evidence: str = ""  # what it rests on, if it has no targets
    is_static: bool = False  # it comes from reading code, not running it. It goes with a `ListLayout`
    is_shard: bool = False

    def __post_init__(self) -> None:
        """Add a row if the rows look better than the exit code, so that no format can hide a failure."""
        severities = {row.severity for row in self.rows}
        if selection := self.selection:
            self.why = f"{self.why} {selection}"
        if self.stored_exit_code == EXIT_INTERRUPTED:
            self.why = f"The run was interrupted. {self.why}"
            self._add("not-run", Severity.MISSING, "it was interrupted")
        elif self.stored_exit_code == EXIT_DIFFERENT and Severity.DIFFERENT not in severities:
            self.why = "The command ended with exit code 1, for a difference that its result does not list."
            self._add("failed", Severity.DIFFERENT, "the command ended with exit code 1")
        elif not self.rows:
            self.why = "Nothing was compared."
            self._add(
                "not-run", Severity.CAUTION if self.is_shard else Severity.MISSING, "nothing was compared"
            )
        elif self.stored_exit_code and min(severities) > Severity.MISSING:
            self.why = f"The command could not finish. {self.why}"
            self._add(
                "not-run", Severity.MISSING, f"the command ended with exit code {self.stored_exit_code}"
            )

    def _add(self, verdict: str, severity: Severity, reason: str) -> None:
        self.rows.append(Row(f"{self.title} as a whole", verdict, severity, reason=reason))

    @property
    def stamp(self) -> Stamp | None:
        return getattr(self.result, "stamp", None)

    @property
    def selection(self) -> str:
        """A sentence, if the user chose only a part."""
        options = clipped(self.stamp.selection, 200) if self.stamp else ""
        if not (options or self.left_out):
            return ""
        chosen = f"The selection `{options.replace('`', chr(39))}`" if options else "The selection"
        return f"{chosen} leaves out {self.left_out or 'the rest'}."

    @cached_property
    def ranges(self) -> list[ReleaseRange]:
        of_rows = dict.fromkeys(
            row.column.releases for row in self.rows if row.column and row.column.releases
        )
        return [self.releases] if self.releases else list(of_rows) or [range_of(*each) for each in self.steps]

    def ranges_of(self, row: Row) -> list[ReleaseRange]:
        return (
            [row.column.releases] if row.column and row.column.releases and not self.releases else self.ranges
        )

    @cached_property
    def counts(self) -> list[Count]:
        return counted(self.rows)

    @property
    def brief_counts(self) -> list[Count]:
        """By verdict; or by severity, if there are too many verdicts to take in."""
        if len(self.counts) <= _MOST_COUNTS:
            return self.counts
        groups = groupby(self.counts, lambda each: each.severity)
        return [Count(key, _SEVERITY_WORDS[key], sum(each.number for each in group)) for key, group in groups]

    def meaning_of(self, verdict: str) -> str:
        return self.meanings.get(verdict) or _MEANINGS.get(verdict, "")

    @property
    def decision(self) -> Decision:
        return self.decision_at(self.counts[0].severity)

    def decision_at(self, gravest: Severity) -> Decision:
        if gravest == Severity.DIFFERENT:
            return "unsafe"
        return "incomplete" if gravest == Severity.MISSING or self.is_shard else "safe"

    @property
    def exit_code(self) -> int:
        if self.stored_exit_code == EXIT_INTERRUPTED:
            return EXIT_INTERRUPTED
        return {"safe": 0, "unsafe": EXIT_DIFFERENT, "incomplete": EXIT_INCOMPLETE}[self.decision]


def _is_of_an_error(difference: Difference) -> bool:
    """A case is `changed` too if its error has another type, or if it returns an error that it has caught."""
    before, after = (_ERROR.findall(each) for each in (difference.before, difference.after))
    return difference.place == "outcome" or difference.place.endswith("['raises']") or before != after


def counted(rows: Sequence[Row]) -> list[Count]:
    """Gravest first, and among equals the silent kind."""
    tally: Counter[tuple[Severity, str]] = Counter()
    for row in rows:
        tally[row.severity, row.verdict] += row.weight
    counts = (Count(*key, number) for key, number in tally.items())
    return sorted(counts, key=lambda each: (each.severity, each.verdict != "changed", each.verdict))


def severity_of(verdict: str) -> Severity:
    """For a `Verdict`. A feature rates its other verdicts itself."""
    if verdict in DIFFERENT:
        return Severity.DIFFERENT
    return Severity.MISSING if verdict in INCOMPLETE else Severity.FINE


def column_of(before: TargetInfo, after: TargetInfo) -> Column:
    def both(old: str | None, new: str | None) -> str:
        return " → ".join(dict.fromkeys(filter(None, [old, new])))

    evidence = both(*(evidence_of(each) for each in (before, after)))
    names = before.label, name_of(after)
    device, mode = both(before.device, after.device), both(before.mode, after.mode)
    return Column(*names, evidence, device, mode, releases=range_of(before, after))


def range_of(before: TargetInfo, after: TargetInfo) -> ReleaseRange:
    """Two targets of one release differ in something else, and go by their names."""
    if before.release and after.release and before.release != after.release:
        return ReleaseRange(before.release, after.release, "with shims" if after.shims else "")
    return ReleaseRange(before.label, name_of(after))


def name_of(target: TargetInfo) -> str:
    return f"{target.label} with shims" if target.shims else target.label


def evidence_of(target: TargetInfo) -> str:
    return "not set up" if target.error else target.evidence


def side_of(target: TargetInfo) -> str:
    return f"{name_of(target)}, {evidence_of(target)}"


def scope_of(targets: Sequence[TargetInfo], joint: str = " → ") -> str:
    settings = dict.fromkeys(fact for each in targets for fact in (each.device, each.mode) if fact)
    return joint.join(map(name_of, targets)) + (f" ({', '.join(settings)})" if settings else "")


def outcome_of(rows: Iterable[Row], noun: str) -> str:
    """How many differ, how many of those silently, and how many could not be judged."""
    severities: Counter[Severity] = Counter()
    unwarned = accepted = 0
    for row in rows:
        unwarned += row.is_silent
        severities[row.severity] += row.weight
        accepted += row.weight if row.verdict == "accepted" else 0
    different, missing = severities[Severity.DIFFERENT], severities[Severity.MISSING]
    whole = number_of(severities.total(), noun)
    if different:
        silent = f", {unwarned:,} of them with no error to warn you" if unwarned else ""
        rest = f" Another {missing:,} could not be compared." if missing else ""
        return f"{different:,} of {whole} {'differs' if different == 1 else 'differ'}{silent}.{rest}"
    if missing:
        rest = " The rest gave nothing to act on." if missing < severities.total() else ""
        return f"{missing:,} of {whole} could not be compared.{rest}"
    if accepted:
        return f"Nothing to act on in {whole} ({accepted:,} accepted)."
    if severities[Severity.CAUTION]:
        return f"Nothing to act on in {whole}."
    return f"No difference was found in {whole}."
