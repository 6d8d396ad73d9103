"""Multiply a call out. First its arguments change their kind; then the data changes, in each that ran."""

import random
from collections.abc import Callable, Iterable, Iterator
from itertools import product

import numpy as np
from msgspec.structs import replace

from mscompat.features.discover.calls import Argument, Array, Form, GeneratedCall, Value
from mscompat.features.discover.surface import Member, MemberParameter
from mscompat.probe.calls.spelling import UNKNOWN

_DTYPES = (
    *("float32", "float16", "int32", "uint8", "int64", "bool"),
    *("float64", "bfloat16", "int8", "int16", "complex64"),
)
# The dtypes to try, by the last edit that a call has had. Promotion depends on both sides.
_DTYPES_AFTER = {
    "": _DTYPES,
    **dict.fromkeys(("example", "Python scalar", "mixed dtypes"), _DTYPES[:4]),
    **dict.fromkeys(("0-d", "NumPy scalar"), _DTYPES[:3]),
    "keyword": ("int32",),
}
# In place of a tensor. Some fit no unsigned type.
_SCALARS = {
    "Python scalar": ("2", "-1", "0", "300", "0.5", "True"),
    "NumPy scalar": ("np.float64(0.5)", "np.int64(2)"),
}
_SPECIAL_FLOATS: tuple[tuple[str, ...], ...] = (
    ("nan", "1", "-2", "nan", "0.5"),
    ("inf", "-inf", "1", "0", "inf"),
    ("0",),
    ("-1", "1", "0", "0.5", "-0.5", "2.5", "-2.5"),
    ("1e4", "-1e4", "100", "-100", "20", "-20", "6e4"),
    ("1e-7", "-1e-7", "1e-20", "1e-3", "1e-40"),
)
_SPECIAL_INTEGERS = (("0",), ("-1", "1", "0", "-7", "2"), ("2147483647", "-2147483648", "1e3", "127", "255"))
_MOST_VARIED = 3  # of a call's tensors, one at a time
_COMPILED_SAMPLE = 6
_LONG = 67  # elements in a row: more than a vector register holds, and with some left over


def of_arguments(seed: GeneratedCall, member: Member) -> Iterator[GeneratedCall]:
    """A name's first example gets every variation. Any further one has the edit "example", and gets fewer."""
    for at, argument in enumerate(seed.arguments):
        for edit, value in _other_values(seed, at, _parameter_of(seed, at, member)):
            yield _edited(seed.with_argument(at, replace(argument, value=value)), edit)
    if not seed.edits:
        yield from _with_more_keywords(seed, member)
    if seed.kind == "optimizer":  # it compiles itself, so each call is slow
        return
    yield from _of_mixed_dtypes(seed)
    if not seed.edits:
        yield from _spelled_otherwise(seed, member)
        yield from _of_shapes(seed)


def of_data(call: GeneratedCall, member: Member, generator: random.Random) -> Iterator[GeneratedCall]:
    if call.kind == "optimizer":
        yield from [] if call.edits else [_edited(_retyped(call, "float16"), "dtype")]
        return
    last = call.edits[-1] if call.edits else ""
    yield from (_edited(_retyped(call, dtype), "dtype") for dtype in _DTYPES_AFTER.get(last, ()))
    if call.edits in ((), ("example",), ("keyword",)):
        drawn = _edited(_filled(call, lambda each: each.is_float, lambda: _drawn(generator)), "values")
        # Most examples have only positive numbers.
        yield from (drawn, *(_differentiated(drawn) if last != "keyword" else ()))
        yield _edited(_filled(call, lambda each: each.is_float, lambda: _SPECIAL_FLOATS[0]), "special values")
        yield from _differentiated(call)
    if call.edits:
        return
    yield from (_in_form(call, form) for form in ("effects", "aliasing"))
    yield from [_in_form(call, "training")] if call.kind == "layer" else []
    yield from _differentiated(call, "squared")
    yield from _differentiated(_edited(_retyped(call, "float16"), "dtype"))
    for varied in _of_special_values(call, member):
        yield from (varied, *(_differentiated(varied) if len(varied.edits) == 1 else ()))


def _differentiated(call: GeneratedCall, form: Form = "gradient") -> list[GeneratedCall]:
    has_gradient = call.kind == "layer" or any(each.is_float for each in call.arrays)
    return [_in_form(call, form)] if has_gradient else []


