"""What a name or an expression may stand for. None is a value of which nothing is known.

Values, scopes, calls and faults refer to each other, so they are all in this file.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from enum import Enum
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

from mscompat.changes.rules import Edit, Rule
from mscompat.features.scan.editing import CodeSite
from mscompat.features.scan.flow.guards import Reachability, Unit
from mscompat.features.scan.releases import Claim
from mscompat.features.scan.source import NodeSpan, PythonFile
from mscompat.features.scan.symbols import SignatureMismatch, Step, Symbol, positions

_MAX_CONTENTS = 256  # at each depth
MAX_ITEMS = 64
_MAX_OPTIONS = 6


class Doubt(NamedTuple):
    """Why a value may not be MindSpore's. Of such a value, only what the upgrade alters is reported."""

    method: str = ""  # set if the shape of this call is the only evidence
    keywords: frozenset[str] = frozenset()
    line: int = 0


GUESS = Doubt()
PRESENT = "present"  # stands for an object of MindSpore's in a Versioned


class Undecided(Enum):
    OPAQUE = "depends on the release, in a way that could not be worked out"
    FREE = "depends on something other than the release"


@dataclass(slots=True, eq=False)
class Versioned:
    """A value that is computed from the release, on each side of the upgrade."""

    before: Any = Undecided.OPAQUE
    after: Any = Undecided.OPAQUE


@dataclass(slots=True, eq=False)
class Const:
    value: Any


@dataclass(slots=True, eq=False)
class Api:
    """A module, class, function or method of MindSpore's."""

    symbol: Symbol
    receiver: Value = None
    doubt: Doubt | None = None
    fault: Fault | None = None  # set if this, or what holds it, has been reported as gone
    moved: Symbol | None = None  # what it becomes once that fault is fixed
    optional: Versioned | None = None  # whether it is there, if None stands in for it elsewhere


@dataclass(slots=True, eq=False)
class Instance:
    """What a call into MindSpore returned."""

    symbol: Symbol | None  # its class
    made_by: Call | None = None
    doubt: Doubt | None = None
    is_exact: bool = False  # of that very class, and not of a subclass


@dataclass(slots=True, eq=False)
class Foreign:
    """A builtin, or a name in a package that is neither MindSpore nor the project."""

    path: str


@dataclass(slots=True, eq=False)
class Items:
    """A container, with what it is seen to hold."""

    kind: Literal["list", "tuple", "dict", "generator", "array"]
    items: list[Value] = field(default_factory=list)
    keys: dict[str, Value] = field(default_factory=dict)
    is_open: bool = False  # it may hold more, or these in other places
    is_certain: bool = True  # otherwise the value may be no container at all
    dtype: str = ""  # of an array

    def extend(self, items: Iterable[Value]) -> None:
        self.items = [*self.items, *items][:MAX_ITEMS]
        self.is_open = True


@dataclass(slots=True, eq=False)
class Either:
    """One of several values, as after an `if` that assigns in both branches."""

    options: tuple[Value, ...]


@dataclass(slots=True, eq=False)
class Function:
    module: Module
    scope: Scope
    unit: Unit
    reach: Reachability
    lines: tuple[int, int]
    positions: list[str]
    parameters: dict[str, Value]  # what annotations and defaults say of each
    owner: Class | None
    kind: str  # its decorator, if that is staticmethod, classmethod or a property
    name: str
    pending: ast.FunctionDef | ast.AsyncFunctionDef | None  # until its turn in the queue
    is_jitted: bool = False  # `jit` decorates it, or is called with it
    asks_by_name: bool = False  # it has a `hasattr` whose name may be its argument
    results: dict[object, Value] = field(default_factory=dict)  # by the arguments that it was walked with

    def tree(self) -> ast.FunctionDef | ast.AsyncFunctionDef | None:
        return self.pending or (self.module.source.definition(*self.lines) if self.module.source else None)


@dataclass(slots=True, eq=False)
class Bound:
    function: Function
    receiver: Value


