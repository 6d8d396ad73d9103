"""Several sections with one decision, and their rows grouped by cause."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import NamedTuple

import msgspec

from mscompat.base.errors import EXIT_DIFFERENT, EXIT_INCOMPLETE, EXIT_INTERRUPTED
from mscompat.base.settings import DEVICES
from mscompat.records.results import Cause, TargetInfo
from mscompat.report.origins import NO_CHANGE_CONFIRMED
from mscompat.report.section import (
    CodeLine,
    Count,
    Decision,
    ListLayout,
    Panel,
    ReleaseRange,
    Row,
    Section,
    Severity,
    counted,
    evidence_of,
    name_of,
)
from mscompat.report.summary import moved_dependencies
from mscompat.report.terminal import number_of


class Tier(Enum):
    """A heading and its explanation, in the order in which they are shown."""

    SILENT = (
        "Silent differences",
        "The code runs on both sides and gives other results. No error will warn you.",
    )
    LOUD = (
        "Failures",
        "Code raises an error, dies or hangs where it did not before; or its errors have changed.",
    )
    OTHER = "Other problems", "These fail the run too."
    MISSING = "Not compared", "These prove nothing either way."
    CAUTION = "Worth a look", "These do not fail the run."
    ACCEPTED = "Accepted differences", "Someone has signed these off in the settings."
    BETTER = "Fixed", "These failed before and now work, so none of their results was compared."


@dataclass
class Group:
    title: str
    causes: Sequence[Cause]
    rows: list[Row]

    @cached_property
    def counts(self) -> list[Count]:
        return counted(self.rows)

    @property
    def accept_entries(self) -> list[str]:
        return list(dict.fromkeys(row.accept for row in self.rows if row.accept))


class RangeDecision(NamedTuple):
    name: str
    decision: Decision
    grounds: str  # the checks that it rests on


class NotCompared(NamedTuple):
    """Rows that were not compared, for one reason."""

    section: Section
    reason: str
    rows: list[Row]


@dataclass
class Report:
    sections: Sequence[Section]
    panels: Sequence[Panel] = ()

    @cached_property
    def decision(self) -> Decision:
        return _gravest(section.decision for section in self.sections)

    @cached_property
    def ranges(self) -> list[RangeDecision]:
        """A check says nothing of releases that it did not compare, so each range has its own decision."""
        found: defaultdict[ReleaseRange, dict[Section, Severity]] = defaultdict(dict)
        for section in self.sections:
            for row in section.rows:
                for each in section.ranges_of(row):
                    found[each][section] = min(row.severity, found[each].get(section, Severity.FINE))
        return [_decide_range(releases, found) for releases in found]

    def ranges_that_show(self, section: Section, row: Row) -> list[str]:
        """A finding of a scan also belongs to each shorter range in which it first appears."""
        others = (
            each for part in self.sections for each in part.ranges if row.since and each.holds(row.since)
        )
        return list(map(str, dict.fromkeys([*section.ranges_of(row), *others])))

    def lines_to_change(self, group: Group) -> dict[CodeLine, Row]:
        """Those of its own rows, and those at which any other check found its causes."""
        rows = [*group.rows, *(row for cause in group.causes for row in self._rows_by_cause[cause.id])]
        lines: dict[CodeLine, Row] = {}
        for row in (each for each in rows if each.severity != Severity.FINE):
            lines |= {each: row for each in row.lines_to_change if each not in lines}
        return lines

    @cached_property
    def _rows_by_cause(self) -> defaultdict[str, list[Row]]:
        found = defaultdict(list)
        for row in (row for section in self.sections for row in section.rows if row.lines_to_change):
            for cause in row.causes:
                found[cause.id].append(row)
        return found

    @property
    def exit_code(self) -> int:
        codes = {section.exit_code for section in self.sections}
        return next(
            (code for code in (EXIT_DIFFERENT, EXIT_INTERRUPTED, EXIT_INCOMPLETE) if code in codes), 0
        )

    @property
    def qualifier(self) -> str:
        """The words that must follow the decision wherever it is shown."""
        is_safe = self.decision == "safe"
        severities = {each.severity for section in self.sections for each in section.counts}
        qualifiers = {
            "on modelled evidence": any(evidence_of(target) == "modelled" for target in self.targets),
            "only in the part that was selected": is_safe and any(each.selection for each in self.sections),
            f"in each of {len(self.ranges)} separate ranges": is_safe
            and self.sections[1:]
            and self.ranges[1:],
            "with points to check": is_safe and Severity.CAUTION in severities,
        }
        return ", ".join(words for words, applies in qualifiers.items() if applies)

    @property
    def headline(self) -> str:
        return ", ".join(filter(None, [self.decision.capitalize(), self.qualifier]))

    @property
    def why(self) -> str:
        if len(self.sections) == 1:
            return self.sections[0].why
        troubled = [section for section in self.gravest_first if section.decision != "safe"]
        if not troubled:
            return f"None of {len(self.sections)} checks found anything to act on."
        tally = Counter(section.decision for section in troubled)
        states = " and ".join(
            f"{number} {'is' if number == 1 else 'are'} {state}" for state, number in tally.items()
        )
        return f"Of {len(self.sections)} checks, {states}. {troubled[0].title}: {troubled[0].why}"

    @property
    def gravest_first(self) -> list[Section]:
        return sorted(
            self.sections, key=lambda section: ("unsafe", "incomplete", "safe").index(section.decision)
        )

    @property
    def caveats(self) -> list[str]:
        """How far the evidence is from a run of the real thing."""
        caveats = []
        if modelled := dict.fromkeys(each.name for each in self.targets if evidence_of(each) == "modelled"):
            caveats.append(f"Modelled: {', '.join(modelled)} ran on a NumPy model, not on MindSpore.")
        if set(map(evidence_of, self.targets)) == {"recorded"}:
            caveats.append(
                "Nothing was run for this report. It compares what was recorded from real releases."
            )
        elif not self.targets:
            caveats.append("Nothing was run for this report. It rests on reading the code.")
        if shimmed := dict.fromkeys(target.name for target in self.targets if target.shims):
            caveats.append(f"{', '.join(shimmed)} ran with shims, so this holds only where they are applied.")
        return caveats

    @cached_property
    def targets(self) -> list[TargetInfo]:
        """Each once, though several sections used it."""
        known = {
            msgspec.json.encode(each, order="sorted"): each
            for section in self.sections
            for each in section.targets
        }
        names = list(dict.fromkeys(each.name for each in known.values()))
        return sorted(known.values(), key=lambda each: names.index(each.name))

    @cached_property
    def environment_changes(self) -> list[tuple[str, list[str]]]:
        """For each step, what differs beside MindSpore."""
        found = {
            (f"{before.name} → {name_of(after)}", tuple(moved_dependencies(before, after))): None
            for section in self.sections
            for before, after in section.steps
            if before.python and after.python
        }
        return [(step, [each.replace(" -> ", " → ") for each in moved]) for step, moved in found]

    @cached_property
    def gaps(self) -> list[NotCompared]:
        """Each section's largest first, so that a short list has something of every section."""
        ranked = []
        for section in self.sections:
            by_reason: dict[str, list[Row]] = {}
            for row in (each for each in section.rows if each.severity == Severity.MISSING):
                by_reason.setdefault(row.reason or row.verdict, []).append(row)
            largest_first = sorted(by_reason.items(), key=lambda entry: -len(entry[1]))
            ranked += [(rank, NotCompared(section, *entry)) for rank, entry in enumerate(largest_first)]
        return [gap for _, gap in sorted(ranked, key=lambda entry: entry[0])]

    @cached_property
    def limits(self) -> list[str]:
        """What nobody asked for, and the decision therefore does not cover."""
        own = [
            f"{each.title}: {each.selection[0].lower()}{each.selection[1:]}"
            for each in self.sections
            if each.selection
        ]
        own += [each for section in self.sections for each in section.limits]
        return list(dict.fromkeys([*own, *self._not_run_on()]))

    @cached_property
    def tiers(self) -> dict[Tier, list[Group]]:
        """The rows of all sections but those that are lists of their own: see `by_verdict`."""
        return _by_cause(each for each in self.sections if not isinstance(each.layout, ListLayout))

    @property
    def size(self) -> str:
        return number_of(sum(each.number for section in self.sections for each in section.counts), "result")

    def _not_run_on(self) -> Iterator[str]:
        ran = [
            target
            for section in self.sections
            for target in section.targets
            if not section.is_static and evidence_of(target) in ("measured", "recorded")
        ]
        if not ran:
            yield "Any run of real MindSpore."
        elif unseen := [device for device in DEVICES if device not in {target.device for target in ran}]:
            yield f"Other hardware: nothing here speaks for {' or '.join(unseen)}."