def compiled(calls: list[GeneratedCall], generator: random.Random) -> Iterator[GeneratedCall]:
    """To compile is slow, so it is done for the first call; for `+` and its like, also for a sample."""
    plain = [each for each in calls if each.form == "plain"]
    others = [each for each in plain[1:] if each.name.endswith("__")]
    sample = generator.sample(others, min(len(others), _COMPILED_SAMPLE))
    yield from (_in_form(each, "compiled") for each in plain[:1] + sample)


def nudged(call: GeneratedCall, units: int) -> GeneratedCall:
    """With the last bits of each float changed, to show how far rounding alone can move the result."""

    def moved(_: int, array: Array) -> Array:
        if array.dtype not in ("float32", "float64"):
            return array
        step = units * float(np.finfo(array.dtype).eps)
        values = (number * (1 + step * (-1) ** at) for at, number in enumerate(array.numbers))
        return replace(array, values=tuple(map(repr, values)))

    return replace(call.with_arrays(moved), nudge=units)


def _edited(call: GeneratedCall, edit: str) -> GeneratedCall:
    return replace(call, edits=(*call.edits, edit))


def _in_form(call: GeneratedCall, form: Form) -> GeneratedCall:
    return replace(call, form=form)


def _parameter_of(call: GeneratedCall, at: int, member: Member) -> MemberParameter | None:
    argument = call.arguments[at]
    parameters = [each for each in member.parameters if each.is_setup == argument.is_setup]
    if argument.keyword:
        return next((each for each in parameters if each.name == argument.keyword), None)
    position = sum(not each.keyword and each.is_setup == argument.is_setup for each in call.arguments[:at])
    if member.kind == "method" and [each.name for each in parameters[:1]] != ["self"]:
        position -= 1
    return parameters[position] if 0 <= position < len(parameters) else None


def _other_values(
    seed: GeneratedCall, at: int, parameter: MemberParameter | None
) -> Iterator[tuple[str, Value]]:
    argument = seed.arguments[at]
    if isinstance(argument.value, Array):
        if at < _MOST_VARIED and not argument.is_setup and (at or seed.kind not in ("method", "property")):
            for edit, scalars in _SCALARS.items():
                yield from ((edit, each) for each in (scalars if at == 1 else scalars[:1]))
        return
    if isinstance(argument.value, tuple):
        return
    number = argument.constant
    if isinstance(number, int | float) and not isinstance(number, bool):
        is_whole = isinstance(number, int)
        yield "Python scalar", repr(float(number) if is_whole else round(number))
        yield "NumPy scalar", f"np.{'int64' if is_whole else 'float32'}({number})"
        yield "0-d", Array("int32" if is_whole else "float32", (), (str(number),), is_fixed=True)
    yield from (("keyword", each) for each in _choices(parameter, argument.value, seed))


def _choices(parameter: MemberParameter | None, code: str, seed: GeneratedCall) -> Iterator[Value]:
    """Values for a parameter that has this one now."""
    value = Argument(code).constant
    yield from (each for each in (parameter.choices if parameter else ()) if each != code)
    if code.startswith("ms.") or (parameter and "dtype" in parameter.name):
        yield from ("ms.float16", "ms.int32")
    elif isinstance(value, bool):
        yield repr(not value)
    elif isinstance(value, int):
        yield from map(repr, dict.fromkeys([0, -1, value + 1]))
    elif isinstance(value, float):
        yield from map(repr, (0.0, 0.3, -1.5))
    elif isinstance(value, tuple | list) and value and all(type(each) is int for each in value):
        other_container = [*value] if isinstance(value, tuple) else (*value,)
        yield from map(repr, (value[::-1], other_container, value[:1], (), (-1, *value[1:])))
    elif (value is None or code == UNKNOWN) and not (parameter and parameter.choices):
        yield from ("0", "-1", "0.5", "True")
        yield from seed.arrays[:1]


def _with_more_keywords(seed: GeneratedCall, member: Member) -> Iterator[GeneratedCall]:
    given = {each.name for at in range(len(seed.arguments)) if (each := _parameter_of(seed, at, member))}
    for parameter in member.parameters:
        if parameter.name not in given and parameter.default is not None:
            for value in _choices(parameter, parameter.default, seed):
                added = Argument(value, parameter.name, parameter.is_setup)
                yield _edited(seed.with_argument(len(seed.arguments), added), "keyword")


