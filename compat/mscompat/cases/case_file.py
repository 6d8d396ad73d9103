"""Read the `@case` functions of one file."""

import ast
import copy
from pathlib import Path

import msgspec

from mscompat.cases.hashing import CaseHasher, Neighbours
from mscompat.cases.model import Case, Options
from mscompat.cases.source import parse_file
from mscompat.errors import UsageError, did_you_mean
from mscompat.settings import explain_invalid

_OPTIONS = ("may_raise", "each", *Options.__struct_fields__)


def read_cases(path: Path, neighbours: Neighbours) -> list[Case]:
    return _CaseFile(path, neighbours).cases()


class _CaseFile:
    def __init__(self, path: Path, neighbours: Neighbours) -> None:
        self.path, self.neighbours = path, neighbours
        self.module = parse_file(path)
        self.assignments = _constant_assignments(self.module)

    def cases(self) -> list[Case]:
        marked = self._marked_functions()
        tables = {function: self._table(options.get("each")) for function, (_, options) in marked.items()}
        each = (options["each"] for _, options in marked.values() if "each" in options)
        optional: set[ast.stmt] = {self.assignments[e.id] for e in each if isinstance(e, ast.Name)}
        imported = self.neighbours.digests(self.path, self.module) if marked else []
        hasher = CaseHasher(self.module, optional | marked.keys(), imported)
        file_id = self.path.relative_to(self.neighbours.root).as_posix()
        cases = []
        for function, (decorator, given) in marked.items():
            options = self._options(decorator, given)
            # Of the options, these change what is observed. Limits and tolerances do not.
            shaping = [given[name] for name in ("env", "may_raise") if name in given]
            body = copy.copy(function)
            body.decorator_list = [other for other in function.decorator_list if other is not decorator]
            for row, values in tables[function].items():
                cases.append(
                    Case(
                        id=f"{file_id}::{function.name}" + ("" if row is None else f"[{row}]"),
                        kind="function",
                        path=str(self.path),
                        root=str(self.neighbours.root),
                        source_hash=hasher.hash(body, *shaping, *values),
                        function=function.name,
                        row=row,
                        options=options,
                    )
                )
        return cases

    def _marked_functions(self) -> dict[ast.FunctionDef, tuple[ast.expr, dict[str, ast.expr]]]:
        """Each case function, with its decorator and the options given there."""
        spellings = {"case", "mscompat.case"}
        for node in self.module.body:
            if isinstance(node, ast.ImportFrom) and node.module == "mscompat":
                spellings |= {alias.asname for alias in node.names if alias.name == "case" and alias.asname}
            elif isinstance(node, ast.Import):
                spellings |= {f"{alias.asname}.case" for alias in node.names if alias.name == "mscompat"}
        top_level = set(self.module.body)
        marked: dict[ast.FunctionDef, tuple[ast.expr, dict[str, ast.expr]]] = {}
        names = set()
        for inner in ast.walk(self.module):
            for decorator in getattr(inner, "decorator_list", ()):
                call = decorator if isinstance(decorator, ast.Call) else ast.Call(decorator, [], [])
                if ast.unparse(call.func) not in spellings:
                    continue
                if not isinstance(inner, ast.FunctionDef) or inner not in top_level:
                    raise self._error(
                        decorator, "@case goes on a plain function at the top level of the file"
                    )
                if call.args:
                    raise self._error(decorator, "the options of @case are given by keyword")
                if inner.name in names:
                    raise self._error(decorator, f"a second case named {inner.name!r} hides the first")
                names.add(inner.name)
                marked[inner] = decorator, {keyword.arg or "**": keyword.value for keyword in call.keywords}
        return marked

    def _options(self, decorator: ast.expr, given: dict[str, ast.expr]) -> Options:
        literals = {}
        for name, node in given.items():
            if name not in _OPTIONS:
                raise self._error(node, f"@case has no option {name!r}.{did_you_mean(name, _OPTIONS)}")
            if name in Options.__struct_fields__:
                try:
                    literals[name] = ast.literal_eval(node)
                except (ValueError, TypeError):
                    raise self._error(node, f"write `{name}` as a literal; it is read, not run") from None
        try:
            return msgspec.convert(literals, Options)
        except msgspec.ValidationError as error:
            raise self._error(decorator, explain_invalid(error, ())) from None

    def _table(self, each: ast.expr | None) -> dict[str | None, list[ast.expr]]:
        """The rows of `each`, with the source of each one's value. A plain case has one nameless row."""
        if each is None:
            return {None: []}
        is_named = isinstance(each, ast.Name) and each.id in self.assignments
        table = self.assignments[ast.unparse(each)].value if is_named else each
        rule = "`each` must be a dict written out whole in this file, with distinct strings as keys"
        if not isinstance(table, ast.Dict) or not table.keys:
            raise self._error(each, rule)
        rows: dict[str | None, list[ast.expr]] = {}
        for key, value in zip(table.keys, table.values, strict=True):
            if not isinstance(key, ast.Constant) or not isinstance(key.value, str) or key.value in rows:
                raise self._error(value, rule)
            rows[key.value] = [value]
        return rows

    def _error(self, node: ast.expr, message: str) -> UsageError:
        return UsageError(f"{self.path}:{node.lineno}: {message}")


def _constant_assignments(module: ast.Module) -> dict[str, ast.Assign | ast.AnnAssign]:
    """Top-level names that are assigned once and never added to, so that their source tells all."""
    assignments: dict[str, ast.Assign | ast.AnnAssign] = {}
    changed = set()
    for statement in module.body:
        match statement:
            case ast.Assign(targets=[ast.Name(name)]) | ast.AnnAssign(target=ast.Name(name)):
                if assignments.setdefault(name, statement) is not statement:
                    changed.add(name)
    for node in ast.walk(module):
        match node:
            case (
                ast.Subscript(value=ast.Name(name), ctx=ast.Store() | ast.Del())
                | ast.Attribute(value=ast.Name(name), attr="update" | "setdefault")
                | ast.AugAssign(target=ast.Name(name))
            ):
                changed.add(name)
    return {name: statement for name, statement in assignments.items() if name not in changed}
