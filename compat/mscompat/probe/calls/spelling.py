"""Write a call as Python code that needs only MindSpore and NumPy. Its tensors are x0, x1 and so on.

`...` stands for a value that cannot be written, such as a function of the program's. An index that really is
an ellipsis is written `Ellipsis`. The weights that an optimizer was made with are p0, p1 and so on.
"""

from __future__ import annotations

import enum
import inspect
import math
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count
from typing import Any

import numpy as np

from mscompat.probe.calls import nested
from mscompat.probe.calls.intercept import Invocation
from mscompat.probe.calls.layers import Making, is_of_mindspore
from mscompat.probe.capture import tensors
from mscompat.probe.capture.reach import ByIdentity

UNKNOWN = "..."
_MAX_ITEMS, _MAX_TENSOR_ITEMS, _MAX_DEPTH = 1000, 100, 8
# Where a class may have a public name, and how a script spells that module.
_MODULES = {
    "mindspore.nn": "nn",
    "mindspore.ops": "ops",
    "mindspore.mint.nn": "mint.nn",
    "mindspore.mint.optim": "mint.optim",
    "mindspore.experimental.optim": "optim",
    "mindspore.common.initializer": "initializer",
    "mindspore.dataset": "ds",
    "mindspore.dataset.vision": "vision",
    "mindspore.dataset.transforms": "transforms",
    "mindspore.dataset.text": "text",
    "mindspore.dataset.audio": "audio",
}
_SIGNS = {
    "add": "+",
    "sub": "-",
    "mul": "*",
    "truediv": "/",
    "floordiv": "//",
    "mod": "%",
    "pow": "**",
    "matmul": "@",
    "and": "&",
    "or": "|",
    "xor": "^",
}
# How a program writes the special methods of a tensor, which is {0}.
OPERATOR_FORMS = {
    **{f"__{name}__": f"{{0}} {sign} {{1}}" for name, sign in _SIGNS.items()},
    **{f"__r{name}__": f"({{1}}) {sign} {{0}}" for name, sign in _SIGNS.items()},
    **{f"__i{name}__": f"{{0}} {sign}= {{1}}" for name, sign in _SIGNS.items()},
    "__lt__": "{0} < {1}",
    "__le__": "{0} <= {1}",
    "__eq__": "{0} == {1}",
    "__gt__": "{0} > {1}",
    "__ge__": "{0} >= {1}",
    "__ne__": "{0} != {1}",
    "__neg__": "-{0}",
    "__invert__": "~{0}",
    "__abs__": "abs({0})",
    **{f"__{name}__": f"{name}({{0}})" for name in ("round", "float", "int", "bool")},
    "__getitem__": "{0}[{1}]",
    "__setitem__": "{0}[{1}] = {2}",
}


