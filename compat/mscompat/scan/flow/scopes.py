"""Where the walk stands: the names in sight, and the releases on which this point is reached."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from mscompat.scan.flow.values import Class, Function, Value, join

if TYPE_CHECKING:
    from mscompat.scan.flow.modules import Module
    from mscompat.scan.flow.project import Project


class Reach(NamedTuple):
    before: bool = True
    after: bool = True
    guard: str = ""  # why what fails here does not count


class Unit:
    """A module, class or function. It is guarded if all that refers to it is."""

    __slots__ = ("is_referred_to", "parent", "users")

    def __init__(self, parent: Unit | None = None) -> None:
        self.parent, self.is_referred_to = parent, False
        self.users: set[Unit | None] = set()  # those that refer to it with no guard; None for anyone

    def refer(self, frame: Frame) -> None:
        if frame.unit is not self and not frame.is_quiet:
            self.is_referred_to = True
            if not frame.reach.guard:
                self.users.add(frame.unit)

    def is_guarded(self, known: dict[Unit, bool]) -> bool:
        if self not in known:
            known[self] = False  # in a cycle
            is_unused = self.is_referred_to and all(user and user.is_guarded(known) for user in self.users)
            known[self] = is_unused or (self.parent is not None and self.parent.is_guarded(known))
        return known[self]


class Scope:
    __slots__ = ("_undo", "cls", "names", "outer", "parent")

    def __init__(self, parent: Scope | None = None, cls: Class | None = None) -> None:
        self.parent: Scope | None = parent.parent if parent and parent.cls else parent
        self.cls = cls  # set for a class body, which the scopes inside it do not see
        self.names: dict[str, Value] = {}
        self.outer: dict[str, Scope] = {}  # names that are declared global or nonlocal
        self._undo: list[dict[str, tuple[Value, ...]]] = []

    def holder_of(self, name: str) -> Scope | None:
        scope: Scope | None = self.outer.get(name, self) if self.outer else self
        while scope is not None and name not in scope.names:
            scope = scope.parent
        return scope

    def bind(self, name: str, value: Value) -> None:
        if name in self.outer:  # it is not known when this runs
            names = self.outer[name].names
            names[name] = join((names[name], value)) if name in names else value
            return
        if self._undo and name not in self._undo[-1]:
            self._undo[-1][name] = (self.names[name],) if name in self.names else ()
        self.names[name] = value

    def begin_branch(self) -> None:
        self._undo.append({})

    def end_branch(self) -> dict[str, Value]:
        """Take back what the branch bound, and return it."""
        bound = {}
        for name, old in self._undo.pop().items():
            bound[name] = self.names.pop(name)
            if old:
                self.names[name] = old[0]
        return bound


@dataclass(slots=True)
class Attempt:
    """The body of a `try`."""

    errors: frozenset[str]  # all that its handlers name
    recovers_from: frozenset[str]  # the errors for which a handler does something else instead
    uses_mindspore: bool = False
    raised_before: set[str] = field(default_factory=set)
    raised_after: set[str] = field(default_factory=set)


@dataclass(slots=True)
class Frame:
    project: Project
    module: Module
    scope: Scope
    unit: Unit
    reach: Reach
    function: Function | None = None
    is_quiet: bool = False  # what is walked never runs
    attempts: tuple[Attempt, ...] = ()
    version_reads: int = 0  # goes up whenever a Versioned is read
    returns: list[tuple[Value, Reach]] = field(default_factory=list)
    yields: bool = False
