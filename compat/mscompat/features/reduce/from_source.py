"""Drafts for a difference that no logged call shows: the line that fails, or the program's own statements."""

import ast
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from mscompat.cases.command import PYTHON, Command
from mscompat.cases.model import Case
from mscompat.cases.observer import Conditions
from mscompat.features.reduce.draft import Draft, names_in
from mscompat.features.reduce.logged_code import DraftBuilder, Unwritable, without_unknown_keywords
from mscompat.protocol.calls import FAILING, read_logs
from mscompat.protocol.job import Following
from mscompat.protocol.notebooks import is_notebook
from mscompat.targets.target import Target

MAX_SOURCE_BYTES = 200_000
_ALLOWED = {"mindspore", "numpy", *sys.stdlib_module_names}
# With a statement gone, one of these could act on another path, or run another command, than it was meant to.
_DESTRUCTIVE = re.compile(
    r"(^|\.)(rmtree|unlink|rmdir|removedirs|system|popen|Popen|check_call|check_output|kill|killpg|truncate)$"
    r"|^(os\.(remove|rename|replace|exec\w+|spawn\w+)|shutil\.move|subprocess\.\w+|remove|rename|move)$"
)
_VERSION = re.compile(r"(?<![\w.)\]'])(?!np\.|numpy\.)[\w.]*(__version__|\bversion\('mindspore[\w-]*'\))")
_ANY_VERSION = re.compile(r"__version__|\b(version|distribution|get_distribution)\(.mindspore")
_OUTCOME = """
def outcome(action):
    try:
        result = action()
        repr(result)
    except Exception as error:
        return {'raises': type(error).__name__}
    return result
"""
_MARKER = "def case(function=None, **options):\n    return function or case"


class NotStandalone(Exception):
    """Says why the program's own statements cannot be made into a reproducer."""


def failing_line_drafts(case: Case, target: Target, seconds: float) -> Iterator[Draft]:
    """Run the case once more where it fails, to have that line written with the values of its variables."""
    folder = str(target.new_folder())
    target.observe(case, Conditions(following=Following(folder, FAILING, seconds=seconds)))
    log = read_logs(folder, FAILING).get(FAILING)
    for script in log.remarks.get(FAILING, ()) if log else ():
        with suppress(Unwritable, SyntaxError):
            builder, statements = DraftBuilder(), ast.parse(script).body
            yield builder.draft([builder.written(without_unknown_keywords(each)) for each in statements])


def own_statements(case: Case) -> list[Draft]:
    """The case as one script. The project's modules that it imports are written into it."""
    path, arguments = _script_of(case)
    tree = _Gatherer([path.parent, Path(case.root)]).read(path)
    if arguments:
        tree.body[:0] = ast.parse(f"import sys\nsys.argv[1:] = {arguments!r}").body
    endings = [""] if case.kind == "script" else [_calling(case, tree)]
    if case.kind == "function":  # it may differ only in the type of its error
        endings.append(f"try:\n    {endings[0]}\nexcept Exception as error:\n    print(type(error).__name__)")
    return [
        Draft(f"{ast.unparse(ast.fix_missing_locations(tree))}\n{each}", is_users=True) for each in endings
    ]


def reads_the_version(draft: Draft) -> bool:
    return draft.is_users and bool(_ANY_VERSION.search(draft.body))


def told_the_version(draft: Draft, release: str) -> Draft:
    """So that it takes the same branches on every target."""
    lines = (
        each if each.lstrip().startswith("from ") else _VERSION.sub("RELEASE", each)
        for each in draft.body.splitlines()
    )
    tree = ast.parse("\n".join(lines))
    first = next((at for at, each in enumerate(tree.body) if "RELEASE" in names_in(each)), 0)
    tree.body.insert(first, ast.parse(f"RELEASE = {release!r}").body[0])
    return draft.with_tree(tree)


def _script_of(case: Case) -> tuple[Path, list[str]]:
    if case.kind == "test":
        return Path(case.root, case.id.partition("::")[0]), []
    if is_notebook(case.path):
        raise NotStandalone("it is a notebook")
    if not case.command:
        return Path(case.path), []
    command = Command.of(case)
    if command.words[0] != PYTHON or not command.script:
        raise NotStandalone("the command is not one Python script")
    at = next((at for at, word in enumerate(command.words) if Path(word).name == command.script.name), 1)
    return command.script, [
        flag + sign + _within_scratch(text)
        for flag, sign, text in (word.rpartition("=") for word in command.words[at + 1 :])
    ]


