"""Hand each call of a layer or an operator to a listener, which decides how to run it."""

from __future__ import annotations

import functools
import importlib
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from mscompat.changes.patching import Patch
from mscompat.probe.capture.hooks import EXITS, jit_executor, tensor_types
from mscompat.protocol.calls import Kind

Original = Callable[..., Any]

# Each module of operator functions, as a program spells it. A function keeps the first name that it is given.
_FUNCTION_MODULES = {
    "ops": "ops",
    "ops.functional": "ops",
    "mint": "mint",
    "mint.nn.functional": "mint.nn.functional",
    "mint.linalg": "mint.linalg",
    "mint.special": "mint.special",
    "numpy": "mindspore.numpy",
}
_ARITHMETIC = "add sub mul truediv floordiv mod pow matmul and or xor"
_NOT_ARITHMETIC = "lt le gt ge eq ne neg abs invert round getitem setitem"
_SPECIAL_METHODS = {
    *(f"__{form}{name}__" for name in _ARITHMETIC.split() for form in ("", "r", "i")),
    *(f"__{name}__" for name in _NOT_ARITHMETIC.split()),
}
# Any other method is an operator if `ops` or `mint` has a function of its name.
_OTHER_METHODS = (
    "astype to float half double bfloat16 int long short byte bool view view_as expand expand_as reshape_as "
    "type_as repeat clone copy ravel new_zeros new_ones new_full zero"
)
# These compute no values, or take functions and call them later. Names are in lower case, with no `_`.
_NOT_OPERATORS = (
    "shape dynshape tensorshape size numel rank dtype depend load partial print iscomplex isfloatingpoint "
    "istensor isnonzero grad valueandgrad getgrad vmap jit constexpr proxyop compileop customop typeof "
    "hastype stringtoenum dtypetoenum isconstant isinstance issubclass maketuple makelist tuplegetitem "
    "hookbackward insertgradientof cellbackwardhook scalarsummary tensorsummary imagesummary "
    "histogramsummary primattrregister"
)


class Differentiation(NamedTuple):
    """`operator(function, *rest)` makes a gradient function."""

    operator: Any
    function: Any
    rest: tuple[Any, ...]

    @property
    def weights(self) -> Any:
        return self.rest[0] if self.rest else None


@dataclass
class Invocation:
    kind: Kind
    name: str  # such as "ops.clamp", "Tensor.__lt__" or "ops.Conv2D"; for a layer, its class
    target: Any  # the layer, primitive, function, iterator or Differentiation; None for a method
    arguments: tuple[Any, ...]  # a method's start with its tensor
    keywords: dict[str, Any]
    original: Original  # makes the call, with these arguments or with others

    def run(self) -> Any:
        return self.original(*self.arguments, **self.keywords)


class _Muting(threading.local):
    is_muted = False

    def __init__(self) -> None:
        self._earlier: list[bool] = []

    def __enter__(self) -> None:
        self._earlier.append(self.is_muted)
        self.is_muted = True

    def __exit__(self, *_: object) -> None:
        self.is_muted = self._earlier.pop()