def by_verdict(section: Section, severities: Iterable[Severity] = Severity) -> list[Group]:
    found: defaultdict[tuple[Severity, str, tuple[Cause, ...]], list[Row]] = defaultdict(list)
    wanted, by_cause = set(severities), isinstance(section.layout, ListLayout) and section.layout.by_cause
    for row in section.rows:
        if row.is_notable and row.severity in wanted:
            found[row.severity, row.verdict, tuple(row.causes) if by_cause else ()].append(row)
    ordered = sorted(found.items(), key=lambda entry: entry[0][0])
    return [
        Group(_title_of(causes) if causes else _meaning(section, verdict), causes, rows)
        for (_, verdict, causes), rows in ordered
    ]


def _gravest(decisions: Iterable[Decision]) -> Decision:
    found = set(decisions)
    return "unsafe" if "unsafe" in found else "safe" if found == {"safe"} else "incomplete"


def _decide_range(
    releases: ReleaseRange, found: Mapping[ReleaseRange, dict[Section, Severity]]
) -> RangeDecision:
    grounds = [(_as_ground(each), each.decision_at(severity)) for each, severity in found[releases].items()]
    # Trouble on the way counts, unless the same kind of check saw the whole range, and so any revert.
    kinds = {section.title for section in found[releases]}
    for step in filter(releases.spans, found):
        for section, severity in found[step].items():
            if section.title not in kinds and (decision := section.decision_at(severity)) != "safe":
                grounds.append((f"{section.title} of the releases between", decision))
    names = ", ".join(dict.fromkeys(name for name, _ in grounds))
    return RangeDecision(str(releases), _gravest(decision for _, decision in grounds), names)


