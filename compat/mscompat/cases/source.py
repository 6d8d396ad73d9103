"""Read Python source without running it: parse it, and find the definitions that a piece of it uses.

Source hashes, the excerpts in results and the examples in release notes all slice a file with `Definitions`.
"""

import ast
import io
import re
import textwrap
import tokenize
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from pathlib import Path

from mscompat.base.errors import UsageError
from mscompat.cases.model import Case
from mscompat.protocol.notebooks import code_cells, is_notebook
from mscompat.records.results import MAX_SOURCE_CHARS, MAX_SOURCE_LINES, CaseCode

MAX_SOURCE_BYTES = 10 << 20
_LONGEST_ROW = 600
_LONGEST_DECORATOR = 4  # in lines; a longer one is a table, of which one row counts

FunctionOrClass = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
Import = ast.Import | ast.ImportFrom


def parse_file(path: Path) -> ast.Module:
    try:
        if path.stat().st_size > MAX_SOURCE_BYTES:
            raise UsageError(f"{path}: a source file may be {MAX_SOURCE_BYTES >> 20} MiB at most")
        with warnings.catch_warnings(action="ignore"):  # such as for an invalid escape in the user's code
            return ast.parse(path.read_bytes(), str(path))
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except (SyntaxError, ValueError) as error:
        if "null bytes" in str(error):
            raise UsageError(f"{path} is not Python source; if it is UTF-16, save it as UTF-8") from None
        line, message = getattr(error, "lineno", None) or 1, getattr(error, "msg", error)
        raise UsageError(f"{path}:{line}: syntax error: {message}") from None
    except (RecursionError, MemoryError):
        raise UsageError(f"{path} is nested too deeply to parse") from None


def notebook_text(path: Path) -> str:
    """The code of all its cells."""
    try:
        return "\n\n".join(cell.text for cell in code_cells(path))
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except ValueError as error:
        raise UsageError(f"{path} {error}") from None


def is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """A node and those under it, without entering another scope."""
    yield node
    if not isinstance(node, FunctionOrClass | ast.Lambda | ast.comprehension):
        for child in ast.iter_child_nodes(node):
            yield from own_nodes(child)


def imported_name(alias: ast.alias) -> str:
    """The name that an import binds: `a` for `import a.b`."""
    return alias.asname or alias.name.partition(".")[0]


def bound_names(tree: ast.AST) -> set[str]:
    """The names that code defines, assigns or imports in its own scope."""
    if isinstance(tree, ast.Assign | ast.AnnAssign):  # the value may be a huge table, so it is not searched
        targets = tree.targets if isinstance(tree, ast.Assign) else [tree.target]
        return {name for target in targets for name in bound_names(target)}
    names = set()
    for node in own_nodes(tree):
        if isinstance(node, FunctionOrClass):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(imported_name(node))
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
    return names


def mentioned_names(tree: ast.AST) -> list[str]:
    """Every name in the code, once each. Local names are included, so this errs on the side of too many."""
    return list(dict.fromkeys(node.id for node in ast.walk(tree) if isinstance(node, ast.Name)))


class Definitions:
    """Top-level statements of one file, found by the names that they bind."""

    def __init__(
        self, statements: Iterable[ast.stmt], binds: Callable[[ast.stmt], Iterable[str]] = bound_names
    ) -> None:
        self._by_name: dict[str, list[ast.stmt]] = {}
        for statement in statements:
            for name in binds(statement):
                self._by_name.setdefault(name, []).append(statement)

    def last(self, name: str) -> ast.stmt | None:
        """The definition that holds once the whole file has run."""
        return self._by_name[name][-1] if name in self._by_name else None

    def of(self, names: Iterable[str]) -> list[ast.stmt]:
        """Every statement that binds one of these names."""
        return [statement for name in names for statement in self._by_name.get(name, ())]

    def needed_by(self, roots: Iterable[ast.AST], needs: Callable[[ast.AST], Iterable[str]]) -> list[ast.AST]:
        """The roots, and all that they use, directly or not. `needs` gives the names that a node uses."""
        reached = dict.fromkeys(roots)
        pending = list(reached)
        while pending:
            for statement in self.of(needs(pending.pop())):
                if statement not in reached:
                    reached[statement] = None
                    pending.append(statement)
        return list(reached)

    def rows_of(self, function: FunctionOrClass) -> dict[object, ast.expr]:
        """The rows of a case's `each` table, by their keys."""
        options = (option for each in function.decorator_list for option in getattr(each, "keywords", ()))
        table = next((option.value for option in options if option.arg == "each"), None)
        if isinstance(table, ast.Name):
            table = getattr(self.last(table.id), "value", None)
        rows = zip(table.keys, table.values, strict=True) if isinstance(table, ast.Dict) else ()
        return {key.value: row for key, row in rows if isinstance(key, ast.Constant)}


