"""One generated call. The code that is run on the targets is also the body of its reproducer."""

import ast
import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from mscompat.probe.calls.spelling import OPERATOR_FORMS

# "squared" is the gradient of the result's square, as that of a plain sum is zero for such as softmax.
# "effects" shows the arguments after the call. "aliasing" shows the result after an argument is overwritten.
Form = Literal["plain", "gradient", "squared", "compiled", "effects", "aliasing", "training"]
_ASSIGNS = re.compile(r"[^<>=!]= ")


class Array(Struct, frozen=True, cache_hash=True):
    dtype: str
    shape: tuple[int, ...]
    values: tuple[str, ...]  # numbers, which are repeated to fill the shape
    holder: Literal["tensor", "parameter", "numpy", "view"] = "tensor"  # a view is not contiguous
    is_fixed: bool = False  # its dtype was chosen on purpose, and other variations leave it

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_float(self) -> bool:
        return "float" in self.dtype

    @property
    def numbers(self) -> list[float]:
        return [_fitted(float(each), self.dtype) for each in self.values[: self.size] or ["1"]]


Value = str | Array | tuple[Array, ...]  # a string is code


class Argument(Struct, frozen=True, omit_defaults=True):
    value: Value
    keyword: str = ""
    is_setup: bool = False  # it goes to the constructor

    @property
    def arrays(self) -> tuple[Array, ...]:
        return (
            ()
            if isinstance(self.value, str)
            else (self.value,)
            if isinstance(self.value, Array)
            else self.value
        )

    @property
    def constant(self) -> object:
        """Its value, if it is plain Python; or else its code, or its arrays."""
        with suppress(ValueError, SyntaxError):
            return ast.literal_eval(self.value) if isinstance(self.value, str) else self.value
        return self.value


