"""Passes that make a draft's code shorter. Each gives its boldest change first, valid or not."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from mscompat.features.reduce.draft import Draft, names_in
from mscompat.features.reduce.smaller_inputs import shorter_than
from mscompat.features.reduce.trying import Specimen

_BLOCKS = ("body", "orelse", "finalbody")
_SHOWN_VALUES = 4
_NUMBERED = ("x", "y", "dy", "result", "forward", "gradient")
_KEPT_KEYWORDS = {"shuffle=False"}  # the order of shuffled rows may be another difference
_PLAINER = {"rng.randn(*parameter.shape)": "np.ones(parameter.shape)", "type(result).__name__": "result"}


class _TreeEdits:
    """Gives the draft with one edit to its tree, which it then takes back."""

    def __init__(self, draft: Draft) -> None:
        self.draft, self.tree = draft, ast.parse(draft.body)
        self.nodes = list(ast.walk(self.tree))

    def setting(self, *edits: tuple[ast.AST, str, object]) -> Draft:
        before = [(node, name, getattr(node, name)) for node, name, _ in edits]
        for node, name, value in edits:
            setattr(node, name, value)
        edited = self.draft.with_tree(self.tree)
        for node, name, value in reversed(before):
            setattr(node, name, value)
        return edited

    def blocks(self) -> Iterator[tuple[ast.AST, str, list[ast.stmt]]]:
        """Each list of statements, the outermost first."""
        for node in self.nodes:
            blocks = ((name, getattr(node, name, None)) for name in _BLOCKS)
            yield from ((node, name, block) for name, block in blocks if isinstance(block, list) and block)

    def replacing(self, old: ast.AST, new: ast.AST) -> Draft:
        for parent in self.nodes:
            for name, value in ast.iter_fields(parent):
                if value is old:
                    return self.setting((parent, name, new))
                if isinstance(value, list) and any(each is old for each in value):
                    return self.setting((parent, name, [new if each is old else each for each in value]))
        raise AssertionError("it is not in the tree")


def _runs(count: int) -> Iterator[tuple[int, int]]:
    """Ever shorter runs of a list's items, each length from the end: later code needs earlier code."""
    length = count
    while length:
        yield from ((max(0, end - length), end) for end in range(count, 0, -length))
        length = (length + 1) // 2 if length > 1 else 0


def _without(items: list[Any], start: int, end: int) -> list[Any]:
    return items[:start] + items[end:]


def unused_definitions(specimen: Specimen) -> Iterator[Draft]:
    """All at once, which spares a run for each."""
    tree = ast.parse(specimen.draft.body)
    for node in ast.walk(tree):
        for name in _BLOCKS:
            if isinstance(block := getattr(node, name, None), list) and block:
                block[:] = [each for each in block if not isinstance(each, ast.Pass)] or [ast.Pass()]
    count = None
    while count != len(tree.body):
        count = len(tree.body)
        used = {
            each.id for each in ast.walk(tree) if isinstance(each, ast.Name) and type(each.ctx) is ast.Load
        }
        tree.body = [each for each in tree.body if not (defined := _defined_by(each)) or defined & used]
    yield specimen.draft.with_tree(tree)


