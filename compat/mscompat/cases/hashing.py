"""Hash the source that a case depends on, so that a golden of other code is seen to be stale.

The hash is of syntax trees: comments, docstrings, layout and line endings do not move it, nor does the
version of Python that parsed them.

Users have these hashes in their goldens. A change to how they are computed makes all of those stale.
"""

import ast
import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from mscompat.base.errors import UsageError
from mscompat.cases.source import (
    Definitions,
    FunctionOrClass,
    Import,
    bound_names,
    is_docstring,
    mentioned_names,
    notebook_text,
    parse_file,
)
from mscompat.protocol.node_ids import lineage
from mscompat.protocol.notebooks import is_notebook

# Bundled helper modules that were rewritten after a release and still behave the same: each one's digest
# now, and the digest that it had then. They keep the released digest, so the hashes that users have stored
# in goldens, histories and shards stay valid. One more edit gives a digest that is not here, so it counts.
_RELEASED_DIGESTS = {
    "da8bc6998c14dbc4": "78ff307520178b2e",  # suites/observing.py; in 38b8b55 it defined `outcome` itself
}


def digest(parts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(parts).encode("utf-8", "backslashreplace")).hexdigest()[:16]


def tree_digest(tree: ast.AST) -> str:
    """`ast.dump` cannot be used: its text differs between versions of Python."""
    tokens = []
    pending: list[object] = [tree]  # a stack, because a long expression would overflow a recursive walk
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Constant):
            tokens.append(ascii(node.value))
        elif isinstance(node, ast.AST):
            # Empty fields are left out, because each Python adds some.
            fields = {name: value for name, value in ast.iter_fields(node) if value not in (None, [])}
            tokens.append(f"{type(node).__name__}({','.join(fields)})")
            pending += fields.values()
        elif isinstance(node, list):
            items = [item for item in node if not is_docstring(item)]
            tokens.append(f"[{len(items)}]")
            pending += items
        else:
            tokens.append(ascii(node))
    return digest(tokens)