def _calling(case: Case, tree: ast.Module) -> str:
    """Statements that run a function or a test, and print what it gives."""
    *owners, name = (case.id.split("::")[1:] if case.kind == "test" else None) or [str(case.function)]
    found = [each for each in ast.walk(tree) if isinstance(each, ast.FunctionDef) and each.name == name]
    if not found:
        raise NotStandalone("it takes parameters from pytest, or is not one function")
    function = found[-1]
    marks = [each for each in function.decorator_list if isinstance(each, ast.Call)]
    tables = [each.value for mark in marks for each in mark.keywords if each.arg == "each"]
    function.decorator_list = []
    if case.kind == "function":
        row = f"({ast.unparse(tables[0])})[{case.row!r}]" if tables else ""
        return f"print({name}({row}))"
    fixtures = [each.arg for each in function.args.args if each.arg != "self"]
    if fixtures not in ([], ["observe"]):
        raise NotStandalone("it needs pytest's fixtures")
    return f"{''.join(f'{each}().' for each in owners)}{name}({'print' if fixtures else ''})\nprint('passed')"


class _Gatherer(ast.NodeTransformer):
    """Reads a file without its docstrings, and without what is unsafe to run with other lines left out."""

    def __init__(self, folders: list[Path]) -> None:
        self._folders, self._seen, self._room = folders, set[Path](), MAX_SOURCE_BYTES
        self._reading: list[Path] = []
        self._modules: set[str] = set()  # the names by which the code knows those that were written in

    def read(self, path: Path) -> ast.Module:
        self._seen.add(path)
        try:
            self._room -= path.stat().st_size
            if self._room < 0:
                raise NotStandalone(f"it has more than {MAX_SOURCE_BYTES // 1000} kB of code")
            tree = ast.parse(path.read_bytes())
            self._reading.append(path)
            self.visit(tree)
            self._reading.pop()
        except (OSError, SyntaxError, ValueError, RecursionError):
            raise NotStandalone(f"{path.name} cannot be read as Python") from None
        return tree

    def visit(self, node: ast.AST) -> ast.AST | list[ast.stmt]:
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            return ast.Pass()
        if isinstance(node, ast.Expr | ast.Assign | ast.AnnAssign | ast.Return) and _is_destructive(node):
            return ast.Pass()
        if isinstance(node, ast.Call) and _DESTRUCTIVE.search(ast.unparse(node.func)):
            raise NotStandalone(
                f"it calls {ast.unparse(node.func)}, which is not safe to run with lines left out"
            )
        visited: ast.AST | list[ast.stmt] = super().visit(node)
        return visited

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        return ast.Constant(_within_scratch(node.value)) if isinstance(node.value, str) else node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        is_inlined = ast.unparse(node.value) in self._modules
        return ast.Name(node.attr, node.ctx) if is_inlined else self.generic_visit(node)

    def visit_Import(self, node: ast.Import) -> list[ast.stmt]:
        """What needs another package fails without it, unless the difference comes first."""
        statements: list[ast.stmt] = []
        for alias in node.names:
            if (body := self._inlined(alias.name, self._folders)) is not None:
                self._modules.add(alias.asname or alias.name)
                statements += body
            elif alias.name.partition(".")[0] in _ALLOWED:
                statements.append(ast.Import([alias]))
        return statements or [ast.Pass()]

    def visit_ImportFrom(self, node: ast.ImportFrom) -> list[ast.stmt]:
        module = node.module or ""
        if module == "mscompat":
            return ast.parse(f"{_MARKER}\n{_OUTCOME}").body
        folders = (
            list(self._reading[-1].parents)[node.level - 1 : node.level] if node.level else self._folders
        )
        own = self._inlined(module, folders)
        statements, is_local = own or [], own is not None
        for alias in node.names:
            if (body := self._inlined(f"{module}.{alias.name}", folders)) is not None:
                self._modules.add(alias.asname or alias.name)
                statements, is_local = [*statements, *body], True
            elif own is not None and alias.asname:
                statements += ast.parse(f"{alias.asname} = {alias.name}").body
        is_kept = module.partition(".")[0] in _ALLOWED - {"__future__"} and not (node.level or is_local)
        return [node] if is_kept else statements or [ast.Pass()]

    def _inlined(self, module: str, folders: list[Path]) -> list[ast.stmt] | None:
        """What importing it runs, if it is one of the project's modules."""
        stems = [folder.joinpath(*module.split(".")) for folder in folders]
        files = (each for stem in stems for each in (stem / "__init__.py", Path(f"{stem}.py")))
        path = next(filter(os.path.isfile, files), None)
        if path is None or module.partition(".")[0] in ("mindspore", "numpy"):
            return None
        return [] if path in self._seen else list(filter(_is_imported, self.read(path).body))


def _within_scratch(text: str) -> str:
    """A path becomes its last name, so that a shortened script can neither write there nor give it away."""
    return os.path.basename(text.rstrip("/")) if re.fullmatch(r"~?/[^/\n]+/[^\n]*", text) else text


def _is_destructive(statement: ast.stmt) -> bool:
    calls = (each for each in ast.walk(statement) if isinstance(each, ast.Call))
    return any(_DESTRUCTIVE.search(ast.unparse(each.func)) for each in calls)


def _is_imported(statement: ast.stmt) -> bool:
    """Whether it runs when its module is imported."""
    return not (isinstance(statement, ast.If) and "__main__" in ast.unparse(statement.test))
