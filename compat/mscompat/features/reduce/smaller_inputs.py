"""Passes that make a draft's arrays smaller and simpler. Each gives its boldest change first."""

import ast
import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from mscompat.features.reduce.draft import Draft, Input
from mscompat.features.reduce.trying import Specimen, Symptom
from mscompat.protocol.sketch import Array

_FEW = 12  # elements, which read better written out than as a recipe
_LONE_NUMBERS = 3
_ONES, _ZEROS = "np.ones({shape})", "np.zeros({shape})"
_NORMAL, _POSITIVE = "rng.randn({sizes})", "rng.rand({sizes})"
# Numbers that tell nothing of the user's data, the simplest first.
_SIMPLE = (1, 0, 2, -1, 3, -2, 0.5, -0.5, 10, -10, 100, -100, 127, 128, 255, 1e3, -1e3, 1e4, -1e4, 1e-3, 1e-6)

Axis = tuple[str, int]  # an input's name, and one of its axes


def seeded_values(specimen: Specimen) -> Iterator[Draft]:
    """Recipes in place of the user's values. A recipe also holds for any smaller shape."""
    draft = specimen.draft
    own = {name: each for name, each in draft.inputs.items() if each.is_users and each.size > _FEW}
    if len(own) > 1:
        yield draft.with_inputs({name: each.made_by(next(_recipes(each))) for name, each in own.items()})
    for name, each in own.items():
        yield from (draft.with_inputs({name: each.made_by(recipe)}) for recipe in _recipes(each))


def _recipes(given: Input) -> Iterator[str]:
    assert given.values is not None
    if given.is_text:
        yield f"np.full({{shape}}, {'b' if given.dtype == 'bytes' else ''}'a')"
        return
    if given.values.dtype.kind in "biu":
        low, high = int(given.values.min()), int(given.values.max())
        # Most integers are indices, and only zeros stay in range while a table shrinks.
        yield from ([] if given.dtype == "uint8" else [_ZEROS, _ONES])
        yield f"rng.randint({min(low, 0)}, {256 if given.dtype == 'uint8' else high + 1}, {{shape}})"
        return
    finite = given.values[np.isfinite(given.values)].real
    spread = _POSITIVE if finite.min(initial=0) >= 0 else _NORMAL
    yield spread
    scale = _rounded(float(abs(finite).max(initial=0)), 1)
    yield from ([f"{scale:g} * {spread}"] if scale and not 0.5 <= scale <= 4 else [])
    if finite.size and (mean := _rounded(float(finite.mean(dtype=np.float64)), 1)):
        yield f"{mean:g} + {_rounded(float(finite.std(dtype=np.float64)), 1):g} * {_NORMAL}"
    yield from (_ONES, _ZEROS)


def smaller_sizes(specimen: Specimen) -> Iterator[Draft]:
    """Axes of one length usually belong together, with that number in the code: channels are all three."""
    draft = specimen.draft
    axes: dict[int, list[Axis]] = {}
    for name, each in draft.inputs.items():
        for axis, length in enumerate(each.shape):
            if length > 1:
                axes.setdefault(length, []).append((name, axis))
    for short in (1, 2, 4) if len(axes) > 1 else ():
        lengths = {length: short for length in axes if length > short}
        yield from _cut(specimen, {axis: short for length in lengths for axis in axes[length]}, lengths)
    for length in sorted(axes, reverse=True):
        by_place = ([each for each in axes[length] if each[1] == at] for _, at in axes[length])
        groups = dict.fromkeys(map(tuple, [axes[length], *by_place, *([each] for each in axes[length])]))
        for group in groups:
            for short in shorter_than(length):
                yield from _cut(specimen, dict.fromkeys(group, short), {length: short})


def few_drawn_values(specimen: Specimen) -> Iterator[Draft]:
    """A smaller shape draws other numbers, and may lose the one that matters. So cut that one out."""
    draft = specimen.draft
    if not any("rng." in each.recipe for each in draft.inputs.values()):
        return
    # Recipes are our own code, and draw in this order from the generator that the script makes.
    names = {"np": np, "rng": np.random.RandomState(0)}
    drawn = {
        name: each.holding(eval(each.recipe_code, names).astype(each.numpy_dtype), is_users=False)
        for name, each in draft.inputs.items()
        if each.recipe and not each.is_text
    }
    written = replace(specimen, draft=draft.with_inputs(drawn))
    for each in (*smaller_sizes(written), written.draft):
        if all(each.inputs[name].size <= _FEW for name in drawn):
            yield each


