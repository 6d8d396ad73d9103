"""Whether the tensor that `name += ...` edits is also known by another name."""

from __future__ import annotations

import ast
from collections.abc import Iterator

_CALLER = "<caller>"  # holds the arguments
_OWNER = "<owner>"  # holds what was read from an attribute


def is_shared(function: ast.FunctionDef | ast.AsyncFunctionDef, edit: ast.AugAssign) -> bool:
    """Whether the caller, an attribute, or a variable that is read later may hold the edited tensor."""
    if not isinstance(edit.target, ast.Name):
        return False
    arguments = function.args
    names = [each.arg for each in (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs)]
    held: dict[str, set[object]] = {name: {(_CALLER, name)} for name in names}
    for statement, is_certain in _statements_before(function.body, edit.lineno):
        _follow(statement, is_certain, held)
    edited = held.pop(edit.target.id, set())
    if any(isinstance(each, tuple) for each in edited):
        return True
    holders = {name for name, objects in held.items() if objects & edited}
    if not holders:
        return False
    loops = (each for each in ast.walk(function) if isinstance(each, (ast.For, ast.While)))
    start = min((each.lineno for each in loops if _spans(each, edit.lineno)), default=edit.lineno + 1)
    reads = (each for each in ast.walk(function) if isinstance(each, ast.Name) and each.id in holders)
    return any(each.lineno >= start and isinstance(each.ctx, ast.Load) for each in reads)


def _spans(node: ast.stmt, line: int) -> bool:
    return node.lineno <= line <= (node.end_lineno or node.lineno)


def _statements_before(body: list[ast.stmt], line: int) -> Iterator[tuple[ast.stmt, bool]]:
    """The simple statements that may run before that line, each with whether it must."""
    for statement in body:
        if statement.lineno >= line:
            return
        blocks = [getattr(statement, part, []) for part in ("body", "orelse", "finalbody")]
        if not any(blocks):
            yield statement, True
        elif _spans(statement, line):
            (own, *_) = [*(block for block in blocks if any(_spans(each, line) for each in block)), []]
            if isinstance(statement, (ast.For, ast.While)):  # an earlier round has run all of it
                yield from ((each, False) for each, _ in _statements_before(own, 1 << 30))
            yield from _statements_before(own, line)
        elif not isinstance(statement, (ast.FunctionDef, ast.ClassDef)):
            yield from ((each, False) for block in blocks for each, _ in _statements_before(block, line))


def _follow(statement: ast.stmt, is_certain: bool, held: dict[str, set[object]]) -> None:
    if isinstance(statement, ast.Assign):
        objects = _objects_in(statement.value, held)
        for target in statement.targets:
            is_unpacked = isinstance(target, ast.Tuple)
            sources = getattr(statement.value, "elts", None) if is_unpacked else None
            parts = getattr(target, "elts", [target])
            found = [_objects_in(each, held) for each in sources] if sources else None
            for at, part in enumerate(parts):
                own = found[at] if found and len(found) == len(parts) else {part} if is_unpacked else objects
                if isinstance(part, ast.Name):
                    held[part.id] = set(own) if is_certain else held.get(part.id, set()) | own
    elif isinstance(statement, ast.Expr) and isinstance(call := statement.value, ast.Call):
        method = call.func
        if isinstance(method, ast.Attribute) and method.attr == "append" and call.args:
            held.setdefault(ast.unparse(method.value), set()).update(_objects_in(call.args[0], held))


def _objects_in(value: ast.expr, held: dict[str, set[object]]) -> set[object]:
    """What an expression may be or hold. Anything that is computed is a new object, named by its node."""
    if isinstance(value, ast.Name):
        return held.setdefault(value.id, {value})
    if isinstance(value, ast.Constant):  # `+=` never edits a number
        return set()
    if isinstance(value, ast.Attribute) and ast.unparse(value.value) == "self":
        return {(_OWNER, value.attr)}
    if isinstance(value, ast.IfExp):
        return _objects_in(value.body, held) | _objects_in(value.orelse, held)
    if isinstance(value, (ast.List, ast.Tuple)):
        return {each for part in value.elts for each in _objects_in(part, held)}
    return {value}
