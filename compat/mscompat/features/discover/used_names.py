"""Which operators a project may call. Where the source leaves doubt, a name counts as used."""

import ast
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from mscompat.base.errors import UsageError
from mscompat.features.scan.discovery import read_source, select
from mscompat.features.scan.source import Unreadable

_FOREIGN = ("numpy", "torch", "math", "os", "scipy", "random", "cv2", "pandas")


def used_by(paths: Sequence[Path]) -> Callable[[str], bool]:
    """Says of a public path whether the code under `paths` may call it.

    A name counts if the project has its last word, and mentions its package. Operators such as `+` always do.
    """
    words = {word for statements in _files(paths) for word in _words_in(statements)}

    def is_used(path: str) -> bool:
        package, name = path.partition(".")[0], path.rpartition(".")[2]
        if package == "Tensor":
            return name in words or name == "Tensor" or name.startswith("__")
        return name in words and package in words

    return is_used


def _files(paths: Sequence[Path]) -> Iterator[list[ast.stmt]]:
    """A file that cannot be read is an error, as its operators would go untried with no sign."""
    selection = select(paths)
    problems = selection.unread
    if not (selection.files or problems):
        raise UsageError("--used-by found no Python file or notebook")
    for path in selection.files:
        try:
            source = read_source(path)
        except Unreadable as error:
            raise UsageError(f"--used-by: {path} {error}") from None
        yield source.statements()
        problems += source.problems
    if problems:
        raise UsageError(f"--used-by: {problems[0].file}:{problems[0].line}: {problems[0].reason}")


def _words_in(statements: list[ast.stmt]) -> Iterator[str]:
    """Its attributes, imports and names that are called, and strings that `getattr` might be given."""
    nodes = [node for statement in statements for node in ast.walk(statement)]
    imports = (alias for node in nodes if isinstance(node, ast.Import) for alias in node.names)
    foreign = {each.asname or each.name for each in imports if each.name in _FOREIGN}
    for node in nodes:
        match node:
            case ast.Attribute(value=ast.Name(id=owner)) if owner in foreign:
                pass
            case ast.Attribute(attr=word) | ast.Call(func=ast.Name(id=word)):
                yield word
            case ast.alias(name=path) | ast.ImportFrom(module=str(path)):
                yield from path.split(".")
            case ast.Constant(value=str(word)) if word.isidentifier():
                yield word