def shorter_than(length: int) -> list[int]:
    return sorted(
        {each for each in (1, 2, 4, length // 2, length - 1 if length < 8 else 0) if 0 < each < length}
    )


def _cut(specimen: Specimen, wanted: Mapping[Axis, int], lengths: Mapping[int, int]) -> Iterator[Draft]:
    """`lengths` says what may become of each number in the code."""
    draft = specimen.draft
    bodies = list(_with_numbers(draft.body, lengths))
    for where in ("worst", "start", "end"):
        inputs = {
            name: _window(name, each, wanted, specimen.symptom, where) for name, each in draft.inputs.items()
        }
        yield from (replace(draft, body=body, inputs=inputs) for body in bodies)
        if all(draft.inputs[name].values is None for name, _ in wanted):
            return


def _with_numbers(body: str, lengths: Mapping[int, int]) -> Iterator[str]:
    """With all such numbers changed, with none, and with each of the first few: a stride may equal a size."""
    tree = ast.parse(body)
    constants = (each for each in ast.walk(tree) if isinstance(each, ast.Constant))
    found = {each: each.value for each in constants if type(each.value) is int and each.value in lengths}
    alone = [[each] for each in found][:_LONE_NUMBERS] if len(lengths) == 1 else []
    for changed in (list(found), [], *alone):
        for node, number in found.items():
            node.value = lengths[number] if node in changed else number
        yield ast.unparse(tree)


def _window(name: str, given: Input, wanted: Mapping[Axis, int], symptom: Symptom, where: str) -> Input:
    shape = tuple(wanted.get((name, axis), length) for axis, length in enumerate(given.shape))
    if given.values is None or shape == given.shape:
        return given if shape == given.shape else replace(given, shape=shape)
    by_length = dict(zip(symptom.shape, symptom.worst, strict=True))
    middles = (
        symptom.worst if symptom.shape == given.shape else [by_length.get(each, 0) for each in given.shape]
    )
    window = []
    for length, short, middle in zip(given.shape, shape, middles, strict=True):
        start = {"worst": middle - short // 2, "start": 0, "end": length}[where]
        start = max(0, min(start, length - short))
        window.append(slice(start, start + short))
    return given.holding(given.values[tuple(window)], given.is_users)


def fewer_axes(specimen: Specimen) -> Iterator[Draft]:
    draft = specimen.draft

    def flatter(given: Input, most: int) -> Input:
        shape = given.shape
        while len(shape) > most and 1 in shape:
            shape = shape[: shape.index(1)] + shape[shape.index(1) + 1 :]
        if shape == given.shape:
            return given
        return replace(
            given, shape=shape, values=None if given.values is None else given.values.reshape(shape)
        )

    for most in (1, 2):
        yield draft.with_inputs({name: flatter(each, most) for name, each in draft.inputs.items()})


def simpler_values(specimen: Specimen) -> Iterator[Draft]:
    draft = specimen.draft
    for name, given in draft.inputs.items():
        if given.size > _FEW and given.recipe not in ("", _ONES, _ZEROS) and not given.is_text:
            yield draft.with_inputs({name: given.made_by(_ONES)})
        elif given.size:
            for values, is_users in _simpler(given):
                yield draft.with_inputs({name: given.holding(values, is_users and not are_simple(values))})


def _simpler(given: Input) -> Iterator[tuple[Array, bool]]:
    """Each with whether it may still hold the user's numbers."""
    if given.is_text:
        yield np.full(given.shape, b"a" if given.dtype == "bytes" else "a"), False
        return
    dtype, values = given.numpy_dtype, given.values
    if values is not None and are_simple(values):
        return
    if given.size <= _FEW and (values is None or given.is_users):
        counting = np.arange(1, given.size + 1).reshape(given.shape)
        noise = np.random.RandomState(0).randn(*given.shape) if dtype.kind == "f" else counting - 1
        plain = [counting, np.zeros(given.shape), -counting if dtype.kind in "fi" else counting, noise]
        kept = [np.full(given.shape, 1)] if given.recipe == _ONES else []
        yield from ((np.asarray(np.round(each, 1)).astype(dtype), False) for each in [*kept, *plain])
    if values is None:
        return
    if dtype.kind == "f":
        for digits in (1, 2, 3):
            with np.errstate(over="ignore"):
                rounded = np.array([_rounded(each, digits) for each in values.ravel().tolist()], dtype)
            if not np.array_equal(rounded, values.ravel(), equal_nan=True):
                yield rounded.reshape(given.shape), given.is_users
    for at in np.flatnonzero(~_is_simple(values.ravel())) if given.size <= _FEW else ():
        for simple in (each for each in _SIMPLE if _fits(each, dtype)):
            changed = values.copy()
            changed.flat[at] = simple
            yield changed, given.is_users


def _fits(number: float, dtype: np.dtype) -> bool:
    if dtype.kind in "iu":
        return number == int(number) and np.iinfo(dtype).min <= number <= np.iinfo(dtype).max
    return dtype.kind == "f"


def _is_simple(values: Array) -> Array:
    simple = np.array(_SIMPLE, values.dtype) if values.dtype.kind == "f" else _SIMPLE
    found: Array = np.isin(values, simple) | ~np.isfinite(values)
    return found


def are_simple(values: Array) -> bool:
    return values.size <= _FEW and values.dtype.kind in "biufc" and bool(_is_simple(values).all())


def has_users_values(draft: Draft) -> bool:
    own = (each.values for each in draft.inputs.values() if each.is_users)
    return any(each is not None and not are_simple(each) for each in own)


def _rounded(number: float, digits: int) -> float:
    return float(f"{number:.{digits}g}") if math.isfinite(number) else number