def _spelled_otherwise(seed: GeneratedCall, member: Member) -> Iterator[GeneratedCall]:
    """With each default in force, and with all arguments given by name."""
    parameters = [_parameter_of(seed, at, member) for at in range(len(seed.arguments))]
    for at, (argument, parameter) in enumerate(zip(seed.arguments, parameters, strict=True)):
        if argument.keyword or (parameter and parameter.default and at == len(parameters) - 1):
            yield _edited(seed.with_argument(at, None), "default")
    named = (
        replace(argument, keyword=parameter.name) if parameter and parameter.name != "self" else argument
        for argument, parameter in zip(seed.arguments, parameters, strict=True)
    )
    if member.kind != "class":  # primitives take no keywords
        yield _edited(replace(seed, arguments=tuple(named)), "names")


def _of_shapes(seed: GeneratedCall) -> Iterator[GeneratedCall]:
    arrays = seed.arrays
    if not arrays:
        return
    shape = arrays[0].shape

    def reshaped(new: tuple[int, ...]) -> GeneratedCall:
        return seed.with_arrays(lambda _, each: replace(each, shape=new) if each.shape == shape else each)

    yield _edited(reshaped(()), "0-d")
    yield _edited(reshaped((0, *shape[1:])), "empty")
    yield _edited(reshaped((*shape[:-1], 0)), "empty")
    yield from (_edited(reshaped(each), "shape") for each in ((1,), (2, *shape), (*shape[:-1], _LONG)))
    if len(shape) > 1:
        yield _edited(_one_changed(seed, 0, holder="view"), "view")
    for at in range(1, min(len(arrays), _MOST_VARIED)):
        yield _edited(_one_changed(seed, at, shape=()), "0-d")
        yield _edited(_one_changed(seed, at, shape=(2, *[1] * len(shape))), "broadcast")
    yield _edited(_one_changed(seed, 0, holder="parameter"), "parameter")


def _of_mixed_dtypes(seed: GeneratedCall) -> Iterator[GeneratedCall]:
    arrays = seed.arrays
    for at, dtype in product(range(1, min(len(arrays), _MOST_VARIED)), ("float32", "float16", "int64")):
        yield _edited(_one_changed(seed, at, dtype=dtype, is_fixed=True), "mixed dtypes")
    for at, dtype in product((0, 1) if len(arrays) > 1 else (), ("float32", "int64")):
        large = ("1024",)  # times an ordinary number, it overflows a narrow type
        yield _edited(_one_changed(seed, at, dtype=dtype, shape=(), values=large, is_fixed=True), "0-d")


def _of_special_values(seed: GeneratedCall, member: Member) -> Iterator[GeneratedCall]:
    for values in _SPECIAL_FLOATS:
        yield _edited(_filled(seed, lambda each: each.is_float, values.__iter__), "special values")
    for at in (at for at, each in enumerate(seed.arrays[:2]) if each.is_float and len(seed.arrays) > 1):
        yield from (
            _edited(_one_changed(seed, at, values=each), "special values") for each in _SPECIAL_FLOATS[:3]
        )
    # A parameter's default may be a value that has a meaning of its own in the data, as a padding label has.
    defaults = (Argument(each.default).constant for each in member.parameters if each.default)
    marks = dict.fromkeys((str(each),) for each in defaults if type(each) is int)
    for values in (*_SPECIAL_INTEGERS, *marks):
        yield _edited(_filled(seed, lambda each: "int" in each.dtype, values.__iter__), "special values")
    for dtype in ("int32", "uint8", "float16"):
        special = _SPECIAL_FLOATS[4:] if dtype == "float16" else _SPECIAL_INTEGERS
        for values in special:
            filled = _filled(_retyped(seed, dtype), lambda each: each.dtype == dtype, values.__iter__)  # noqa: B023
            yield _edited(_edited(filled, "dtype"), "special values")


def _one_changed(call: GeneratedCall, at: int, **fields: object) -> GeneratedCall:
    return call.with_arrays(lambda number, each: replace(each, **fields) if number == at else each)


def _retyped(call: GeneratedCall, dtype: str) -> GeneratedCall:
    """The data is whatever has the dtype of the first tensor. Indices and masks mostly have another."""
    free = [each.dtype for each in call.arrays if not each.is_fixed]
    data = next((each for each in free if each != "bool"), "bool")
    return call.with_arrays(
        lambda _, each: replace(each, dtype=dtype) if each.dtype == data and not each.is_fixed else each
    )


def _filled(
    call: GeneratedCall, is_wanted: Callable[[Array], bool], values: Callable[[], Iterable[str]]
) -> GeneratedCall:
    return call.with_arrays(
        lambda _, each: replace(each, values=tuple(values())) if is_wanted(each) else each
    )


def _drawn(generator: random.Random) -> Iterator[str]:
    return (f"{generator.gauss(0, 2):.3g}" for _ in range(13))
