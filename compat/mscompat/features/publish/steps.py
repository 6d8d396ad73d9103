"""Sort the known changes into the steps from one release to the next.

Some releases could not be run, so a change may be known only to lie between two distant ones. Such changes
go into one undated step that spans several.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from packaging.version import Version

from mscompat.changes import MODELLED, RECORDED, Change, Kind, catalogue, release_of
from mscompat.changes.model import Shim


@dataclass(frozen=True)
class ChangeEvent:
    """A change's arrival, or its removal by a later release."""

    change: Change
    arrives: bool

    @property
    def title(self) -> str:
        return self.change.title if self.arrives else self.change.title_when_gone

    @property
    def kind(self) -> Kind:
        return self.change.kind if self.arrives else self.change.kind_when_gone or self.change.kind

    @property
    def anchor(self) -> str:
        return self.change.id if self.arrives else f"{self.change.id}-gone"

    @property
    def shim(self) -> Shim | None:
        """The shim that gives back the behaviour from before this event."""
        return self.change.undo if self.arrives else self.change.port

    @property
    def by(self) -> str:
        """The first release that is known to come after it."""
        return self.change.since if self.arrives else str(self.change.until)

    @property
    def after(self) -> str | None:
        """The last release that is known to come before it, unless `by` is exactly when it happened."""
        return self.change.last_without if self.arrives else self.change.last_with

    def sides(self, builds: Sequence[str]) -> tuple[str, str] | None:
        """Of `builds`, the nearest that are known to lie before it and after it."""
        earlier = [each for each in builds if release_of(each) < Version(self.by)]
        before = [each for each in earlier if self.change.is_in(each) is (not self.arrives)]
        after = [each for each in builds[len(earlier) :] if self.change.is_in(each) is self.arrives]
        return (before[-1], after[0]) if before and after else None

    def may_fall_in(self, start: str, end: str) -> bool:
        if Version(self.by) <= Version(start):
            return False
        return Version(self.after) < Version(end) if self.after else Version(self.by) <= Version(end)

    def falls_in(self, start: str, end: str) -> bool:
        is_after_start = not self.after or Version(start) <= Version(self.after)
        return is_after_start and Version(start) < Version(self.by) <= Version(end)


@dataclass(frozen=True)
class Step:
    start: str
    end: str
    events: tuple[ChangeEvent, ...]
    is_undated: bool = False  # it spans several steps, and holds what cannot be placed in one of them

    @property
    def file_name(self) -> str:
        return f"{self.start}-to-{self.end}{'-undated' if self.is_undated else ''}.md"


def stops() -> list[str]:
    """Every release that was recorded, and the last modelled one of each series that was not."""
    recorded = {release_of(each) for each in RECORDED}
    last_of_series = {release.release[:2]: release for release in map(release_of, MODELLED)}
    return [str(each) for each in sorted(recorded.union(last_of_series.values()))]


def recorded_build(release: str) -> str | None:
    return next((each for each in RECORDED if release_of(each) == Version(release)), None)


def steps() -> list[Step]:
    """Oldest first. Each event is in exactly one."""
    events = [ChangeEvent(change, True) for change in catalogue().values() if not change.is_standing]
    events += [ChangeEvent(change, False) for change in catalogue().values() if change.until]
    found = [Step(*ends, tuple(e for e in events if e.falls_in(*ends))) for ends in pairwise(stops())]
    undated = tuple(each for each in events if not any(each.falls_in(s.start, s.end) for s in found))
    spanned = [step for step in found if any(each.may_fall_in(step.start, step.end) for each in undated)]
    if spanned:
        found.insert(found.index(spanned[-1]) + 1, Step(spanned[0].start, spanned[-1].end, undated, True))
    return found
