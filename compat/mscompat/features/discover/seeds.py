"""The calls that variations start from: a name's own examples, those of its relatives, or else guesses."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, product

from msgspec.structs import replace

from mscompat.features.discover.calls import Argument, Array, GeneratedCall, Value
from mscompat.features.discover.surface import Member
from mscompat.probe.calls.spelling import OPERATOR_FORMS

MAX_ELEMENTS = 2048  # of a tensor. Larger examples are scaled down
_SMALL = 8  # a dimension up to this is kept
_MAX_WIDTH = 256  # of a layer. To fill the weights of a wider one takes far longer than to call it

_FLOATS = Array("float32", (2, 3), ("0.5", "-1.25", "2", "0.75", "3.5", "-0.25"))
_OTHERS = Array("float32", (2, 3), ("1.5", "2", "-0.5", "0.75", "0.25", "3"))
_FRACTIONS = Array("float32", (2, 3), ("0.1", "0.4", "0.5", "0.9", "0.25", "0.7"))
_INTEGERS = Array("int32", (2, 3), ("7", "-3", "12", "1", "0", "5"))
_DIVISORS = Array("int32", (2, 3), ("2", "5", "3", "1", "4", "2"))
_MASK = Array("bool", (2, 3), ("1", "0", "1", "1", "0", "0"))
_SQUARE = Array("float32", (3, 3), ("4", "1", "0.5", "1", "3", "-1", "0.5", "-1", "5"))
_INDICES = Array("int32", (2,), ("1", "0"))
_ONE = Array("float32", (), ("2.5",))
_SIGNALS = [replace(_FLOATS, shape=(2, 4, *[4] * rank), values=_FLOATS.values[:5]) for rank in (1, 2, 3)]
_GUESSES: list[tuple[Value, ...]] = [
    *((each,) for each in (_FRACTIONS, _INTEGERS, _MASK, _SQUARE, _ONE, *_SIGNALS)),
    (_FLOATS, _OTHERS),
    (_INTEGERS, _DIVISORS),
    (_MASK, _MASK),
    (_SQUARE, _SQUARE),
    (_FLOATS, _OTHERS, _FRACTIONS),
    (_SQUARE, _SQUARE, _SQUARE),
    (_MASK, _FLOATS, _OTHERS),
    (_FLOATS, _MASK, _ONE),
    (_FLOATS, _INDICES),
    (_FLOATS, _INDICES, "0"),
    (_FLOATS, "0", _INDICES),
    *((_FLOATS, each) for each in ("1", "0.5", "(3, 2)", "(1, 0)", "(2, 2, 3)", "ms.int32")),
    (_FLOATS, "0", "1"),
    *((each, "2") for each in _SIGNALS),
    ((_FLOATS, _OTHERS),),
    ("3",),
    ("7", "2"),
    ("(2, 3)",),
    ("(2, 3)", "ms.float32"),
]
_SUBSCRIPTS: list[Value] = [
    *("0", "-1", "(0, 1)", "slice(1, None)", "(slice(None), slice(None, None, -1))", "(Ellipsis, None)"),
    *("[1, 0]", "True", "(slice(None), [0, 2])", "slice(0, 0)", "5"),
    *(_INDICES, _MASK, replace(_INDICES, shape=())),
]
_DATA = ("[1.5, 2]", "[1, 2]", "[True]", "3", "2.5", "[]", "[[1], [2.5]]", "[300, -1]", "np.float64(2.5)")


def candidates(member: Member, examples: Sequence[GeneratedCall]) -> list[GeneratedCall]:
    """From the examples of its whole family, its own first. Most of the borrowed ones will not run."""
    scaled = (each for example in examples for each in _scaled_down(_with_large_defaults(member, example)))
    own_first = sorted(scaled, key=lambda each: each.name != member.path)
    fitted = (arguments for example in own_first for arguments in _fitted(member, example))
    return _calls(member, [*_of_language(member), *fitted])


def guesses(member: Member) -> list[GeneratedCall]:
    """For a name on which no example runs."""
    required = sum(each.default is None and each.is_setup for each in member.parameters)
    setups = [(each,) * required for each in ("2", "4", "(2, 2)", "0.5")[: 4 if required else 1]]
    return _calls(
        member,
        (
            (*(Argument(each, is_setup=True) for each in setup), *map(Argument, values))
            for setup, values in product(setups, _GUESSES)
        ),
    )


def has_few_forms(member: Member) -> bool:
    """Whether we write all its seeds ourselves, so that each is worth keeping."""
    return member.path in ("Tensor", "Tensor.__getitem__", "Tensor.__setitem__")


def _calls(member: Member, arguments: Iterable[tuple[Argument, ...]]) -> list[GeneratedCall]:
    return [
        GeneratedCall(member.path, each, member.kind)
        for each in dict.fromkeys(arguments)
        if fits(member, each)
    ]


def fits(member: Member, arguments: Sequence[Argument]) -> bool:
    """Whether a call with these arguments can be written down at all."""
    if member.kind not in ("method", "property"):
        return True
    first = arguments[0] if arguments else None
    if not (first and isinstance(first.value, Array) and first.value.holder != "numpy") or first.keyword:
        return False
    if form := OPERATOR_FORMS.get(member.path.rpartition(".")[2]):
        return form.count("{") == len(arguments) and not any(each.keyword for each in arguments)
    return member.kind == "method" or len(arguments) == 1


def _of_language(member: Member) -> Iterator[tuple[Argument, ...]]:
    """Indexing, the making of a tensor and an optimizer's step, for which the docstrings show too little."""
    if member.path == "Tensor.__getitem__":
        yield from ((Argument(_FLOATS), Argument(each)) for each in _SUBSCRIPTS)
    elif member.path == "Tensor.__setitem__":
        yield from ((Argument(_FLOATS), Argument(each), Argument(_ONE)) for each in _SUBSCRIPTS)
    elif member.path == "Tensor":
        for data in (*_DATA, replace(_FLOATS, holder="numpy"), _FLOATS):
            yield from ((Argument(data),), (Argument(data), Argument("ms.uint8", "dtype")))
    elif member.kind == "optimizer":
        weights = Argument((replace(_FLOATS, holder="parameter"),), is_setup=True)
        required = [each.name for each in member.parameters if each.is_setup and each.default is None][1:]
        yield weights, *(Argument("0.1", name, True) for name in required), Argument((_OTHERS,))


