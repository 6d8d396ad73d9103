"""Write the line at which a program failed as scripts that need none of its code.

The program's own names give way to their values, and its networks, functions and data to small stand-ins.
"""

from __future__ import annotations

import ast
import builtins
import copy
import inspect
import linecache
import traceback
from collections.abc import Iterator
from contextlib import suppress
from types import FrameType
from typing import Any

from mscompat.probe.calls.spelling import UNKNOWN, Speller, class_name
from mscompat.probe.capture import tensors
from mscompat.probe.capture.sites import Sites

_MAX_FRAMES = 3
_PACKAGES = ("mindspore", "numpy")


def failing_scripts(error: BaseException, mindspore: Any, sites: Sites, speller: Speller) -> list[str]:
    """From the innermost of the program's frames outwards, and in each the shortest first."""
    steps = traceback.walk_tb(error.__traceback__)
    own = [(frame, line) for frame, line in steps if not sites.is_foreign(frame.f_code.co_filename)]
    scripts: list[str] = []
    for frame, line in own[::-1][:_MAX_FRAMES]:
        # Its source may be gone, and its objects may do anything when they are read.
        with suppress(Exception):
            scripts += sorted(_scripts_of(frame, line, mindspore, speller), key=len)
    return list(dict.fromkeys(scripts))


def _scripts_of(frame: FrameType, line: int, mindspore: Any, speller: Speller) -> Iterator[str]:
    tree = ast.parse("".join(linecache.getlines(frame.f_code.co_filename)))
    imports = dict(each for node in ast.walk(tree) for each in _imports_in(node))
    for node in ast.walk(tree):
        if not getattr(node, "lineno", 0) <= line <= getattr(node, "end_lineno", 0):
            continue
        yield from (f"{statement}\nprint('imported')" for _, statement in _imports_in(node))
        if isinstance(node, ast.Call) or (isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load)):
            writer = _ValueWriter(frame, imports, mindspore, speller)
            code = ast.unparse(writer.visit(copy.deepcopy(node)))
            yield "\n".join([*writer.needed, f"result = {code}", "print(type(result).__name__)"])


def _imports_in(node: ast.AST) -> Iterator[tuple[str, str]]:
    """Each name that a statement takes from MindSpore or NumPy, with a statement that takes only that."""
    if isinstance(node, (ast.Import, ast.ImportFrom)) and not getattr(node, "level", 0):
        for alias in node.names:
            if (getattr(node, "module", None) or alias.name).partition(".")[0] in _PACKAGES:
                alone = copy.copy(node)
                alone.names = [alias]
                yield alias.asname or alias.name.partition(".")[0], ast.unparse(alone)


class _ValueWriter(ast.NodeTransformer):
    def __init__(self, frame: FrameType, imports: dict[str, str], mindspore: Any, speller: Speller) -> None:
        self._variables = {**frame.f_globals, **frame.f_locals}
        self._imports, self._mindspore, self._speller = imports, mindspore, speller
        self.needed: dict[str, None] = {}  # the imports, as the program wrote them

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id in self._imports:
            self.needed[self._imports[node.id]] = None
            return node
        if node.id in self._variables:
            return self._written(self._variables[node.id])
        return node if hasattr(builtins, node.id) else _parsed(UNKNOWN)

    def visit_Attribute(self, node: ast.Attribute | ast.Subscript) -> ast.AST:
        with suppress(Exception):
            value = self._value_of(node)
            # The methods of MindSpore's objects stay, since they may be what fails.
            module = getattr(value, "__module__", None) or "builtins"
            if not inspect.isroutine(value) or module.partition(".")[0] not in ("builtins", *_PACKAGES):
                return self._written(value)
        return self.generic_visit(node)

    visit_Subscript = visit_Attribute

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        return self._written(lambda: None)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        is_of_base = (
            ast.unparse(node.func).startswith("super(") and getattr(node.func, "attr", "") == "__init__"
        )
        self.generic_visit(node)
        if is_of_base:
            bases = type(self._variables.get("self")).__mro__
            base = next((each for each in bases if each.__module__.startswith("mindspore.")), None)
            node.func = _parsed(class_name(base) if base else UNKNOWN)
        keywords = []
        for keyword in node.keywords:
            table = keyword.value
            if keyword.arg is None and isinstance(table, ast.Dict):
                names = (ast.literal_eval(each or "") for each in table.keys)
                keywords += [ast.keyword(name, value) for name, value in zip(names, table.values)]
            else:
                keywords.append(keyword)
        node.keywords = keywords
        return node

    def _value_of(self, node: ast.expr) -> Any:
        """For `self.size` or `config["size"]`. It raises for all else, and for what an import leads to."""
        if isinstance(node, ast.Attribute):
            return getattr(self._value_of(node.value), node.attr)
        if isinstance(node, ast.Subscript):
            return self._value_of(node.value)[ast.literal_eval(node.slice)]
        if isinstance(node, ast.Name) and node.id not in self._imports:
            return self._variables[node.id]
        raise LookupError

    def _written(self, value: Any) -> ast.expr:
        return _parsed(self._code_of(value))

    def _code_of(self, value: Any) -> str:
        if isinstance(value, self._mindspore.dataset.Dataset):
            return f"ds.NumpySlicesDataset({dict.fromkeys(value.get_col_names(), (0, 1))}, shuffle=False)"
        if tensors.is_tensor(value):
            ones = f"ms.Tensor(np.ones({value.shape}), {self._speller.value(value.dtype)})"
            return f"ms.Parameter({ones}, 'weight')" if tensors.is_parameter(value) else ones
        if isinstance(value, type) and value.__module__.startswith("mindspore."):
            return class_name(value)
        code = self._speller.value(value)
        if isinstance(value, self._mindspore.nn.Cell) and code == UNKNOWN:
            return "nn.Dense(1, 1)"
        if isinstance(value, (list, tuple)) and value and tensors.is_tensor(value[0]):
            return f"[{self._code_of(value[0])}]"
        if isinstance(value, list) and UNKNOWN in code:
            return f"[{', '.join(map(self._code_of, value[:10]))}]"
        return "lambda *given: given" if callable(value) and code == UNKNOWN else code


def _parsed(code: str) -> ast.expr:
    return ast.parse(code, mode="eval").body