def _defined_by(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    is_named = isinstance(statement, ast.Assign) and all(
        isinstance(each, ast.Name) for each in statement.targets
    )
    if isinstance(statement, ast.Assign) and is_named:
        return {name for each in statement.targets for name in names_in(each)}
    return names_in(statement) - {"*"} if isinstance(statement, ast.Import | ast.ImportFrom) else set()


def fewer_statements(specimen: Specimen) -> Iterator[Draft]:
    editor = _TreeEdits(specimen.draft)
    for node, name, block in editor.blocks():
        for start, end in _runs(len(block)):
            rest = _without(block, start, end) or ([] if name == "orelse" else [ast.Pass()])
            yield editor.setting((node, name, rest))


def flatter_statements(specimen: Specimen) -> Iterator[Draft]:
    """The body of a loop or a branch in its place, and `return f(x)` for `y = f(x)` and `return y`."""
    editor = _TreeEdits(specimen.draft)
    for node, name, block in editor.blocks():
        for at, statement in enumerate(block):
            if isinstance(statement, ast.For | ast.While | ast.If | ast.With | ast.Try):
                for inner in filter(None, [statement.body, getattr(statement, "orelse", [])]):
                    yield editor.setting((node, name, [*block[:at], *inner, *block[at + 1 :]]))
            match block[at - 1 : at + 1]:
                case [ast.Assign([ast.Name(given)], value), ast.Return(ast.Name(returned))] if (
                    given == returned
                ):
                    yield editor.setting(
                        (node, name, [*block[: at - 1], ast.Return(value), *block[at + 1 :]])
                    )
            match statement:
                case ast.Expr(ast.Call(ast.Name("print"), [ast.Call(ast.Name(called), [], [])], [])):
                    yield from _inlined(editor, statement, called, is_printed=True)
                case ast.Expr(ast.Call(ast.Name(called), [], [])):
                    yield from _inlined(editor, statement, called, is_printed=False)


def _inlined(editor: _TreeEdits, use: ast.stmt, name: str, is_printed: bool) -> Iterator[Draft]:
    """A function's body in place of its call at the top of the script, as for `main()`."""
    top = editor.tree.body
    for function in (each for each in top if isinstance(each, ast.FunctionDef) and each.name == name):
        *body, last = function.body
        if isinstance(last, ast.Return) and last.value:
            last = ast.Expr(ast.Call(ast.Name("print"), [last.value], []) if is_printed else last.value)
        rest = ([*body, last] if each is use else [each] for each in top if each is not function)
        yield editor.setting((editor.tree, "body", [each for part in rest for each in part]))


def bypassed_statements(specimen: Specimen) -> Iterator[Draft]:
    """Drop `y = f(x)`, and use x wherever y was used."""
    editor = _TreeEdits(specimen.draft)
    assignments = [each for each in editor.nodes if isinstance(each, ast.Assign)]
    variables = {name for each in assignments for target in each.targets for name in names_in(target)}
    variables |= {*specimen.draft.inputs, *(each.arg for each in editor.nodes if isinstance(each, ast.arg))}
    for node, name, block in editor.blocks():
        for at, statement in reversed(list(enumerate(block))):
            if not (isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name)):
                continue
            old = statement.targets[0].id
            uses = [each for each in editor.nodes if isinstance(each, ast.Name) and each.id == old]
            for new in sorted(names_in(statement.value) & variables - {old, "self"}):
                rest = _without(block, at, at + 1) or [ast.Pass()]
                yield editor.setting((node, name, rest), *((each, "id", new) for each in uses))


def fewer_arguments(specimen: Specimen) -> Iterator[Draft]:
    """Of calls and functions, and the items of lists, tuples, dicts and imports."""
    editor = _TreeEdits(specimen.draft)
    for node in editor.nodes:
        if isinstance(node, ast.Call):
            runs = (
                (start, end)
                for start, end in _runs(len(node.keywords))
                if _KEPT_KEYWORDS.isdisjoint(map(ast.unparse, node.keywords[start:end]))
            )
            yield from (editor.setting((node, "keywords", _without(node.keywords, *run))) for run in runs)
            yield from (editor.setting((node, "args", args)) for args in _fewer_positional(node))
        elif isinstance(node, ast.Dict):
            for run in _runs(len(node.keys)):
                keys, values = _without(node.keys, *run), _without(node.values, *run)
                yield from [editor.setting((node, "keys", keys), (node, "values", values))] if keys else []
        elif isinstance(node, ast.List | ast.Tuple | ast.Import | ast.ImportFrom):
            name = "elts" if isinstance(node, ast.List | ast.Tuple) else "names"
            shorter = (_without(getattr(node, name), *run) for run in _runs(len(getattr(node, name))))
            yield from (editor.setting((node, name, items)) for items in shorter if items)
        elif isinstance(node, ast.Assign):
            yield from _one_at_a_time(editor, node)
        elif isinstance(node, ast.FunctionDef):
            yield from _without_unused_parameters(editor, node)


def _one_at_a_time(editor: _TreeEdits, assignment: ast.Assign) -> Iterator[Draft]:
    """Of `a, b = f(), g()`, each half."""
    match assignment:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
            for target, value in zip(targets, values, strict=True):
                yield editor.setting((assignment, "targets", [target]), (assignment, "value", value))


def _fewer_positional(call: ast.Call) -> Iterator[list[ast.expr]]:
    function = ast.unparse(call.func)
    if function == "print" and call.args[1:]:
        yield from (_without(call.args, at, at + 1) for at in range(len(call.args)))
    elif not function.endswith("Tensor"):  # a reader wants to see the dtype
        yield from (call.args[:count] for count in range(1, len(call.args)))