def _fitted(member: Member, example: GeneratedCall) -> Iterator[tuple[Argument, ...]]:
    """The ways in which a function's arguments may be those of a class, and the other way round."""
    setup = [each for each in example.arguments if each.is_setup]
    given = [each for each in example.arguments if not each.is_setup]
    if member.kind == "optimizer":
        return
    if member.is_made:
        yield example.arguments
        if not setup:
            yield tuple(replace(each, is_setup=not each.arrays) for each in given)
    else:
        yield (*given, *(replace(each, is_setup=False) for each in setup))
    if example.name != member.path:  # keywords differ between the spellings
        yield tuple(each for each in given if not each.keyword)
        yield tuple(replace(each, keyword="") for each in given)


def _with_large_defaults(member: Member, example: GeneratedCall) -> GeneratedCall:
    """A layer's default width and depth are written out, so that they are scaled down with the rest."""
    if member.kind != "layer" or example.name != member.path:
        return example
    setup = [each for each in example.arguments if each.is_setup]
    parameters = [each for each in member.parameters if each.is_setup]
    for parameter in parameters[sum(not each.keyword for each in setup) :]:
        default = Argument(parameter.default or "None", parameter.name, is_setup=True)
        least = 1 if _is_depth(default) else _MAX_WIDTH
        is_large = type(default.constant) is int and default.constant > least
        if is_large and all(each.keyword != parameter.name for each in setup):
            example = example.with_argument(len(example.arguments), default)
    return example


def _is_depth(argument: Argument) -> bool:
    return argument.keyword.endswith("_layers")


def _scaled_down(example: GeneratedCall) -> list[GeneratedCall]:
    """Sizes that differ are best kept apart. But some must divide by another number, such as of heads."""
    shapes = [each.shape for each in example.arrays]
    setup = (each.constant for each in example.arguments if each.is_setup and "nn." in example.name)
    widths = [each for each in setup if type(each) is int]
    if all(math.prod(each) <= MAX_ELEMENTS for each in shapes) and max(widths, default=0) <= _MAX_WIDTH:
        return [example]
    large = sorted({size for size in chain(widths, *shapes) if size > _SMALL})
    apart = {size: min(4 + 2 * at, _SMALL + 2) for at, size in enumerate(large)}
    return [_resized(example, apart), _resized(example, dict.fromkeys(large, _SMALL))]


def _resized(example: GeneratedCall, smaller: dict[int, int]) -> GeneratedCall:
    """Equal sizes stay equal, in shapes and in numbers such as a layer's channels."""

    def of_code(code: str) -> str:
        return re.sub(r"(?<![\w.])\d+(?![\w.])", lambda it: str(smaller.get(int(it[0]), it[0])), code)

    scaled = example.with_arrays(
        lambda _, each: replace(each, shape=tuple(smaller.get(n, n) for n in each.shape))
    )
    arguments = (
        replace(each, value=of_code(each.value)) if isinstance(each.value, str) else each
        for each in scaled.arguments
    )
    shallow = (replace(each, value="1") if _is_depth(each) else each for each in arguments)
    return replace(scaled, arguments=tuple(shallow))
