"""What the catalogue holds about one change."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from packaging.version import Version

from .calls import CallRule
from .patching import Patch
from .releases import EARLIEST
from .rules import NameRule, Rule, ScanSample

# silent: other results, no error. breaking: what ran now raises. added: a new feature.
# internal: private names and mechanisms that some programs rely on. docs: no behaviour changed.
Kind = Literal["silent", "breaking", "added", "internal", "docs"]
Shim = Callable[[Patch], None]


def release_of(version: str) -> Version:
    """The release that a build counts as: its dev, rc, post and local builds all behave as it does."""
    return Version(Version(version).base_version)


@dataclass(frozen=True)
class Evidence:
    measured: tuple[str, ...] = ()  # real builds on either side of each boundary, oldest first
    read: str = ""  # the upstream source or docs that show it, with their releases


@dataclass(frozen=True)
class Change:
    id: str
    title: str  # one line on what is new from `since`
    api: tuple[str, ...]  # dotted paths, as users import them
    kind: Kind
    since: str  # the first release that is known to have it
    seen: str  # what users see, before and after
    remedy: str  # what to do, other than use the shim
    evidence: Evidence
    witnesses: tuple[str, ...]  # bundled cases that show it; a table's name stands for all of its rows

    last_without: str | None = None  # set if the releases after this one and before `since` are unknown
    until: str | None = None  # the first release in which it is gone again
    last_with: str | None = None  # as `last_without`, for `until`
    title_when_gone: str = ""
    kind_when_gone: Kind | None = None
    symptoms: tuple[str, ...] = ()  # patterns for "ErrorType: message" that have no other cause
    is_unsteady: bool = False  # a release that has it gives other results from run to run
    no_witness: str = ""  # why no golden can show it
    split_from: str = ""  # the id of an entry that once held it. Users' results and comments may have that

    declared: bool | None = None  # whether upstream's release notes mention it; None is "not checked"
    notes_read: str = ""  # the releases whose notes were read whole. For False, they must cover its range
    declared_note: str = ""  # what the notes do say, or why they could not be checked

    detect: Callable[[], bool] | None = None  # does the imported MindSpore have it? Runs no operator
    undo: Shim | None = None  # makes a release that has it behave as one without
    port: Shim | None = None  # makes a release without it behave as one that has it
    shim_needs: tuple[str, ...] = ()  # changes that decide what the shim must give, so must be known
    shim_limits: str = ""  # where the shims fall short of the real thing
    no_shim: str = ""  # why `undo` is missing, or `port` for a change that is gone again

    scan: tuple[Rule | NameRule, ...] = ()  # how `mscompat scan` finds the lines that it touches
    scan_samples: tuple[ScanSample, ...] = ()  # needed if there is a `Rule`
    no_scan: str = ""  # why there is no rule

    calls: tuple[CallRule, ...] = ()  # the calls of `mscompat discover` that it explains

    def __post_init__(self) -> None:
        if self.declared is False and not self.notes_read:
            raise ValueError(f"{self.id}: `declared=False` needs `notes_read`, the notes that were read")

    @property
    def notes_remark(self) -> str:
        """The evidence for `declared`, in words."""
        read = f"the notes of {self.notes_read} were read" if self.notes_read else ""
        return "; ".join(filter(None, [read, self.declared_note]))

    @property
    def is_standing(self) -> bool:
        """Whether it is a fault of every release that is covered, so that no upgrade crosses it."""
        return self.since == EARLIEST and not self.until

    def is_in(self, version: str) -> bool | None:
        """Whether that release has this change; None if that is not known."""
        release = release_of(version)
        if release < Version(self.since):
            return None if self.last_without and release > Version(self.last_without) else False
        if self.until and release >= Version(self.until):
            return False
        return None if self.last_with and release > Version(self.last_with) else True

    def crossing(self, start: str, end: str) -> Crossing | None:
        before, after = self.is_in(start), self.is_in(end)
        if release_of(start) == release_of(end) or (before == after and before is not None):
            return None
        if before is None and after is None:
            is_near_its_start = release_of(start) < Version(self.since)
            return Crossing(
                self, is_near_its_start == (release_of(start) < release_of(end)), is_certain=False
            )
        arrives = not before if after is None else after
        return Crossing(self, arrives, is_certain=None not in (before, after))

    def is_witnessed_by(self, case_id: str) -> bool:
        return case_id in self.witnesses or case_id.partition("[")[0] in self.witnesses


class Crossing(NamedTuple):
    """A change as it is met on the way from one release to another."""

    change: Change
    arrives: bool  # or else it goes
    is_certain: bool