@dataclass(slots=True, eq=False)
class Class:
    unit: Unit
    members: dict[str, Value]
    bases: list[Value]  # all of them, in the order of lookup
    attributes: dict[str, Value] = field(default_factory=dict)  # of its instances
    subclasses: list[Class] = field(default_factory=list)
    unexplored: list[Function] | None = None  # the methods that may yet set attributes

    def derives_from(self, path: str) -> bool:
        return any(type(base) is Api and base.symbol.is_a(path) for base in self.bases)

    def defines(self, name: str) -> bool:
        """Whether the project gives its instances that name, here or in a related class."""
        related = (each for each in (self, *self.bases, *self.subclasses) if type(each) is Class)
        return any(name in each.members or name in each.attributes for each in related)

    def method(self, name: str) -> Function | None:
        owners = (each for each in (self, *self.bases) if type(each) is Class and name in each.members)
        member = next((owner.members[name] for owner in owners), None)
        return member if type(member) is Function else None


@dataclass(slots=True, eq=False)
class Own:
    """An instance of one of the project's classes."""

    cls: Class
    is_super: bool = False


@dataclass(slots=True, eq=False)
class ImportedName:
    """A name in another of the project's modules, which is read only once the name is used."""

    module: Module
    name: str
    is_resolving: bool = False


@dataclass(slots=True, eq=False)
class Unchecked:
    """A name of MindSpore's that is checked where it is used: its import may have left it unbound."""

    holder: Api
    name: str
    step: Step


class Module:
    def __init__(self, path: Path | None, folder: Path | None) -> None:
        self.path, self.folder = path, folder  # a package has both; one without __init__.py only a folder
        self.scope, self.unit = Scope(), Unit()
        self.source: PythonFile | None = None
        self.units: dict[int, Unit] = {}  # of its classes and functions, by line
        self.is_listed = False  # otherwise it is read only for what it gives to others
        self.is_started = self.is_loaded = False
        self.defers_annotations = False


Value: TypeAlias = (
    "Api | Instance | Const | Versioned | Foreign | Items | Either | Function | Bound | Class | Own | Module"
    " | ImportedName | Unchecked | None"
)


class Scope:
    __slots__ = ("_undo", "cls", "names", "outer", "parent")

    def __init__(self, parent: Scope | None = None, cls: Class | None = None) -> None:
        self.parent: Scope | None = parent.parent if parent and parent.cls else parent
        self.cls: Class | None = cls  # of a class body, which the scopes inside it do not see
        self.names: dict[str, Value] = {}
        self.outer: dict[str, Scope] = {}  # names that are declared global or nonlocal
        self._undo: list[dict[str, tuple[Value, ...]]] = []

    @property
    def is_in_branch(self) -> bool:
        return bool(self._undo)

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
class Arguments:
    positional: list[Value] = field(default_factory=list)  # up to the first `*`
    keywords: dict[str, Value] = field(default_factory=dict)
    has_star: bool = False
    has_mapping: bool = False  # `**`. The keys that it is known to have are among the keywords


@dataclass(slots=True, eq=False)
class Call:
    """A call of one of MindSpore's names, or a read of one of its properties."""

    symbol: Symbol
    arguments: Arguments
    receiver: Value = None
    doubt: Doubt | None = None
    head: Call | None = None  # the call that began the pipeline which this one is made on
    followed_by: tuple[str, ...] = ()  # what has been done with its result so far

    @property
    def positions(self) -> list[str]:
        """The parameters, in the release that the code was written for."""
        return positions(self.symbol.found.signature or ()) if self.symbol.found else []

    def note(self, then: str) -> None:
        if then not in self.followed_by and len(self.followed_by) < MAX_ITEMS:
            self.followed_by += (then,)


