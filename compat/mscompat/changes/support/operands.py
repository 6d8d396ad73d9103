"""For shims that hand an operator its operands as an earlier release would have converted them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..patching import Patch

NOT_COMPILED = "It does not reach compiled code, which calls the operator with no Python in between."

# It is given all arguments, the input first, and returns as many.
Conversion = Callable[[list[Any]], list[Any]]


class Spellings(NamedTuple):
    """The ways into one operator. Functions of `ops` and `mint` only pass their arguments on to these."""

    primitives: Sequence[str] = ()
    overloads: Sequence[str] = ()  # the C++ objects behind `mint`
    methods: Sequence[str] = ()  # of Tensor


PRODUCT = Spellings(["Mul"], ["mul"], ["mul", "multiply", "__mul__", "__imul__"])
QUOTIENT = Spellings(
    ["Div", "DivMod"],
    ["div"],
    ["div", "divide", "true_divide", "__truediv__", "__rtruediv__", "__itruediv__"],
)
CLAMP = Spellings(["ClampScalar", "ClampTensor"], ["clamp"], ["clamp", "clip"])


def convert_operands(patch: Patch, spellings: Spellings, convert: Conversion) -> None:
    """No function is replaced, because the graph compiler would have to parse what stands in for it."""
    from mindspore import Tensor, _c_expression
    from mindspore.ops.auto_generate import gen_ops_prim

    def converted(call: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        names = sorted(kwargs, key=lambda name: name != "input")
        operands = convert([*args, *(kwargs[name] for name in names)])
        return call(*operands[: len(args)], **dict(zip(names, operands[len(args) :])))

    def called(original: Callable[..., Any], self: Any, *args: Any, **kwargs: Any) -> Any:
        return converted(lambda *given, **named: original(self, *given, **named), *args, **kwargs)

    for name in spellings.primitives:
        patch.wrap(getattr(gen_ops_prim, name), "__call__")(called)
    for name in spellings.methods:
        patch.wrap(Tensor, name)(converted)
    found = (getattr(_c_expression, f"_{name}_instance", None) for name in spellings.overloads)
    overloads = [each for each in found if each is not None]

    def called_if_meant(original: Callable[..., Any], self: Any, *args: Any, **kwargs: Any) -> Any:
        if any(self is each for each in overloads):
            return called(original, self, *args, **kwargs)
        return original(self, *args, **kwargs)

    for shared_class in {type(each) for each in overloads}:
        patch.wrap(shared_class, "__call__")(called_if_meant)


def is_tensor(value: object) -> bool:
    from mindspore import Tensor

    return isinstance(value, Tensor)


def type_name(tensor: Any) -> str:
    return str(tensor.dtype).lower()


def holds_integers(value: object) -> bool:
    return is_tensor(value) and "int" in type_name(value)


def cast(tensor: Any, name: str) -> Any:
    import mindspore

    return tensor if type_name(tensor) == name else mindspore.ops.cast(tensor, getattr(mindspore, name))


def wider_type(first: str, second: str) -> str | None:
    """What two types of one kind were promoted to. Mixed kinds are promoted as they always were."""
    if first == second or "bool" in (first, second) or ("int" in first) != ("int" in second):
        return None
    return str(np.promote_types(*("float32" if each == "bfloat16" else each for each in (first, second))))


def promoting_scalar_tensors(operands: list[Any]) -> list[Any]:
    pair = operands[:2]
    if len(pair) < 2 or not all(map(is_tensor, pair)) or pair[0].dtype == pair[1].dtype:
        return operands
    wider = wider_type(*map(type_name, pair)) if (pair[0].ndim == 0) != (pair[1].ndim == 0) else None
    return [*(cast(each, wider) for each in pair), *operands[2:]] if wider else operands


def numbers_of_the_tensors_kind(operands: list[Any]) -> list[Any]:
    tensor, *others = operands
    name = type_name(tensor) if is_tensor(tensor) else ""
    kind = int if "int" in name else float if "float" in name else bool if name == "bool" else None
    return [tensor, *(kind(each) if kind and isinstance(each, (int, float)) else each for each in others)]


def reduce_any_of_booleans(patch: Patch) -> None:
    """`ops.any` cast its input to Bool."""

    def as_booleans(operands: list[Any]) -> list[Any]:
        first, *others = operands
        return [cast(first, "bool_") if is_tensor(first) and type_name(first) != "bool" else first, *others]

    convert_operands(patch, Spellings(["ReduceAny"]), as_booleans)


def narrowed(number: Any, tensor: Any) -> Any:
    """A number as it became when it was cast to the tensor's type. Anything else is handed back."""
    if not is_tensor(tensor) or isinstance(number, bool):
        return number
    if holds_integers(tensor) and isinstance(number, (int, np.integer)) and abs(int(number)) < 2**63:
        return np.array(number, np.int64).astype(type_name(tensor)).item()
    if type_name(tensor) == "float16" and isinstance(number, (int, float, np.number)):
        with np.errstate(over="ignore"):
            return float(np.float16(number))
    return number


def as_tensor_beside(number: Any, tensor: Any) -> Any:
    """The 0-d tensor that was made of a number. Anything else is handed back."""
    import mindspore

    if not (is_tensor(tensor) and isinstance(number, (int, float))):
        return number
    if isinstance(number, float) and "float" not in type_name(tensor):
        return mindspore.Tensor(number, mindspore.float32)
    is_counted = type_name(tensor) == "bool" and not isinstance(number, bool)
    return mindspore.Tensor(narrowed(number, tensor), mindspore.int64 if is_counted else tensor.dtype)


def sequences_as_tensors(operands: list[Any]) -> list[Any]:
    """A list or a tuple beside a tensor became a tensor of the same type."""
    import mindspore

    tensor = next(filter(is_tensor, operands[:2]), None)
    if tensor is None:
        return operands
    pair = (
        mindspore.Tensor(each, tensor.dtype) if isinstance(each, (list, tuple)) else each
        for each in operands[:2]
    )
    return [*pair, *operands[2:]]
