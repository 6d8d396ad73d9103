"""For scan rules about operators: the operands of a call, and the dtypes that the code shows for them."""

from __future__ import annotations

import ast
from collections.abc import Callable

import numpy as np

from ..rules import DTYPES, Place, Rule, Use, Value
from .operands import wider_type

_CASTS = {"half": "float16", "float": "float32", "double": "float64", "int": "int32", "long": "int64"}
_WRAPPERS = ("Tensor", "tensor", "Parameter", "from_numpy", "scalar_to_tensor")
_REDUCTIONS = ("sum", "mean", "max", "min")
_KEEPING = ("reshape", "view", "flatten", "squeeze", "unsqueeze", "expand_dims", "transpose", "copy", "abs")


def spelt(*names: str) -> str:
    """For a rule's `at`: these operators as functions of `ops` and `mint`, and as methods."""
    return " ".join(f"{home}.{name}" for name in names for home in ("ops", "mint", "Tensor"))


def on_operands(
    test: Callable[[list[Value], Place], object], at: str, primitives: str = "", error: str = ""
) -> tuple[Rule, ...]:
    """Rules that ask `test` of each call's operands, however the call is spelt."""

    def of_call(place: Place) -> object:
        use = place.use
        receiver = [use.receiver] if use.matches("Tensor.*") else []
        named = [use.keywords[name] for name in ("input", "other", "min", "max") if name in use.keywords]
        operands = [*receiver, *use.positional, *named]
        return len(operands) > 1 and test(operands, place)

    def of_primitive(place: Place) -> object:
        return len(place.positional) > 1 and test(place.positional, place)

    later = [Rule(at=primitives, then="()", where=of_primitive, error=error)] if primitives else []
    return Rule(at=at, where=of_call, error=error), *later


def either_way(operands: list[Value]) -> list[tuple[Value, Value]]:
    first, second = operands[:2]
    return [(first, second), (second, first)]


def dtype_of(value: Value) -> str:
    """Of a tensor or an array, such as "uint8". It is empty if the code does not show it."""
    maker = value.made_by()
    if maker is None:
        return value.dtype
    given = [*maker.positional, *maker.keywords.values()]
    names = (each.path.rpartition(".")[2] for each in given if each.kind == "api")
    if named := next((name for name in names if name in DTYPES), _CASTS.get(maker.name)):
        return named
    if maker.name in _WRAPPERS and given and "dtype" not in maker.given and len(maker.positional) < 2:
        return dtype_of(given[0]) or _default_dtype(given[0])
    if maker.name == "Parameter" and given:
        return dtype_of(given[0])
    return dtype_of(_input_of(maker)) if maker.name in (*_KEEPING, "mean", "max", "min") else ""


def input_dtype(use: Use) -> str:
    """Of a method's own tensor, or of a function's input."""
    named = use.argument("input" if "input" in use.given else "input_x")
    return dtype_of(use.receiver if use.matches("Tensor.*") else named)


def _default_dtype(data: Value) -> str:
    """What a Tensor makes of Python's numbers."""
    parts = data.contents()
    if any(each.kind not in ("list", "tuple", "constant") for each in parts):
        return ""
    kinds = {type(each.constant) for each in parts if each.kind == "constant"}
    return "int64" if kinds == {int} else "float32" if kinds in ({float}, {int, float}) else ""


def _input_of(maker: Use) -> Value:
    return maker.receiver if maker.matches("Tensor.*") or not maker.positional else maker.positional[0]


def is_scalar_tensor(value: Value) -> bool:
    maker = value.made_by()
    if maker is None:
        return False
    if maker.name in _REDUCTIONS:
        return len(maker.positional) + len(maker.keywords) == (not maker.matches("Tensor.*"))
    source = _input_of(maker)
    if source.kind == "array":  # it is 0-d if it was made of a number
        source = source.contents(depth=1)[-1]
    if maker.name in _WRAPPERS and (is_number(source) or maker.name == "scalar_to_tensor"):
        return True
    return maker.name in (*_WRAPPERS, *_CASTS, "astype", "to", "cast") and is_scalar_tensor(source)


def is_number(value: Value) -> bool:
    return type(value.constant) in (int, float)


def mixes_bounds(operands: list[Value], place: Place) -> bool:
    bounds = operands[1:]
    return any(map(is_number, bounds)) and any(each.is_instance("Tensor") for each in bounds)


def fills_with_another_kind(use: Use) -> bool:
    value, dtype = use.argument("value"), input_dtype(use)
    return is_number(value) and bool(dtype) and isinstance(value.constant, int) != ("int" in dtype)


def differ_in_type(operands: list[Value]) -> bool:
    return len({dtype_of(each) for each in operands} - {""}) > 1


def is_wider(dtype: str, than: str) -> bool:
    return bool(dtype and than) and wider_type(dtype, than) not in (None, than)


def has_wider_scalar_tensor(operands: list[Value], place: Place) -> bool:
    for scalar, other in either_way(operands):
        may_be_tensor = other.kind == "unknown" or is_seen_tensor(other)
        if may_be_tensor and is_scalar_tensor(scalar) and not is_scalar_tensor(other):
            # The type of what flows through a network is seldom in sight, so go by what its file speaks of.
            guess = "float16" if place.mentions("float16") or place.mentions(".half(") else ""
            if is_wider(dtype_of(scalar), dtype_of(other) or guess):
                return True
    return False


def is_out_of_range(number: Value, tensor: Value) -> bool:
    """Whether it is an int that the tensor's integer type cannot hold."""
    dtype = dtype_of(tensor) if type(number.constant) is int else ""
    return "int" in dtype and not np.iinfo(dtype).min <= number.constant <= np.iinfo(dtype).max


def refusing_sequences(syntax: type[ast.AST], at: str) -> tuple[Rule, ...]:
    """Rules for an operator that raises for a list or a tuple, where it is written as that kind of node.

    A value of unknown type beside a list is far more often a count, as in `[0] * n`, than a tensor.
    """

    def has_sequence(operands: list[Value], place: Place) -> bool:
        return isinstance(place.node, syntax) and any(
            one.kind in ("list", "tuple") and is_seen_tensor(other) for one, other in either_way(operands)
        )

    return on_operands(has_sequence, at, error="TypeError")


def is_seen_tensor(value: Value) -> bool:
    return value.is_instance("Tensor") or value.is_instance("Parameter")