class GeneratedCall(Struct, frozen=True, omit_defaults=True):
    name: str
    arguments: tuple[Argument, ...]  # those of a method start with its tensor
    kind: str = "function"  # as in `Member`
    form: Form = "plain"
    edits: tuple[str, ...] = ()  # the kinds of variation that made it from an example
    nudge: int = 0  # moves the weights by about so many units in the last place

    @property
    def arrays(self) -> list[Array]:
        return [array for each in self.arguments for array in each.arrays]

    @property
    def is_in_place(self) -> bool:
        last = self.name.rpartition(".")[2]
        return bool(_ASSIGNS.search(OPERATOR_FORMS.get(last, "")) or re.search("[^_]_$", last))

    def with_arrays(self, change: Callable[[int, Array], Array]) -> "GeneratedCall":
        """`change` is given each array with its number."""
        numbers = iter(range(len(self.arrays)))

        def changed(argument: Argument) -> Argument:
            arrays = tuple(change(next(numbers), each) for each in argument.arrays)
            if not arrays:
                return argument
            return Argument(
                arrays[0] if isinstance(argument.value, Array) else arrays,
                argument.keyword,
                argument.is_setup,
            )

        return replace(self, arguments=tuple(map(changed, self.arguments)))

    def with_argument(self, at: int, argument: Argument | None) -> "GeneratedCall":
        """Replace, remove or, at the end, add one."""
        given = (*self.arguments[:at], *filter(None, [argument]), *self.arguments[at + 1 :])
        return replace(self, arguments=given)

    @property
    def code(self) -> str:
        """It sets `result`, and needs the names `ms`, `np`, `mint`, `nn` and `ops`."""
        return "".join(f"{each}\n" for each in self._lines())

    def _lines(self) -> Iterator[str]:
        arrays = {f"x{at}": each for at, each in enumerate(self.arrays)}
        yield from (f"{name} = {_spelled(each, name)}" for name, each in arrays.items())
        setup, given = self._words()
        if self.kind in ("class", "layer", "optimizer"):
            yield f"layer = {self.name}({', '.join(setup)})"
            yield from self._setting_weights() if self.kind == "layer" else ()
            yield from ["layer.set_train()"] if self.form == "training" else ()
        *steps, value = self._statements(given)
        shown = [name for name, each in arrays.items() if each.holder == "parameter"]
        if self.form == "effects" or self.is_in_place:
            shown = list(arrays)
        if self.form in ("gradient", "squared"):
            yield from self._gradient(steps, value, [name for name, each in arrays.items() if each.is_float])
        elif self.form == "compiled":
            names = ", ".join(name for name, each in arrays.items() if each.holder != "parameter")
            yield from ("@ms.jit", f"def f({names}):", *(f"    {each}" for each in steps))
            yield from (f"    return {', '.join([value, *shown])}", f"result = f({names})")
        elif self.form == "aliasing":
            yield from (*steps, f"result = {value}", "x0[...] = 0")
        else:
            shown += ["list(layer.get_parameters())"] if self.form == "training" else []
            yield from (*steps, f"result = {', '.join([value, *shown])}")

    def _setting_weights(self) -> Iterator[str]:
        angles = f"np.arange(p.size) + {self.nudge}e-7" if self.nudge else "np.arange(p.size)"
        yield "for p in layer.trainable_params():"
        yield f"    p.set_data(ms.Tensor(np.cos({angles}).reshape(p.shape), p.dtype))"

    def _words(self) -> tuple[list[str], list[str]]:
        """The arguments of the constructor, and of the call."""
        names = (f"x{at}" for at in range(len(self.arrays)))
        words: dict[tuple[bool, bool], list[str]] = {(a, b): [] for a in (False, True) for b in (False, True)}
        for each in self.arguments:
            word = each.value if isinstance(each.value, str) else ", ".join(next(names) for _ in each.arrays)
            if isinstance(each.value, tuple):
                word = f"[{word}]" if each.is_setup else f"({word},)"
            words[each.is_setup, bool(each.keyword)].append(
                f"{each.keyword}={word}" if each.keyword else word
            )
        return words[True, False] + words[True, True], words[False, False] + words[False, True]

    def _statements(self, given: list[str]) -> list[str]:
        """The last is the expression for the result."""
        owner, _, method = self.name.rpartition(".")
        if self.kind == "optimizer":  # its state shows only in the second step
            return [f"layer({', '.join(given)})"] * 2 + ["None"]
        if owner != "Tensor":
            called = {"function": "ms.Tensor" if self.name == "Tensor" else self.name}.get(self.kind, "layer")
            return [f"{called}({', '.join(given)})"]
        if method not in OPERATOR_FORMS:
            return [f"{given[0]}.{method}" + ("" if self.kind == "property" else f"({', '.join(given[1:])})")]
        if self.is_in_place:
            return [f"y = {given[0]}", OPERATOR_FORMS[method].format("y", *given[1:]), "y"]
        return [OPERATOR_FORMS[method].format(*given)]

    def _gradient(self, steps: list[str], value: str, floats: list[str]) -> Iterator[str]:
        names = ", ".join(floats)
        # A tensor whose gradient is asked for may not be changed in place.
        copying = ["x0 = x0 * 1"] if self.is_in_place else []
        ending = [f"y = {value}", "return y * y"] if self.form == "squared" else [f"return {value}"]
        yield from (f"def f({names}):", *(f"    {each}" for each in (*copying, *steps, *ending)))
        weights = ", layer.trainable_params() or None" if self.kind == "layer" else ""
        yield f"result = ms.grad(f, {tuple(range(len(floats))) or None}{weights})({names})"


def _fitted(number: float, dtype: str) -> float:
    """A number of that type. Fractions become small integers, where rounding would make most of them 0."""
    if "float" in dtype or "complex" in dtype:
        return number
    if not math.isfinite(number):
        return 1
    whole = int(number) if number.is_integer() else int(math.copysign(1 + abs(number) * 10 % 9, number))
    if dtype == "bool":
        return bool(whole % 2)
    limits = np.iinfo(dtype)
    return min(max(whole if limits.min else abs(whole), limits.min), limits.max)


@lru_cache(maxsize=4096)
def _spelled(array: Array, name: str) -> str:
    numbers, is_view = array.numbers, array.holder == "view"
    shape = array.shape[::-1] if is_view else array.shape
    dtype = "float32" if array.dtype == "bfloat16" else array.dtype
    listed = ", ".join(map(repr, numbers)).replace("nan", "np.nan").replace("inf", "np.inf")
    if not array.size:
        made = f'np.zeros({shape}, "{dtype}")'
    elif len(numbers) < array.size:
        made = f'np.resize(np.array([{listed}], "{dtype}"), {shape})'
    else:
        made = f'np.array([{listed}], "{dtype}")' if shape else f'np.array({listed}, "{dtype}")'
        made += f".reshape{shape}" if len(shape) > 1 else ""
    if array.holder == "numpy":
        return made
    tensor = f"ms.Tensor({made}{', ms.bfloat16' if array.dtype == 'bfloat16' else ''})"
    if array.holder == "parameter":
        return f'ms.Parameter({tensor}, name="{name}")'
    return f"{tensor}.transpose({tuple(range(len(shape)))[::-1]})" if is_view else tensor