def _without_unused_parameters(editor: _TreeEdits, function: ast.FunctionDef) -> Iterator[Draft]:
    """Where the call hands over a variable of the parameter's own name, as those of our drafts do."""
    parameters = function.args.args
    if function.args.kwarg:
        yield editor.setting((function.args, "kwarg", None))
    for at, parameter in enumerate(parameters):
        if parameter.arg != "self" and parameter.arg not in names_in(function):
            calls = (each for each in editor.nodes if isinstance(each, ast.Call))
            edits = [
                (each, "args", [one for one in each.args if ast.unparse(one) != parameter.arg])
                for each in calls
            ]
            yield editor.setting((function.args, "args", _without(parameters, at, at + 1)), *edits)


def simpler_expressions(specimen: Specimen) -> Iterator[Draft]:
    editor = _TreeEdits(specimen.draft)
    for node in editor.nodes:
        match node:
            case ast.BinOp(left, _, right):
                yield from (editor.replacing(node, each) for each in (left, right))
            case ast.Subscript(ast.Dict(keys, values), ast.Constant(key)):  # the row of a case's table
                chosen = (
                    value
                    for own, value in zip(keys, values, strict=True)
                    if getattr(own, "value", ...) == key
                )
                yield from (editor.replacing(node, each) for each in chosen)
            case ast.Call(ast.Attribute(ast.Call() as inner)) if specimen.draft.is_users:
                yield editor.replacing(node, inner)  # without one link of a chain
    for old, new in _PLAINER.items():
        yield replace(specimen.draft, body=specimen.draft.body.replace(old, new))


def smaller_numbers(specimen: Specimen) -> Iterator[Draft]:
    """A size is often written twice, so equal numbers change together before each does alone."""
    editor = _TreeEdits(specimen.draft)
    numbers: dict[tuple[type, float], list[ast.Constant]] = {}
    for node in editor.nodes:
        if (
            isinstance(node, ast.Constant)
            and isinstance(node.value, int | float)
            and type(node.value) is not bool
        ):
            numbers.setdefault((type(node.value), node.value), []).append(node)
    for (kind, number), nodes in sorted(numbers.items(), key=lambda each: -each[0][1]):
        if kind is int:
            smaller: list[float] = list(shorter_than(int(number)))
        else:
            rounded = (float(f"{number:.{digits}g}") for digits in (1, 3))
            smaller = [each for each in rounded if len(repr(each)) < len(repr(number))]
        for group in [nodes, *([each] for each in nodes[1:] and nodes)]:
            yield from (editor.setting(*((node, "value", each) for node in group)) for each in smaller)


def renumbered_names(specimen: Specimen) -> Iterator[Draft]:
    """What is left of y, y2 and so on up to y40 is numbered anew."""
    draft, tree = specimen.draft, ast.parse(specimen.draft.body)
    fields = {ast.Name: "id", ast.arg: "arg", ast.FunctionDef: "name"}
    named = [(node, fields[type(node)]) for node in ast.walk(tree) if type(node) in fields]
    present, renamed = {getattr(node, field) for node, field in named}, dict[str, str]()
    for stem in () if draft.is_users else _NUMBERED:
        names = sorted(
            (each for each in present if re.fullmatch(rf"{stem}\d*", each)), key=lambda x: (len(x), x)
        )
        renamed |= {name: f"{stem}{at}" if at > 1 else stem for at, name in enumerate(names, 1)}
    for node, field in named:
        setattr(node, field, renamed.get(getattr(node, field), getattr(node, field)))
    inputs = {renamed.get(name, name): each for name, each in draft.inputs.items()}
    yield replace(draft, inputs=inputs).with_tree(tree)


def shorter_output(specimen: Specimen) -> Iterator[Draft]:
    """Of an array that could not shrink, print only the values around the widest gap."""
    symptom, editor = specimen.symptom, _TreeEdits(specimen.draft)
    at = count = 0
    for length, index in zip(symptom.shape, symptom.worst, strict=True):
        at, count = at * length + index, (count or 1) * length
    if count <= 6 * _SHOWN_VALUES:
        return
    start = min(at, count - _SHOWN_VALUES)
    for node in (each for each in editor.nodes if isinstance(each, ast.Call) and each.args):
        if ast.unparse(node.func) == "print":
            last = node.args[-1]
            shown = "row[0]" if isinstance(last, ast.Starred) else ast.unparse(last)
            part = ast.parse(f"{shown}.ravel()[{start}:{start + _SHOWN_VALUES}]", mode="eval").body
            yield editor.setting((node, "args", [*node.args[:-1], part]))
