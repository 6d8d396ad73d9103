"""Turn the code of a logged call into code that a person would write, and build a draft of such code."""

import ast
import builtins
import keyword
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from mscompat.features.reduce.draft import IMPORTS, Draft, Input
from mscompat.protocol.calls import StoredArray

_TAKEN = {*IMPORTS, *dir(builtins), *keyword.kwlist, "rng", "self", "net", "data", "row", "parameter"}


class Unwritable(Exception):
    """The call needs something of the program's, such as a function."""


def parsed(code: str) -> ast.stmt:
    """One statement, without the keyword arguments that have no spelling. They may not matter."""
    try:
        (statement,) = ast.parse(code).body
    except (SyntaxError, ValueError):
        raise Unwritable from None
    return without_unknown_keywords(statement)


def without_unknown_keywords(statement: ast.stmt) -> ast.stmt:
    for call in reversed([each for each in ast.walk(statement) if isinstance(each, ast.Call)]):
        call.keywords = [each for each in call.keywords if not has_unknown(each.value)]
    return statement


def has_unknown(tree: ast.AST) -> bool:
    return any(isinstance(each, ast.Constant) and each.value is Ellipsis for each in ast.walk(tree))


def is_writable(code: str) -> bool:
    with suppress(Unwritable):
        return not has_unknown(parsed(code))
    return False


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", "_", name.rpartition(".")[2]).lower().strip("_")


class DraftBuilder(ast.NodeTransformer):
    """Hands out names and collects inputs, while the lines of a draft are written."""

    def __init__(self) -> None:
        self.inputs: dict[str, Input] = {}
        self._taken = set(_TAKEN)
        self._renamed: Mapping[str, str] = {}

    def new_name(self, wish: str) -> str:
        wish = wish if wish.isidentifier() and wish.isascii() else "x"
        numbered = (f"{wish}{'_' if wish[-1].isdigit() else ''}{number}" for number in range(2, 10**6))
        name = wish if wish not in self._taken else next(each for each in numbered if each not in self._taken)
        self._taken.add(name)
        return name

    def add_input(self, wish: str, array: StoredArray, **how: Any) -> str:
        return self.add(wish, Input(array.dtype, array.shape, array.load(), **how))

    def add(self, wish: str, given: Input) -> str:
        name = self.new_name(wish)
        self.inputs[name] = given
        return name

    def written(self, tree: ast.AST, renamed: Mapping[str, str] | None = None) -> str:
        """`renamed` has the code for names such as x0."""
        if has_unknown(tree):
            raise Unwritable
        self._renamed = renamed or {}
        return ast.unparse(self.visit(tree))

    def draft(self, lines: list[str]) -> Draft:
        return Draft("", self.inputs).with_tree(ast.parse("\n".join(lines)))

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id == "Ellipsis":
            return ast.Constant(Ellipsis)
        code = "ms" if node.id == "mindspore" else self._renamed.get(node.id, node.id)
        return ast.parse(code, mode="eval").body

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.slice, ast.Tuple):
            node.slice.elts = list(map(_as_slice, node.slice.elts))
        node.slice = _as_slice(node.slice)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        """A tensor with several of the program's numbers becomes an input, so that it can shrink."""
        if ast.unparse(node.func) == "ms.Tensor" and len(node.args) == 2:
            with suppress(ValueError, TypeError):
                dtype = ast.unparse(node.args[1]).removeprefix("ms.").rstrip("_")
                values = np.array(ast.literal_eval(node.args[0]), dtype)
                if values.ndim:
                    return ast.Name(self.add("values", Input(dtype, values.shape, values)))
        return self.generic_visit(node)


def _as_slice(node: ast.expr) -> ast.expr:
    if isinstance(node, ast.Call) and ast.unparse(node.func) == "slice":
        return ast.Slice(*(None if ast.unparse(each) == "None" else each for each in node.args))
    return node


def printing(tensor: str, dtype: str = "") -> str:
    values = f"{tensor}.astype(ms.float32)" if dtype == "bfloat16" else tensor  # NumPy has no such type
    return f"print({tensor}.dtype, {tensor}.shape, {values}.asnumpy())"
