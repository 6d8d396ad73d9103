"""A script on its way to being a reproducer: its statements, and the arrays that they start from."""

import ast
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from mscompat.protocol.sketch import Array

MAX_WRITTEN_VALUES = 500  # of one array. A larger one must shrink, or give way to a recipe
# The names that logged calls use. In this order, a script imports those that it needs.
IMPORTS = {
    "ms": "import mindspore as ms",
    "ds": "import mindspore.dataset as ds",
    "np": "import numpy as np",
    **{name: f"from mindspore import {name}" for name in ("mint", "nn", "ops")},
    "initializer": "from mindspore.common import initializer",
    **{name: f"from mindspore.dataset import {name}" for name in ("audio", "text", "transforms", "vision")},
    "optim": "from mindspore.experimental import optim",
    "FileWriter": "from mindspore.mindrecord import FileWriter",
}
_GENERATOR = "rng = np.random.RandomState(0)"
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_IMPORTING = (ast.Import, ast.ImportFrom)

Store = Callable[[Array], str]  # gives the path of a file that holds the array


@dataclass(frozen=True, eq=False)
class Input:
    """An array that has its `values`, or else a `recipe`: code with {shape} or {sizes} to fill in."""

    dtype: str
    shape: tuple[int, ...]
    values: Array | None = None
    recipe: str = ""
    is_users: bool = True  # its values come from the program, perhaps rounded
    form: Literal["tensor", "parameter", "array"] = "tensor"
    parameter: str = ""  # its name, by which optimizers treat some weights apart

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_float(self) -> bool:
        return "float" in self.dtype

    @property
    def is_text(self) -> bool:
        return self.dtype in ("str", "bytes")

    @property
    def numpy_dtype(self) -> np.dtype:
        return np.dtype("float32" if self.dtype == "bfloat16" else self.dtype)

    @property
    def recipe_code(self) -> str:
        return self.recipe.format(shape=self.shape, sizes=", ".join(map(str, self.shape)))

    def holding(self, values: Array, is_users: bool) -> "Input":
        return replace(self, shape=values.shape, values=values, recipe="", is_users=is_users)

    def made_by(self, recipe: str) -> "Input":
        return replace(self, values=None, recipe=recipe, is_users=False)

    def code(self, store: Store | None) -> str:
        if self.values is None:
            data = self.recipe_code
        elif self.size > MAX_WRITTEN_VALUES and store:
            data = f"np.load({store(self.values)!r})"
        else:
            data = _literal(self.values) if self.size else f"np.zeros({self.shape})"
        dtype = "bool_" if self.dtype == "bool" else self.dtype
        if self.is_text:
            return f"np.array({data})" if self.form == "array" else f"ms.Tensor(np.array({data}))"
        if self.form == "array":
            return f"np.array({data}, np.{dtype})"
        tensor = f"ms.Tensor({data}, ms.{dtype})"
        return f"ms.Parameter({tensor}, name={self.parameter!r})" if self.form == "parameter" else tensor


@dataclass(frozen=True, eq=False)
class Draft:
    body: str
    inputs: Mapping[str, Input] = field(default_factory=dict)
    is_users: bool = False  # its statements are the program's own, and have their own imports

    def with_tree(self, tree: ast.Module) -> "Draft":
        """With these statements, and only the inputs that they use."""
        used = names_in(tree)
        inputs = {name: each for name, each in self.inputs.items() if name in used}
        return Draft(ast.unparse(ast.fix_missing_locations(tree)), inputs, self.is_users)

    def with_inputs(self, changed: Mapping[str, Input]) -> "Draft":
        return replace(self, inputs={**self.inputs, **changed})

    @property
    def stands_alone(self) -> bool:
        return all(each.values is None or each.size <= MAX_WRITTEN_VALUES for each in self.inputs.values())

    def script(self, context: Sequence[str] = (), store: Store | None = None) -> str:
        """`context` are statements that choose the device and the mode."""
        statements = ast.parse(self.body).body
        imports = []
        while statements and isinstance(statements[0], _IMPORTING):
            imports.append(ast.unparse(statements.pop(0)))
        inputs = [f"{name} = {each.code(store)}" for name, each in self.inputs.items()]
        start = [each for each in context if each not in self.body.splitlines()]
        if self.is_users:
            needed = [IMPORTS["ms"]] if "ms" in names_in(ast.parse("\n".join(start))) else []
        else:
            used = names_in(ast.parse("\n".join([*start, *inputs, self.body])))
            used -= names_in(ast.parse("\n".join(imports)))
            used |= {"np"} if "rng" in used else set()
            needed = [statement for name, statement in IMPORTS.items() if name in used]
            start += [_GENERATOR] if "rng" in used else []
            # Statements that set the whole process up come before anything is made.
            while statements and re.match(r"ms\.set_|ds\.config\.", ast.unparse(statements[0])):
                start.insert(0, ast.unparse(statements.pop(0)))
        return _laid_out(_merged([*needed, *imports]), [*start, *inputs], statements)


def names_in(tree: ast.AST) -> set[str]:
    """Its variables, and the names that it imports."""
    imported = (each for each in ast.walk(tree) if isinstance(each, ast.alias))
    variables = {each.id for each in ast.walk(tree) if isinstance(each, ast.Name)}
    return variables | {each.asname or each.name.partition(".")[0] for each in imported}


def _merged(imports: Iterable[str]) -> list[str]:
    """One statement for all the names that come from one module."""
    names: dict[str, list[str]] = {}
    for statement in imports:
        start, word, taken = statement.partition(" import ")
        names.setdefault(statement if taken == "*" else start + word, []).append(taken.strip("*"))
    return [start + ", ".join(dict.fromkeys(each)) for start, each in names.items()]


def _laid_out(imports: list[str], start: list[str], statements: list[ast.stmt]) -> str:
    """With a blank line after the imports, and around each definition."""
    parts = [*imports, "", *start]
    for statement in statements:
        code = ast.unparse(statement)
        parts += ["", code, ""] if isinstance(statement, _DEFINITIONS) else [code]
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(parts)).strip("\n")
    return re.sub(r"(?m)^( *class .*:)\n\n", r"\1\n", text) + "\n"


def _literal(values: Array) -> str:
    """Each float has the fewest digits that give it back at its own precision."""
    if values.ndim:
        return f"[{', '.join(_literal(np.asarray(each)) for each in values)}]"
    if values.dtype.kind != "f":
        return repr(values.item())
    text = str(values[()])
    return {"nan": "np.nan", "inf": "np.inf", "-inf": "-np.inf"}.get(text, text)
