"""Take the arguments out of the examples in a docstring. The call that one shows is not made here."""

from __future__ import annotations

import ast
import doctest
import inspect
import math
import random
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import mindspore
import numpy as np

from mscompat.probe.calls import nested
from mscompat.probe.calls.layers import Making
from mscompat.probe.calls.spelling import UNKNOWN, Speller
from mscompat.probe.capture import tensors
from mscompat.probe.capture.reach import ByIdentity
from mscompat.probe.capture.sites import NOWHERE
from mscompat.probe.marker import case
from mscompat.probe.tasks import Orders
from mscompat.probe.tasks.discover.journal import read_orders, work_through
from mscompat.probe.tasks.discover.surface import members

_NOT_SELF_CONTAINED = re.compile(r"communication|distributed|\binit\(|download|https?:|Custom|subprocess")
_SETS_CONTEXT = re.compile(r"[\w.]*set_(context|device|seed)\(")
_MAX_VALUES = 61  # a prime, so that they do not line up with the rows when they are repeated
_MAX_ELEMENTS = 1 << 16  # of a tensor that another operator is run on, to make an argument
_OFTEN_FORGOTTEN = ("Tensor", "Parameter", "ops", "nn", "mint")  # imports
_ATTRIBUTE, _CALL = "_noted_attribute_", "_noted_call_"


@case(each=Orders())  # type: ignore[untyped-decorator]
def run(path: str) -> int:
    """Each piece of work is a path, followed by those of its relatives."""
    reader = ExampleReader()

    def read(paths: str) -> dict[str, Any]:
        own, *relatives = paths.split()
        return {"calls": reader.calls_in(own, relatives)}

    return work_through(read_orders(path), read)


class _NotMade(Exception):
    """Ends the statement whose call has been noted."""


class ExampleReader:
    def __init__(self) -> None:
        self._members = dict(members())
        self._makings: ByIdentity[Making] = ByIdentity()
        self._speller = Speller(self._makings)
        self._wanted: dict[int, str] = {}  # paths, by the id of their object
        self._noted: list[dict[str, Any]] = []

    def calls_in(self, path: str, relatives: Collection[str]) -> list[dict[str, Any]]:
        """The calls of any of the `relatives` in the examples of `path`."""
        text = inspect.getdoc(self._members[path]) or ""
        sources = []
        with suppress(ValueError):  # it is badly indented
            sources = [each.source for each in doctest.DocTestParser().get_examples(text)]
        if _NOT_SELF_CONTAINED.search("".join(sources)):
            return []
        self._wanted = {id(self._members[each]): each for each in (*relatives, path) if each in self._members}
        self._noted = []
        self._seed()
        namespace = {name: vars(mindspore).get(name) for name in _OFTEN_FORGOTTEN}
        namespace.update(mindspore=mindspore, ms=mindspore, mstype=mindspore.dtype, np=np, __name__="example")
        namespace.update({_ATTRIBUTE: self._attribute, _CALL: self._callable})
        for source in (each for each in sources if not _SETS_CONTEXT.match(each)):
            with suppress(Exception):
                tree = ast.fix_missing_locations(_Noting().visit(ast.parse(source)))
                exec(compile(tree, "example", "exec"), namespace)
        return self._noted

    def _seed(self) -> None:
        random.seed(0)
        np.random.seed(0)
        mindspore.set_seed(1)
        getattr(mindspore, "manual_seed", int)(1)

    def _attribute(self, owner: Any, name: str) -> Any:
        if tensors.is_tensor(owner) and (path := f"Tensor.{name}") in self._wanted.values():
            return partial(self._note, path, None, owner)
        return self._callable(getattr(owner, name))

    def _callable(self, function: Any) -> Any:
        """What the example is to call in place of `function`."""
        if function is super:  # it must be called from the example's own frame
            return function
        if isinstance(function, type) and function is not mindspore.Tensor:
            return partial(self._make, function)
        making = self._makings.get(function)
        if path := self._wanted.get(id(type(function) if making else function)):
            return partial(self._note, path, making)
        return partial(_call_if_small, function)

    def _make(self, kind: type, /, *arguments: Any, **keywords: Any) -> Any:
        made = kind(*arguments, **keywords)
        if isinstance(made, (mindspore.nn.Cell, mindspore.ops.Primitive)):
            self._makings.put(made, Making(NOWHERE, "", arguments, keywords))
        return made

    def _note(self, path: str, making: Making | None, /, *arguments: Any, **keywords: Any) -> Any:
        setup = self._arguments(making.arguments, making.keywords, True) if making else ()
        given = [*setup, *self._arguments(arguments, keywords, False)]
        if not any(UNKNOWN in each["value"] for each in given if isinstance(each["value"], str)):
            self._noted.append({"name": path, "arguments": given})
        raise _NotMade

    def _arguments(
        self, arguments: Any, keywords: dict[str, Any], is_setup: bool
    ) -> Iterator[dict[str, Any]]:
        for keyword, value in (*(("", each) for each in arguments), *keywords.items()):
            yield {"value": self._described(value), "keyword": keyword, "is_setup": is_setup}

    def _described(self, value: Any) -> Any:
        if nested.is_tensor_or_array(value):
            return _array(value)
        if isinstance(value, (tuple, list)) and value and all(map(tensors.is_tensor, value)):
            return list(map(_array, value))
        if isinstance(value, mindspore.CSRTensor):
            return (
                f"ms.CSRTensor{self._speller.value((value.indptr, value.indices, value.values, value.shape))}"
            )
        if isinstance(value, mindspore.COOTensor):
            return f"ms.COOTensor{self._speller.value((value.indices, value.values, value.shape))}"
        return self._speller.value(value)


class _Noting(ast.NodeTransformer):
    """Send each call through the reader. A patch would miss native methods, and see MindSpore's own calls."""

    def visit_Call(self, node: ast.Call) -> ast.Call:
        self.generic_visit(node)
        if isinstance(node.func, ast.Attribute):
            name, given = _ATTRIBUTE, [node.func.value, ast.Constant(node.func.attr)]
        else:
            name, given = _CALL, [node.func]
        node.func = ast.Call(ast.Name(name, ast.Load()), given, [])
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.FunctionDef:
        node.decorator_list = [each for each in node.decorator_list if "jit" not in ast.unparse(each)]
        self.generic_visit(node)
        return node


def _call_if_small(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
    if any(math.prod(each.shape) > _MAX_ELEMENTS for each in nested.listed((arguments, keywords))):
        raise _NotMade
    return function(*arguments, **keywords)


def _array(value: Any) -> dict[str, Any]:
    holder = "parameter" if tensors.is_parameter(value) else "tensor" if tensors.is_tensor(value) else "numpy"
    if not tensors.is_readable(value):
        value = value.init_data()
    dtype, array = tensors.read(value)
    if array.dtype.kind not in "biufc":
        raise _NotMade
    first = array.flat[:_MAX_VALUES].real.astype(float)
    values = [f"{each:.4g}" if array.dtype.kind in "fc" else str(each) for each in first]  # JSON has no NaN
    return {"dtype": dtype, "shape": array.shape, "values": values, "holder": holder}