class SourceFile:
    """Gives the excerpt that is shown with a result. The file is read once for all of its cases."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._rows_of = cache(lambda function: self._definitions.rows_of(function))
        try:
            with io.StringIO(notebook_text(path)) if is_notebook(path) else tokenize.open(path) as stream:
                text = stream.read(MAX_SOURCE_BYTES)
        except (OSError, SyntaxError, ValueError, UsageError):  # the verdict stands without it
            text = ""
        self._lines = text.rstrip().split("\n") if text.strip() else []
        self.uses_vision = bool(re.search(r"\bvision\b", text))

    def excerpt(self, case: Case) -> CaseCode | None:
        file_id, _, names = case.id.partition("::")
        if case.kind == "script":
            return _bounded(
                self._path.name if case.command else case.id, 1, self._lines[: MAX_SOURCE_LINES + 1]
            )
        top, *inner = names.partition("[")[0].split("::")
        found = self._definitions.last(top)
        for name in inner:
            members = found.body if isinstance(found, ast.ClassDef) else []
            found = next((each for each in members if getattr(each, "name", None) == name), None)
        if not isinstance(found, FunctionOrClass):
            return None
        lines, used = self._lines_of(found), list[ast.AST](found.body)
        if row := self._rows_of(found).get(case.row):
            lines.insert(0, f"# The row {case.row!r}: {self._text_of(row)}")
            used.append(row)
        mentioned = dict.fromkeys(name for node in used for name in mentioned_names(node))
        for helper in filter(None, map(self._definitions.last, mentioned)):
            more = ["", *self._lines_of(helper)]
            if helper is not found and len(lines) + len(more) <= MAX_SOURCE_LINES:
                lines += more
        return _bounded(file_id, found.lineno, lines)

    @cached_property
    def _definitions(self) -> Definitions:
        try:
            statements = parse_file(self._path).body if self._lines else []
        except UsageError:
            statements = []
        return Definitions(filter(_defines_one_name, statements))

    def _text_of(self, row: ast.expr) -> str:
        try:
            text = ast.unparse(row)
        except (RecursionError, ValueError):  # too deep, or too many digits
            return "..."
        return text[:_LONGEST_ROW] + "..." if len(text) > _LONGEST_ROW else text

    def _lines_of(self, statement: ast.stmt) -> list[str]:
        first = min(each.lineno for each in [statement, *getattr(statement, "decorator_list", ())])
        first = first if statement.lineno - first <= _LONGEST_DECORATOR else statement.lineno
        last = min(statement.end_lineno or first, first + MAX_SOURCE_LINES)
        lines = (line[:MAX_SOURCE_CHARS] for line in self._lines[first - 1 : last])
        return textwrap.dedent("\n".join(lines)).split("\n")


def _defines_one_name(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assign(targets=[ast.Name()]) | ast.AnnAssign(target=ast.Name()):
            return True
    return isinstance(statement, FunctionOrClass)


def _bounded(file_id: str, line: int, lines: list[str]) -> CaseCode | None:
    text = "\n".join(lines[:MAX_SOURCE_LINES])
    is_cut = len(lines) > MAX_SOURCE_LINES or len(text) > MAX_SOURCE_CHARS
    return CaseCode(file_id, line, text[:MAX_SOURCE_CHARS], is_cut) if text else None
