"""One use of a name of MindSpore's, as rules see it."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from mscompat.scan.flow.values import Api, Class, Const, Doubt, Instance, Items, Own, Value, is_none, options

if TYPE_CHECKING:
    from mscompat.scan.symbols import Symbol

UNKNOWN: Any = object()  # in place of a constant


@dataclass(slots=True)
class Arguments:
    positional: list[Value] = field(default_factory=list)  # up to the first `*`
    keywords: dict[str, Value] = field(default_factory=dict)
    has_star: bool = False
    has_mapping: bool = False  # `**`. The keys that it is known to have are among the keywords


@dataclass(slots=True, eq=False)
class Use:
    symbol: Symbol
    arguments: Arguments
    receiver: Value = None
    doubt: Doubt | None = None
    head: Use | None = None  # the call that began the pipeline which this one is made on

    @property
    def given(self) -> dict[str, Value]:
        """The arguments by name, as the release that the code was written for takes them."""
        signature = self.symbol.found.signature if self.symbol.found else None
        names = [each.name for each in signature or () if each.kind in ("positional", "either")]
        return {**dict(zip(names, self.arguments.positional, strict=False)), **self.arguments.keywords}

    def omits(self, name: str) -> bool:
        """Whether the argument is certainly left out, or None."""
        given = self.given
        if name in given:
            return is_none(given[name])
        return not (self.arguments.has_star or self.arguments.has_mapping)

    def passes(self, name: str, *, other_than: tuple[object, ...] = ()) -> bool:
        """Whether the argument is given, and not known to be None or one of `other_than`."""
        return name in self.given and self.constant(name) not in (None, *other_than)

    def constant(self, name: str, default: object = None) -> Any:
        value = self.given.get(name, Const(default))
        return value.value if type(value) is Const else UNKNOWN

    def within(self, name: str) -> list[Value]:
        """What the argument may be or hold, also inside a `Compose`."""
        return list(_flattened(self.given.get(name)))

    def made(self, name: str, pattern: str) -> list[Use]:
        """The calls of `pattern` whose results the argument may be or hold."""
        makers = (each.made_by for each in self.within(name) if type(each) is Instance)
        return [use for use in makers if use and use.symbol.matches(pattern)]

    def own_classes(self, name: str) -> list[Class]:
        return [each.cls for each in options(self.given.get(name)) if type(each) is Own]

    def is_instance(self, name: str, path: str) -> bool:
        return any(is_instance(each, path) for each in options(self.given.get(name)))

    def names(self, name: str) -> list[str]:
        """The last parts of the paths that the argument may be, as for an enum."""
        return [each.symbol.name for each in options(self.given.get(name)) if type(each) is Api]


@dataclass(slots=True)
class Event:
    """A use at its place in the code, or something that is done later with what the use returned."""

    use: Use
    node: ast.expr | ast.stmt
    then: Arguments  # of the later call; for an operator, its other operand
    function: str  # the name of the enclosing one
    handled: frozenset[str]  # the errors that enclosing handlers name
    text: str  # of the file


def is_instance(value: Value, path: str) -> bool:
    if type(value) is Own:
        return value.cls.derives_from(path)
    return type(value) is Instance and value.symbol is not None and value.symbol.is_a(path)


def _flattened(value: Value, depth: int = 3) -> Iterator[Value]:
    for each in options(value):
        yield each
        if depth and type(each) is Items:
            for item in (*each.items, *each.keys.values()):
                yield from _flattened(item, depth - 1)
        elif depth and type(each) is Instance and each.made_by and each.made_by.symbol.name == "Compose":
            yield from _flattened(each.made_by.given.get("transforms"), depth - 1)