@dataclass(slots=True, eq=False)
class Fault:
    """What the walk notes about a line. Its severity is decided once the whole project is known."""

    module: Module
    unit: Unit
    reach: Reachability
    span: NodeSpan
    point: tuple[int, int]
    symbol: Symbol
    claim: Claim
    doubt: Doubt | None
    error: str  # what is raised; "" for a silent change
    callers_guard: str | None = None  # what walks with `is_told` found; "" if one of them reaches it
    is_handled: bool = False  # an enclosing `try` recovers from it
    rule: Rule | None = None  # with neither a rule nor a mismatch, the name itself is gone
    mismatch: SignatureMismatch | None = None
    failed_before: bool = False  # whatever the claim says
    owner: Class | None = None  # of the project's, if the name is looked up on its instance
    compares_text: bool = False  # it is a version test that orders releases as text
    fix: Callable[[CodeSite], list[Edit] | None] | None = None


def options(value: Value) -> tuple[Value, ...]:
    return value.options if type(value) is Either else (value,)


def is_none(value: Value) -> bool:
    return type(value) is Const and value.value is None


def string_in(value: Value) -> str | None:
    """The text of a constant string, and None for any other value."""
    return value.value if type(value) is Const and isinstance(value.value, str) else None


def doubted(value: Value) -> Value:
    if (type(value) is Api or type(value) is Instance) and value.doubt is None:
        return replace(value, doubt=GUESS)
    return value


def join(values: Iterable[Value]) -> Value:
    """One value for several. Whatever may be MindSpore's is kept, since it may be what runs."""
    distinct = {_identity(each): each for value in values for each in options(value)}
    if len(distinct) <= 1:
        return next(iter(distinct.values()), None)
    present = [each for each in distinct.values() if not is_none(each)]
    kept: list[Value] = [each for each in present if each is not None and type(each) not in (Const, Items)]
    if containers := [each for each in present if type(each) is Items]:
        merged = Items(containers[0].kind, is_open=True, is_certain=len(containers) == len(present))
        for each in containers:
            merged.extend(each.items)
            merged.keys.update(each.keys)
        kept.append(merged)
    if any(type(each) is Versioned for each in kept):
        kept = [each for each in kept if type(each) is not Versioned] or [agreed(present, present)]
    if len(present) > 1:
        kept = [doubted(each) for each in sorted(kept, key=lambda each: type(each) not in (Api, Instance))]
    return Either(tuple(kept[:_MAX_OPTIONS])) if len(kept) > 1 else next(iter(kept), None)


def agreed(before: list[Value], after: list[Value]) -> Versioned:
    """On each side of the upgrade, what the values that may occur there are, if they are all the same."""
    return Versioned(_agreed_on(before, "before"), _agreed_on(after, "after"))


def _agreed_on(values: list[Value], side: str) -> Any:
    plain = [each.value if type(each) is Const else getattr(each, side, Undecided.FREE) for each in values]
    if any(each is Undecided.OPAQUE for each in plain):
        return Undecided.OPAQUE
    return plain[0] if plain and all(each == plain[0] for each in plain) else Undecided.FREE


def _identity(value: Value) -> object:
    if type(value) is Const:
        return (type(value.value), value.value) if isinstance(value.value, str | int | None) else value
    if type(value) is Api:
        return (value.symbol, value.doubt is None)
    if type(value) is Instance:
        return (value.symbol, value.made_by and value.made_by.symbol, value.doubt is None)
    if type(value) is Own:
        return (value.cls,)
    if type(value) is Versioned:
        return (repr(value.before), repr(value.after))
    return value.path if type(value) is Foreign else value


def is_instance(value: Value, path: str) -> bool:
    if type(value) is Own:
        return value.cls.derives_from(path)
    return type(value) is Instance and value.symbol is not None and value.symbol.is_a(path)


def contents(value: Value, depth: int = 3) -> list[Value]:
    """The value, and what it holds down to that depth."""
    found = level = list(options(value))
    for _ in range(depth):
        held = [option for each in level for part in _parts(each) for option in options(part)]
        level = held[:_MAX_CONTENTS]
        found = found + level
    return found


def _parts(value: Value) -> list[Value]:
    if type(value) is Items:
        return [*value.items, *value.keys.values()]
    if type(value) is Instance and value.made_by and value.made_by.symbol.name == "Compose":
        given = value.made_by.arguments
        by_position = dict(zip(value.made_by.positions, given.positional, strict=False))
        return [(by_position | given.keywords).get("transforms")]
    return []
