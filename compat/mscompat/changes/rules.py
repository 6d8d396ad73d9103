"""How a change tells `mscompat scan` which lines of a project it touches.

A change lists a `Rule` for calls and a `NameRule` for names. Neither names a release: that comes from the
change. `scan` reads the code, and shows it to a rule as a `Use`, a `Place` and their `Value`s.

Paths here start below `mindspore`, as in "nn.Dense". Where a string holds several, spaces separate them.
"""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, Protocol

UNKNOWN: Any = object()  # in place of a constant that cannot be read from the code
SEEDS = "set_seed dataset.config.set_seed"  # for `beside`, where a change only alters seeded draws
DTYPES = frozenset(
    {f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)}
    | {"bfloat16", "float16", "float32", "float64"}
)

Container = Literal["list", "tuple", "dict", "generator", "array"]
# api: a name in MindSpore. result: what a call of such a name returned. foreign: a name in another package.
# function: one of the project's. own: an instance of one of the project's classes.
ValueKind = Literal[Container, "constant", "api", "result", "foreign", "function", "own", "other", "unknown"]


def full_paths(paths: str) -> list[str]:
    return [f"mindspore.{each}" for each in paths.split()]


class Value:
    """What `scan` knows about a value. It gives rules a subclass; a plain `Value()` knows nothing."""

    kind: ValueKind = "unknown"
    constant: Any = UNKNOWN
    path = ""  # of an "api" or "foreign" name, in full
    dtype = ""  # of an "array", if NumPy was told one of `DTYPES`
    is_container = False  # on every way through the code
    is_complete = False  # a container of which every item is known
    is_exact = False  # a "result" that comes straight from its class, as in `Tensor(x)`

    def options(self) -> list[Value]:
        """Each value that this may be. There are several after an `if` that assigns in both branches."""
        return [self]

    def contents(self, depth: int = 3) -> list[Value]:
        """The options, and what they hold down to that depth. A `Compose` holds its transforms."""
        return [self]

    def entries(self) -> dict[str, Value]:
        """Of a dict: those whose keys are known strings."""
        return {}

    def made_by(self) -> Use | None:
        """Of a "result": the call that returned it."""
        return None

    def is_instance(self, path: str) -> bool:
        """Whether it is of that MindSpore class, or of a subclass."""
        return False

    def method(self, name: str) -> Value | None:
        """Of an "own" instance: that method, if the project defines it."""
        return None

    def defines(self, name: str) -> bool:
        """Of an "own" instance: whether the project gives it a method or an attribute of that name."""
        return False

    def returned(self) -> Value:
        """Of a "function": what it returns."""
        return Value()


class Use(NamedTuple):
    """A call of one of MindSpore's names, or a read of one of its properties.

    An operator on a tensor is a call too: `a * b` is `Tensor.__mul__`, with `a` as the receiver.
    """

    name: str  # the last part of the path
    matches: Callable[[str], bool]  # whether it is the name at a path, whose last part may hold `*`
    positional: list[Value]  # up to the first `*`
    keywords: dict[str, Value]
    has_unpacking: bool  # a `*` or `**` may pass more arguments
    positions: list[str]  # the positional parameters, in the release that the code was written for
    receiver: Value  # the object before the dot
    head: Use | None  # for a method of a dataset, the call that began the pipeline
    followed_by: tuple[str, ...]  # what has been done with its result so far, as in `Rule.then`

    @property
    def given(self) -> dict[str, Value]:
        """The arguments by their parameters' names, however they were passed."""
        return {**dict(zip(self.positions, self.positional)), **self.keywords}

    def argument(self, name: str) -> Value:
        return self.given.get(name, Value())

    def constant(self, name: str, default: object = None) -> Any:
        """The argument if it is a constant, `default` if it is left out, and otherwise UNKNOWN."""
        return self.given[name].constant if name in self.given else default

    def omits(self, name: str) -> bool:
        """Whether the argument is certainly left out, or None."""
        return self.constant(name) is None if name in self.given else not self.has_unpacking

    def passes(self, name: str, *, other_than: tuple[object, ...] = ()) -> bool:
        """Whether the argument is given, and not known to be None or one of `other_than`."""
        return self.constant(name) not in (None, *other_than)

    def within(self, name: str) -> list[Value]:
        """All that the argument may be or hold."""
        return self.argument(name).contents()

    def made(self, name: str, path: str) -> list[Use]:
        """The calls of `path` whose results the argument may be or hold."""
        makers = (each.made_by() for each in self.within(name))
        return [use for use in makers if use and use.matches(path)]

    def own_instances(self, name: str) -> list[Value]:
        """The instances of the project's own classes that the argument may be."""
        return [each for each in self.argument(name).options() if each.kind == "own"]

    def names(self, name: str) -> list[str]:
        """The last parts of the MindSpore names that the argument may be, as for a dtype or an enum."""
        return [each.path.rpartition(".")[2] for each in self.argument(name).options() if each.kind == "api"]


