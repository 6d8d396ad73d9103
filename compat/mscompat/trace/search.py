"""Go through two runs together, up to the first thing that differs by more than rounding explains."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from mscompat.trace.band import MARGIN, Band
from mscompat.trace.gaps import Floors, Gaps, measure
from mscompat.trace.inside.sketch import Array
from mscompat.trace.inside.weights import SETTING, TRAINABLE
from mscompat.trace.pairing import Follower
from mscompat.trace.reading import Record
from mscompat.trace.results import Stage
from mscompat.trace.runs import Run

_CLEAR = 100  # times what is allowed
_CREEP = 2  # a gap that is within this factor of what is allowed, before and after, crept over it


@dataclass(frozen=True)
class Meeting:
    """A record, and its counterpart if it has one."""

    position: int  # in the first run
    ours: Record | None
    theirs: Record | None
    gaps: Gaps | None = None
    spread: Array = field(default_factory=lambda: np.zeros(0))
    allowed: Array = field(default_factory=lambda: np.zeros(0))

    @property
    def record(self) -> Record:
        """Of two batches, the one that is further into its pass: the other's pass has ended."""
        there = [each for each in (self.ours, self.theirs) if each]
        return max(there, key=lambda each: each.facts.get("place", {}).get("index", 0))

    @property
    def beyond(self) -> list[int]:
        return [] if self.gaps is None else np.flatnonzero(self.gaps.gap > self.allowed).tolist()

    def excess(self, at: int) -> float:
        assert self.gaps
        return float(self.gaps.gap[at]) / float(self.allowed[at]) if self.allowed[at] else np.inf


@dataclass(frozen=True)
class Finding:
    meeting: Meeting
    fields: list[int]  # of the first run's record, all of one stage; none if one run lacks something
    rounded_from: int | None  # the first step at which the runs were not identical, if that came before
    has_crept: bool = False

    @property
    def stage(self) -> Stage:
        ours = self.meeting.ours
        return ours.stage_of(self.fields[0]) if ours and self.fields else self.meeting.record.stage

    @property
    def step(self) -> int:
        return self.meeting.record.step

    @property
    def position(self) -> int:
        return self.meeting.position

    @property
    def is_beyond_rounding(self) -> bool:
        """Whatever the band may be."""
        gaps = self.meeting.gaps
        is_structural = not self.fields or bool(gaps and self.fields[0] in gaps.alignment.misfits)
        is_not_of_the_network = self.meeting.record.kind in ("batch", "init", "metric")
        return is_structural or (is_not_of_the_network and self.rounded_from is None)

    @property
    def is_clear(self) -> bool:
        """Gradients, scores and classes jump when a value rounds across a threshold; logits do not."""
        ours = self.meeting.ours
        assert ours
        smooth = [] if self.stage == "update" else self.fields
        if self.stage == "eval":
            smooth = [at for at in smooth if ours.is_float(at) and ours.layout.fields[at].length > 1]
        return any(self.meeting.excess(at) > _CLEAR for at in smooth)


@dataclass
class Search:
    """What came before the finding, or all that there is."""

    finding: Finding | None = None
    unfinished: Meeting | None = None  # the first thing that a run which was cut short did not get to
    last: Record | None = None
    steps: int = 0  # that agreed as a whole
    evaluations: int = 0
    rounded_from: int | None = None
    uncompared: dict[str, None] = field(default_factory=dict)


def meetings(ours: Run, theirs: Run, floors: Floors, nudged: Sequence[Run] = ()) -> Iterator[Meeting]:
    limit = min(ours.limit, theirs.limit)
    follower, band, position = Follower(theirs.records()), Band(run.records() for run in nudged), 0
    for record in ours.records():
        twin, spread, position = follower.counterpart(record), band.spread(record), record.position
        yield from (Meeting(position, None, each) for each in follower.passed() if each.step <= limit)
        if record.written_at > limit and record.kind != "batch":
            break
        if record.step <= limit and twin is None:
            yield Meeting(position, record, None)
        elif twin and min(record.step, twin.step) <= limit:
            gaps = measure(record, twin)
            allowed = floors.of(record.layout, gaps.scale) + MARGIN * spread
            yield Meeting(position, record, twin, gaps, spread, allowed)
    for each in follower.rest():
        if each.written_at > limit and each.kind != "batch":
            break
        if each.step <= limit:
            yield Meeting(position + 1, None, each)


def search(
    ours: Run, theirs: Run, floors: Floors, nudged: Sequence[Run] = (), *, judges: bool = True
) -> Search:
    """Unless it `judges`, this only counts what both runs got through."""
    result = Search()
    lone_output: Finding | None = None  # a lesser finding: what follows from it says more
    previous: dict[str, Meeting] = {}
    for meeting in meetings(ours, theirs, floors, nudged):
        record = meeting.record
        if meeting.gaps is None:
            lacking = theirs if meeting.ours else ours
            if record.step >= lacking.cut_at:
                result.unfinished = result.unfinished or meeting
                if record.step > lacking.cut_at:
                    break
            elif judges and record.kind in ("call", "metric"):
                lone_output = lone_output or Finding(meeting, [], result.rounded_from)
            elif judges and _must_be_on_both(record):
                result.finding = Finding(meeting, [], result.rounded_from)
                return result
            continue
        beyond = meeting.beyond
        if judges and (beyond or meeting.gaps.alignment.extra):
            result.finding = _finding(meeting, beyond, result.rounded_from, previous.get(record.kind))
            return result
        if result.rounded_from is None and _differs_at_all(meeting):
            result.rounded_from = record.step
        result.last, previous[record.kind] = record, meeting
        result.steps = record.step if record.kind == "weights" else result.steps
        result.evaluations += record.stage == "eval"
        result.uncompared.update(dict.fromkeys(meeting.gaps.alignment.uncompared))
    result.finding = lone_output
    return result


def _finding(meeting: Meeting, beyond: list[int], rounded_from: int | None, last: Meeting | None) -> Finding:
    ours = meeting.ours
    assert ours
    fields = [at for at in beyond if ours.stage_of(at) == ours.stage_of(beyond[0])]
    has_crept = False
    if fields and ours.kind == "weights" and last and last.record.layout is ours.layout:
        has_crept = all(meeting.excess(at) < _CREEP and last.excess(at) > 1 / _CREEP for at in fields)
    return Finding(meeting, fields, rounded_from, has_crept)


def _differs_at_all(meeting: Meeting) -> bool:
    assert meeting.ours and meeting.gaps
    return any(meeting.ours.layout.fields[at].role != SETTING for at in np.flatnonzero(meeting.gaps.gap))


def _must_be_on_both(record: Record) -> bool:
    """Inputs need not be: one release hands a batch on as it is, and another as a copy."""
    if record.kind == "init":
        return any(each.role == TRAINABLE for each in record.layout.fields)
    return record.kind != "inputs"
