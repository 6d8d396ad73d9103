"""Follow the members and bases of classes from one snapshot into the other."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from mscompat.api.diff.modules import Side
from mscompat.api.diff.routes import Pair, Route, Routes, Single, last_name
from mscompat.api.records import Entry

_CONSTRUCTORS = frozenset({"__init__", "__new__"})  # compared as the signature of the class
_OF_EVERY_OBJECT = frozenset(dir(object)) | _CONSTRUCTORS
_MARKER_BASES = frozenset({"abc.ABC", "typing.Generic", "enum.ReprEnum"})


class Member(NamedTuple):
    entry: Entry
    distance: int


@dataclass
class LostBase:
    name: str
    routes: list[Route] = field(default_factory=list)  # of the class, and of those that inherit from it
    contents: list[Route] = field(default_factory=list)


class Hierarchy:
    def __init__(self, side: Side) -> None:
        self.side = side
        self.lineage = cache(self._lineage)
        self.members = cache(self._members)
        self._own_members = cache(self._defined_by)

    def _lineage(self, cls: Entry) -> list[Entry]:
        return list(self.side.snapshot.lineage(cls))

    def _members(self, cls: Entry) -> dict[str, Member]:
        members: dict[str, Member] = {}
        for distance, owner in reversed([*enumerate(self.lineage(cls))]):
            members |= self._own_members(owner, distance)
        return members

    def _defined_by(self, owner: Entry, distance: int) -> dict[str, Member]:
        return {name: Member(self.side.entries[at], distance) for name, at in owner.members.items()}

    def has_attribute(self, cls: Entry, name: str) -> bool:
        """Whether instances have it without its being a member, as when a property becomes an attribute."""
        return name in _OF_EVERY_OBJECT or any(name in owner.attributes for owner in self.lineage(cls))

    def called(self, entry: Entry) -> Member:
        """The function whose parameters these are. Subclasses and instances share it."""
        if entry.kind == "class":
            return self.members(entry).get("__init__") or Member(entry, 0)
        if entry.type is not None and (call := self.members(self.side.entries[entry.type]).get("__call__")):
            return Member(call.entry, call.distance + 1)
        return Member(entry, 0)


def pair_members(classes: list[Pair], old: Hierarchy, new: Hierarchy) -> list[Pair]:
    """Classes that are defined inside these are appended to `classes`."""
    shared: dict[tuple[Entry, Entry, str], Routes] = {}
    seen = {(pair.old, pair.new) for pair in classes}
    for cls in classes:
        routes, new_members = list(cls.routes), new.members(cls.new)
        for name, (before, distance) in old.members(cls.old).items():
            if name in new_members and name not in _CONSTRUCTORS:
                after = new_members[name].entry
                if (known := shared.get((before, after, name))) is None:
                    known = shared[before, after, name] = Routes(member=name)
                known.holders.append((routes, distance))
                if before.kind == "class" and are_classes(before, after) and (before, after) not in seen:
                    seen.add((before, after))
                    classes.append(Pair(before, after, Routes([(routes, distance)], name)))
    return [Pair(before, after, routes) for (before, after, _), routes in shared.items()]


def are_classes(*entries: Entry) -> bool:
    return all(entry.kind == "class" and not entry.foreign for entry in entries)


class Losses:
    """What classes have `here` and lack `there`, each once for all the classes that inherit it."""

    def __init__(self, classes: list[Pair], here: Hierarchy, there: Hierarchy) -> None:
        self._here, self._there = here, there
        self._counterparts: dict[Entry, set[Entry]] = defaultdict(set)
        self._members: dict[tuple[Entry, str], Single] = {}
        self.bases: dict[tuple[Entry, Entry], LostBase] = {}
        self.computed: dict[Entry, list[Route]] = defaultdict(list)
        for pair in classes:
            self._counterparts[pair.old].add(pair.new)
        for pair in classes:
            routes = list(pair.routes)
            self._note_members(pair.old, pair.new, routes, self._note_bases(pair.old, pair.new, routes))

    @property
    def members(self) -> Iterator[Single]:
        return (Single(each.entry, sorted(each.routes), is_member=True) for each in self._members.values())

    def _note_bases(self, cls: Entry, other: Entry, routes: list[Route]) -> dict[Entry, LostBase]:
        lineage, others = self._here.lineage(cls), self._there.lineage(other)
        names = {last_name(each.name) for each in others}
        gone = [
            base
            for base in lineage[1:]
            if last_name(base.name) not in names and self._counterparts[base].isdisjoint(others)
        ]
        lost: dict[Entry, LostBase] = {}
        for base in gone:
            name = base.name if base.foreign else self._here.side.public_path(base)
            if base in lost or not name or name in _MARKER_BASES:
                continue
            heirs = [each for each in lineage if each not in gone and base in self._here.lineage(each)]
            loss = self.bases.setdefault((heirs[-1], base), LostBase(name))
            loss.routes += [route._replace(distance=lineage.index(heirs[-1])) for route in routes]
            lost |= {each: loss for each in self._here.lineage(base) if each in gone}
        return lost

    def _note_members(
        self, cls: Entry, other: Entry, routes: list[Route], lost_bases: Mapping[Entry, LostBase]
    ) -> None:
        members, lineage = self._here.members(cls), self._here.lineage(cls)
        for name in sorted(members.keys() - self._there.members(other).keys()):
            if self._there.has_attribute(other, name):
                continue
            # Overrides go with what they override.
            distance = max(at for at, each in enumerate(lineage) if name in each.members)
            origin, paths = lineage[distance], [route.member(name, distance) for route in routes]
            if other.dynamic:
                self.computed[members[name].entry] += paths
            elif origin in lost_bases:
                lost_bases[origin].contents += paths
            else:
                entry = self._here.side.entries[origin.members[name]]
                self._members.setdefault((origin, name), Single(entry, [])).routes += paths