class Place(NamedTuple):
    """Where a rule would report: at the use, or, for a rule with `then`, where its result is used."""

    use: Use
    node: ast.AST
    positional: list[Value]  # of the later call that `then` names; for an operator, the other operand
    keywords: dict[str, Value]
    function: str  # the name of the enclosing one, or ""
    is_in_loop: bool
    handled: set[str]  # the errors that enclosing `except` clauses name
    mentions: Callable[[str], bool]  # whether the file has that text anywhere
    # The enclosing function, if `jit` is given it, or if it is a method that a Cell's `construct` may call.
    compiled_function: Callable[[], ast.FunctionDef | ast.AsyncFunctionDef | None]


class Edit(NamedTuple):
    """Text to put in place of a span. Offsets count bytes in UTF-8, as the columns of `ast` do."""

    start: int
    end: int
    text: str


class Editor(Protocol):
    """Makes the edits for `scan --fix` at one node, and leaves the layout and comments around it alone.

    A method that may return None does so where the code needs a person.
    """

    @property
    def node(self) -> ast.AST: ...

    def parent_of(self, node: ast.AST) -> ast.AST: ...

    def text_of(self, node: ast.expr) -> str: ...

    def is_plain(self, value: ast.expr, also: tuple[type, ...] = ()) -> bool:
        """Whether computing it has no effect. `also` names more kinds of node to allow."""

    def lambda_parameter(self, call: ast.Call) -> str | None:
        """A free name for the parameter, if a lambda that makes the call can stand in for its result."""

    def insert_before(self, node: ast.expr, text: str) -> Edit: ...

    def insert_after(self, node: ast.expr, text: str) -> Edit: ...

    def insert_argument(self, call: ast.Call, after: ast.expr, text: str) -> Edit: ...

    def remove_argument(self, call: ast.Call, argument: ast.AST) -> list[Edit]: ...

    def remove_attribute(self, node: ast.Attribute) -> Edit:
        """`a.b` becomes `a`."""

    def name_arguments(self, first: int, *names: str) -> list[Edit] | None:
        """Pass the arguments from position `first` on by these names. Positions count from 0."""

    def pass_by_position(self, *names: str) -> list[Edit] | None:
        """Drop the keywords of a call whose parameters were `names`, if it gives them in that order."""

    def drop_argument(
        self, name: str, position: int, has_no_effect: Callable[[ast.expr], bool], *later: str
    ) -> list[Edit] | None:
        """Remove an argument, if it has no effect. Those that follow it by position get the names `later`."""


class Fix(Protocol):
    def __call__(self, editor: Editor, /) -> list[Edit] | None: ...


class Rule(NamedTuple):
    """The calls that a change touches. `Rule()` matches every call of the names in the change's `api`."""

    when: Callable[[Use], object] = lambda use: True
    at: str = ""  # in place of `api`. The last part of a path may hold `*`
    # What must be done with the result: `.name`, `()`, `[]`, `[:]`, `/`, `+` (other arithmetic),
    # `==` (any comparison), `edit` (in place), `array` (to NumPy), `?name` (set, or tested with `in`),
    # `=name` (an attribute is set), or `operand` (it is handed to an operator or a layer).
    then: str = ""
    where: Callable[[Place], object] = lambda place: True
    beside: str = ""  # the project must also call one of these. To turn graph mode on counts as `jit`
    is_broad: bool = False  # it matches nearly every use, so it is listed once for a file
    error: str = ""  # the type of error that is raised. Without one, the change is silent
    needs_change: bool = False  # the error is raised on releases without the change
    keyword: str = ""  # the argument at fault
    failed_before: Callable[[Use], bool] = lambda use: False  # the call fails on both sides of the change
    fix: Fix | None = None


def new_keyword(keyword: str, error: str = "TypeError") -> Rule:
    return removed_keyword(keyword, error)._replace(needs_change=True)


def removed_keyword(keyword: str, error: str = "TypeError") -> Rule:
    return Rule(lambda use: keyword in use.keywords, error=error, keyword=keyword)


class NameRule(NamedTuple):
    """Names that come or go with a change. With it, `scan` can judge releases that have no API snapshot."""

    at: str  # in place of `api`
    is_added: bool = False
    becomes: str | None = None  # takes the place of the last part; "" stands for the module that held it
    fix: Fix | None = None


def new_names(at: str = "") -> NameRule:
    return NameRule(at, is_added=True)


def removed_names(at: str = "", fix: Fix | None = None) -> NameRule:
    return NameRule(at, fix=fix)


def moved_name(at: str, becomes: str) -> NameRule:
    return NameRule(at, becomes=becomes)


class ScanSample(NamedTuple):
    """A test of a change's rules. The code may use the names that `SAMPLE_IMPORTS` binds."""

    code: str  # with `{}` for the part that differs
    found: str  # with this in the gap, `scan` must report the change
    not_found: str  # with this near miss, it must not


SAMPLE_IMPORTS = (
    "import numpy as np, mindspore as ms, mindspore.dataset as ds, mindspore.dataset.vision as vision; "
    "from mindspore import Parameter, Tensor, mindrecord, nn, ops, train\n"
)