def _as_ground(section: Section) -> str:
    return f"{section.title} (a selected part)" if section.selection else section.title


def _title_of(causes: Sequence[Cause]) -> str:
    first, *others = causes
    return f"{first.title} (and {len(others)} more)" if others else first.title


def _by_cause(sections: Iterable[Section]) -> dict[Tier, list[Group]]:
    """In a tier, what nothing explains comes first, and then the cause that has the most rows."""
    found: defaultdict[tuple[Tier, str, tuple[Cause, ...]], list[Row]] = defaultdict(list)
    for section in sections:
        for row in section.rows:
            if row.is_notable:
                tier = _tier_of(row)
                found[tier, _title(section, row, tier), tuple(row.causes)].append(row)
    tiers: dict[Tier, list[Group]] = {tier: [] for tier in Tier}
    for (tier, title, causes), rows in found.items():
        tiers[tier].append(Group(title, causes, sorted(rows, key=lambda row: not row.is_urgent)))
    for groups in tiers.values():
        groups.sort(key=lambda group: (bool(group.causes), -len(group.rows)))
    return {tier: groups for tier, groups in tiers.items() if groups}


def _tier_of(row: Row) -> Tier:
    if row.severity == Severity.DIFFERENT:
        if row.is_silent:
            return Tier.SILENT
        return Tier.LOUD if row.verdict in ("broke", "crashed", "changed") else Tier.OTHER
    if row.severity == Severity.FINE or row.verdict == "fixed":
        return Tier.ACCEPTED if row.verdict == "accepted" else Tier.BETTER
    return Tier.MISSING if row.severity == Severity.MISSING else Tier.CAUTION


def _title(section: Section, row: Row, tier: Tier) -> str:
    if row.causes:
        return _title_of(row.causes)
    if tier in (Tier.SILENT, Tier.LOUD, Tier.ACCEPTED) or row.verdict == "fixed":
        if row.origins:
            what = (row.origins[0].operator or row.origins[0].type).replace("`", "'")
            return f"The origin is `{what}`, and {NO_CHANGE_CONFIRMED}"
        return "No known change explains these"
    return row.heading or _meaning(section, row.verdict)


def _meaning(section: Section, verdict: str) -> str:
    meaning = section.meaning_of(verdict) or verdict
    return meaning[:1].upper() + meaning[1:]