class Interceptor:
    """`listener` is given each call, in any thread, and returns its result.

    Within `with interceptor.muted`, this thread's calls run unseen. An operator calls other operators, so a
    listener should mute while it runs one.
    """

    def __init__(self, mindspore: Any, listener: Callable[[Invocation], Any]) -> None:
        self._mindspore, self._listener = mindspore, listener
        self.muted, self._patch = _Muting(), Patch()
        self._not_operators = set(_NOT_OPERATORS.split())
        self._functions: list[tuple[ModuleType, dict[str, Any], dict[str, Any]]] = []  # theirs, then ours

    def watch_layers(self) -> None:
        """Layers and optimizers, gradient functions, compiled functions, and the batches of datasets."""
        mindspore = self._mindspore
        for kind in (mindspore.nn.Cell, mindspore.nn.GraphCell):
            if "__call__" in vars(kind):
                self._watch_objects(kind, "__call__", "layer", lambda cell: type(cell).__name__)
        iterator = importlib.import_module("mindspore.dataset.engine.iterators").Iterator
        self._watch_objects(iterator, "__next__", "batch", lambda _: "dataset")
        executor = jit_executor(mindspore)
        self._watch_objects(executor, "__call__", "compiled", lambda each: str(each.fn.__name__))
        for compiler in (executor, mindspore.nn.Cell):
            self._patch.wrap(compiler, "compile")(self._compile)
        composite = sys.modules[mindspore.ops.GradOperation.__module__]
        for kind in (composite.GradOperation, composite._Grad):
            self._patch.wrap(kind, "__call__")(self._make_gradient_function)

    def watch_operators(self) -> None:
        """Primitives, the functions of `ops` and `mint`, the methods of tensors, and reads of tensors."""
        mindspore = self._mindspore
        for kind in dict.fromkeys(_with_subclasses(mindspore.ops.Primitive)):
            if "__call__" in vars(kind):
                self._watch_objects(kind, "__call__", "operator", self._primitive_name)
        self._watch_functions()
        known = {*vars(mindspore.ops), *vars(getattr(mindspore, "mint", mindspore.ops))}
        known.update(_OTHER_METHODS.split())
        for kind in tensor_types(mindspore):
            for name in dir(kind):
                # A name that ends in `_` is the form that works in place.
                is_operator = name.removesuffix("_") in known and not name.startswith("_")
                if name in _SPECIAL_METHODS or (is_operator and self._is_operator(name)):
                    self._watch_method(kind, name, "operator")
                elif name in EXITS and getattr(kind, name) is not getattr(object, name, None):
                    self._watch_method(kind, name, "read")

    def remove(self) -> None:
        self._patch.undo()
        self._show_functions(are_ours=False)
        self._functions.clear()

    def _is_operator(self, name: str) -> bool:
        return name.replace("_", "").lower() not in self._not_operators

    def _primitive_name(self, primitive: Any) -> str:
        name = type(primitive).__name__
        name = primitive.name if name == "Primitive" else name
        return f"ops.{name}" if self._is_operator(name) else ""

    def _watch_objects(self, owner: type, method: str, kind: Kind, name_of: Callable[[Any], str]) -> None:
        """Calls of an object for which `name_of` gives no name are not handed on."""
        original, muted = vars(owner)[method], self.muted

        @functools.wraps(original)
        def intercepted(target: Any, /, *arguments: Any, **keywords: Any) -> Any:
            if muted.is_muted or not (name := name_of(target)):
                return original(target, *arguments, **keywords)
            bound = functools.partial(original, target)
            return self._listener(Invocation(kind, name, target, arguments, keywords, bound))

        self._patch.set(owner, method, intercepted)

    def _intercepted(self, original: Original, kind: Kind, name: str, target: Any) -> Original:
        muted = self.muted

        @functools.wraps(original)
        def intercepted(*arguments: Any, **keywords: Any) -> Any:
            if muted.is_muted:
                return original(*arguments, **keywords)
            return self._listener(Invocation(kind, name, target, arguments, keywords, original))

        return intercepted

    def _watch_method(self, owner: type, name: str, kind: Kind) -> None:
        found = next(vars(base)[name] for base in owner.__mro__ if name in vars(base))
        if callable(found) and not isinstance(found, (staticmethod, classmethod)):
            self._patch.set(owner, name, self._intercepted(_as_function(found), kind, f"Tensor.{name}", None))

    def _watch_functions(self) -> None:
        ours: dict[int, Original] = {}
        for path, spelling in _FUNCTION_MODULES.items():
            if module := sys.modules.get(f"mindspore.{path}"):
                theirs = {
                    name: function
                    for name, function in vars(module).items()
                    if isinstance(function, FunctionType) and name[0] != "_" and self._is_operator(name)
                }
                watched = {
                    name: self._intercepted(function, "operator", f"{spelling}.{name}", function)
                    for name, function in theirs.items()
                }
                # A program may test `layer.act is ops.relu`, so one function has one stand-in.
                shared = {name: ours.setdefault(id(theirs[name]), each) for name, each in watched.items()}
                self._functions.append((module, theirs, shared))
        self._show_functions(are_ours=True)

    def _show_functions(self, are_ours: bool) -> None:
        for module, theirs, ours in self._functions:
            namespace = vars(module)
            shown, hidden = (ours, theirs) if are_ours else (theirs, ours)
            # What the program has put there meanwhile stays.
            namespace.update(
                {name: each for name, each in shown.items() if namespace.get(name) is hidden[name]}
            )

    @contextmanager
    def _out_of_the_way(self) -> Iterator[None]:
        self._show_functions(are_ours=False)
        try:
            with self.muted:
                yield
        finally:
            self._show_functions(are_ours=True)

    def _compile(self, original: Original, *arguments: Any, **keywords: Any) -> Any:
        """The compiler knows many functions by their identity, and reads the source of the others."""
        with self._out_of_the_way():
            return original(*arguments, **keywords)

    def _make_gradient_function(
        self, original: Original, operator: Any, function: Any, *rest: Any, **named: Any
    ) -> Any:
        """In PyNative mode these operators make a second of their kind, and only that one does the work."""
        differentiated = original(operator, function, *rest, **named)
        if not operator.pynative_:
            return differentiated
        target = Differentiation(operator, function, (*rest, *named.values()))

        def intercepted(*arguments: Any, **keywords: Any) -> Any:
            call = Invocation("gradient", "gradient", target, arguments, keywords, differentiated)
            return call.run() if self.muted.is_muted else self._listener(call)

        return intercepted


def _with_subclasses(kind: type) -> Iterator[type]:
    yield kind
    subclasses: list[type] = kind.__subclasses__()
    for subclass in subclasses:
        yield from _with_subclasses(subclass)


def _as_function(method: Any) -> Original:
    """Some native methods can be called only once they are bound."""
    if isinstance(method, FunctionType) or not hasattr(method, "__get__"):
        return method  # type: ignore[no-any-return]

    @functools.wraps(method)
    def bound(owner: Any, /, *arguments: Any, **keywords: Any) -> Any:
        return method.__get__(owner, type(owner))(*arguments, **keywords)

    return bound