class Speller:
    def __init__(self, makings: ByIdentity[Making]) -> None:
        self._makings = makings
        self._objects: ByIdentity[str] = ByIdentity()
        self._trained: dict[int, str] = {}  # by id, while an optimizer is being written

    def call(self, call: Invocation) -> str:
        """An expression, or for `+=` and the like a statement. Tensors are met as `nested.mapped` does."""
        numbers = count()
        words = self._arguments(call.arguments, call.keywords, numbers)
        owner, _, method = call.name.rpartition(".")
        if owner == "Tensor" and words:
            form = OPERATOR_FORMS.get(method, "")
            if form.count("{") == len(words) and not call.keywords:
                return form.format(*words)
            return f"{words[0]}.{method}({', '.join(words[1:])})"
        is_function = call.kind == "operator" and not hasattr(call.target, "init_attrs")
        return f"{call.name if is_function else self.object(call.target)}({', '.join(words)})"

    def object(self, thing: Any) -> str:
        """How to make a layer, a primitive or a transform of MindSpore's."""
        return self._objects.get(thing) or self._objects.put(thing, self._made(thing))

    def _made(self, thing: Any) -> str:
        kind, making = type(thing), self._makings.get(thing)
        if not is_of_mindspore(thing):
            return UNKNOWN
        # MindSpore makes some primitives as it is imported.
        arguments, keywords = making[2:] if making else ((), getattr(thing, "init_attrs", {}))
        if trained := vars(thing).get("parameters") or vars(thing).get("_parameters"):
            self._trained = {id(each): f"p{at}" for at, each in enumerate(trained)}
        words = self._arguments(arguments, keywords, None)
        if UNKNOWN in words[: len(arguments)]:  # by name, so that a script can leave it out
            with suppress(TypeError, ValueError):
                names = list(inspect.signature(kind.__init__).bind(thing, *arguments).arguments)[1:]
                for at in range(words.index(UNKNOWN), len(arguments)) if len(names) == len(arguments) else ():
                    words[at] = f"{names[at]}={words[at]}"
        self._trained = {} if trained else self._trained
        return f"{class_name(kind)}({', '.join(words)})"

    def _arguments(
        self, arguments: Sequence[Any], keywords: Mapping[str, Any], numbers: Iterator[int] | None
    ) -> list[str]:
        positional = [self.value(each, numbers) for each in arguments]
        return positional + [f"{name}={self.value(each, numbers)}" for name, each in keywords.items()]

    def value(self, value: Any, numbers: Iterator[int] | None = None, depth: int = 0) -> str:
        """Without `numbers`, a tensor is written with its values, if it has few."""
        if tensors.is_tensor(value):
            return self._constant(value) if numbers is None else f"x{next(numbers)}"
        if isinstance(value, (tuple, list, dict, slice)):
            return self._container(value, numbers, depth + 1) if depth < _MAX_DEPTH else UNKNOWN
        if isinstance(value, (np.ndarray, np.generic)):
            if value.size > _MAX_ITEMS or value.dtype.kind not in "biufc":
                return UNKNOWN
            items = self.value(value.tolist())
            is_scalar = isinstance(value, np.generic)
            return (
                f"np.{value.dtype.type.__name__}({items})"
                if is_scalar
                else f"np.array({items}, '{value.dtype}')"
            )
        if isinstance(value, enum.Enum):
            return f"{class_name(type(value))}.{value.name}" if is_of_mindspore(value) else UNKNOWN
        if isinstance(value, float) and not math.isfinite(value):
            return f"float('{value}')"
        if value is None or value is Ellipsis or type(value) in (bool, int, float, complex, str, bytes):
            return repr(value)
        return self._other(value)

    def _constant(self, tensor: Any) -> str:
        if tensors.is_parameter(tensor):
            return self._trained.get(id(tensor), UNKNOWN)
        if math.prod(tensor.shape or ()) > _MAX_TENSOR_ITEMS or not tensors.is_readable(tensor):
            return UNKNOWN
        return f"ms.Tensor({self.value(tensors.read(tensor)[1].tolist())}, {self.value(tensor.dtype)})"

    def _container(self, value: Any, numbers: Iterator[int] | None, depth: int) -> str:
        if isinstance(value, slice):
            return "slice" + self._container((value.start, value.stop, value.step), numbers, depth)
        if len(value) > _MAX_ITEMS:
            return UNKNOWN
        if isinstance(value, dict):
            pairs = (f"{self.value(key)}: {self.value(each, numbers, depth)}" for key, each in value.items())
            return f"{{{', '.join(pairs)}}}"
        items = ", ".join(self.value(each, numbers, depth) for each in value)
        return f"[{items}]" if isinstance(value, list) else f"({items}{',' if len(value) == 1 else ''})"

    def _other(self, value: Any) -> str:
        mindspore = sys.modules["mindspore"]
        if isinstance(value, mindspore.Type):
            name = str(value).lower()
            return f"ms.{'bool_' if name == 'bool' else name}"
        if isinstance(value, np.dtype) or (isinstance(value, type) and issubclass(value, np.generic)):
            return f"np.{np.dtype(value).type.__name__}"
        if value in (bool, int, float) if isinstance(value, type) else False:
            return str(value.__name__)
        return self.object(value) if self._makings.get(value) else UNKNOWN


def unpacking_of(result: Any) -> str:
    """The target of an assignment that names the tensors of a tuple or a list y0, y1 and so on."""
    numbers = count()

    def target(value: Any, depth: int) -> str:
        if isinstance(value, (tuple, list)) and depth < _MAX_DEPTH and nested.listed(value):
            return f"({''.join(target(each, depth + 1) + ', ' for each in value)})"
        return f"y{next(numbers)}" if tensors.is_tensor(value) else "_"

    return target(result, 0) if isinstance(result, (tuple, list)) else ""


def class_name(kind: type) -> str:
    """Its public name if it has one."""
    for module, spelling in _MODULES.items():
        if vars(sys.modules.get(module, sys)).get(kind.__name__) is kind:
            return f"{spelling}.{kind.__name__}"
    return f"{kind.__module__}.{kind.__name__}"