class Neighbours:
    """The user's own modules that a file imports, directly or not, from its folder or the root."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._modules: dict[Path, tuple[str, list[Import]]] = {}

    def digests(self, path: Path, tree: ast.Module) -> list[str]:
        """Sorted and without paths, so that moving the project changes nothing."""
        found: dict[Path, str] = {}
        pending = [(path, statement) for statement in _imports(tree)]
        while pending:
            importer, statement = pending.pop()
            for module in _candidates(statement, importer, [path.parent, self.root]):
                if module != path and module not in found and module.is_file():
                    found[module], imports = self.read(module)
                    pending += [(module, inner) for inner in imports]
        return sorted(found.values())

    def read(self, path: Path) -> tuple[str, list[Import]]:
        if path not in self._modules:
            tree = parse_file(path)
            found = tree_digest(tree)
            self._modules[path] = _RELEASED_DIGESTS.get(found, found), _imports(tree)
        return self._modules[path]


def script_hash(path: Path, neighbours: Neighbours) -> str:
    if is_notebook(path):  # its outputs and its prose do not count
        text = notebook_text(path)
        imports = "\n".join(re.findall(r"(?m)^(?:import [\w., ]+|from [\w.]+ import \w+)", text))
        with suppress(SyntaxError, UsageError):
            return digest([text, *neighbours.digests(path, ast.parse(imports))])
        return digest([text])
    try:
        tree = parse_file(path)
        return digest([tree_digest(tree), *neighbours.digests(path, tree)])
    except UsageError:
        # Whether a script parses is for the target's Python to say. One bad script must not stop the rest.
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()[:16]


class CaseHasher:
    """Hashes each case of a file with the definitions that it uses and all code that runs on import."""

    def __init__(self, module: ast.Module, optional: set[ast.stmt], neighbours: list[str]) -> None:
        """`optional` statements, like imports and plain definitions, count only where they are used."""
        definitions = dict.fromkeys(each for each in module.body if each in optional or _only_defines(each))
        self._definitions = Definitions(definitions, _hashed_under)
        self._order: dict[ast.AST, int] = {statement: at for at, statement in enumerate(module.body)}
        self._digest_of, self._names_in = cache(tree_digest), cache(mentioned_names)
        always = [each for each in module.body if each not in definitions and not is_docstring(each)]
        self._shared = digest([*self._digests(always), *neighbours])

    def hash(self, *roots: ast.AST) -> str:
        return digest([self._shared, *self._digests(roots)])

    def _digests(self, roots: Iterable[ast.AST]) -> list[str]:
        """Of the roots and all that they use, in the order of the file."""
        needed = self._definitions.needed_by(roots, self._names_in)
        return [self._digest_of(node) for node in sorted(needed, key=lambda node: self._order.get(node, -1))]


def _only_defines(statement: ast.stmt) -> bool:
    """A decorator can act on import, and `import *` can bind any name, so those always count."""
    if isinstance(statement, Import):
        return all(alias.name != "*" for alias in statement.names)
    return isinstance(statement, ast.FunctionDef | ast.ClassDef) and not statement.decorator_list


def _hashed_under(statement: ast.stmt) -> set[str]:
    names = bound_names(statement)
    if isinstance(statement, ast.AnnAssign) and isinstance(statement.annotation, ast.Name):
        # `TABLE: dict = ...` counts for a case that mentions `dict`. Stored hashes depend on that.
        names.add(statement.annotation.id)
    return names


def _imports(tree: ast.Module) -> list[Import]:
    return [node for node in ast.walk(tree) if isinstance(node, Import)]


def _candidates(statement: Import, importer: Path, folders: list[Path]) -> Iterator[Path]:
    """Every file that an import statement could load from `folders`."""
    prefix = ""
    if isinstance(statement, ast.ImportFrom):
        prefix = statement.module or ""
        if statement.level:
            folders = list(importer.parents[statement.level - 1 : statement.level])
    for alias in statement.names:
        for folder in folders:
            for part in f"{prefix}.{alias.name}".strip(".").split("."):
                yield folder / f"{part}.py"
                folder /= part
                yield folder / "__init__.py"


class NodeHasher:
    """A test's hash covers its file, less the other tests there; the conftests above; and their imports."""

    def __init__(self, root: Path) -> None:
        self._root, self._neighbours = root, Neighbours(root)
        self._conftests, self._hasher_of = cache(self._hash_conftests), cache(self._read)

    def hash(self, node_id: str) -> str:
        file_id, _, names = node_id.partition("::")
        top_name = names.partition("[")[0].partition("::")[0]
        return digest([self._conftests(file_id), self._hasher_of(file_id)(top_name)])

    def _hash_conftests(self, file_id: str) -> str:
        conftests = (self._root / folder / "conftest.py" for folder in lineage(file_id))
        return digest(script_hash(path, self._neighbours) for path in conftests if path.is_file())

    def _read(self, file_id: str) -> Callable[[str], str]:
        """A function that gives the hash for a name at the top level of the file."""
        path = self._root / file_id
        try:
            with path.open("rb") as stream:
                content = hashlib.file_digest(stream, "sha256").hexdigest()
        except OSError:  # a folder
            return lambda name: ""
        try:
            module = parse_file(path)
            imported = self._neighbours.digests(path, module)
        except UsageError:  # a plugin's kind of test, or source that is for the target's Python to refuse
            return lambda name: content
        definitions = [each for each in module.body if isinstance(each, FunctionOrClass)]
        tests: set[ast.stmt] = {each for each in definitions if _is_test(each)}
        hasher = CaseHasher(module, tests, imported)
        shared = [each for each in definitions if each not in tests]  # pytest calls some by name alone

        @cache
        def of_name(name: str) -> str:
            own = [each for each in definitions if each.name == name]
            # With no definition, it is a doctest, was made by code, or is the file itself.
            return hasher.hash(*shared, *own) if own else digest([content, *imported])

        return of_name


def _is_test(definition: FunctionOrClass) -> bool:
    is_fixture = any("fixture" in ast.unparse(decorator) for decorator in definition.decorator_list)
    is_named_so = definition.name.startswith("Test" if isinstance(definition, ast.ClassDef) else "test")
    return is_named_so and not is_fixture and not isinstance(definition, ast.AsyncFunctionDef)
