"""What a case returned, as a JSON tree.

None, booleans, integers, finite floats, strings and lists are themselves. Anything else is an object
with a "type" and one of three layouts:

    "dtype", "shape", "values"   a tensor or array, flattened; NaN and infinities are strings
    "items"                      a container: a list, or an object for a mapping
    "text"                       bytes, dtypes, enums, paths, and Python's NaN and infinities
"""

import math
from collections.abc import Iterator
from typing import Any

Value = Any


def validate(value: Value) -> None:
    """Raise ValueError unless `value` is such a tree."""
    match value:
        case None | int() | float() | str():
            children = []
        case list():
            children = value
        case {"type": str(), "text": str(), **rest} if not rest:
            children = []
        case {"type": str(), "items": list() | dict() as items, **rest} if not rest:
            children = items if isinstance(items, list) else list(items.values())
        case {"type": str(), "dtype": str(), "shape": list(shape), "values": list(children), **rest} if (
            not rest
        ):
            if any(type(size) is not int or size < 0 for size in shape) or math.prod(shape) != len(children):
                raise ValueError(f"an array of shape {shape} has {len(children)} values")
        case _:
            raise ValueError(f"an object with the keys {sorted(value)} is not an observed value")
    for child in children:
        if isinstance(child, list | dict):
            validate(child)


def type_of(value: Value) -> str:
    return str(value["type"]) if isinstance(value, dict) else type(value).__name__


def counterparts(before: Value, after: Value, place: str = "result") -> Iterator[tuple[str, Value, Value]]:
    """The arrays, and the lists of plain values, that stand at one place in both trees."""
    match before, after:
        case {"values": _}, {"values": _}:
            yield place, before, after
        case {"items": dict(old)}, {"items": dict(new)}:
            for key in sorted(old.keys() & new.keys()):
                yield from counterparts(old[key], new[key], f"{place}[{key!r}]")
        case ({"items": list(old)}, {"items": list(new)}) | (list(old), list(new)):
            if any(isinstance(item, list | dict) for item in old):
                for at, pair in enumerate(zip(old, new, strict=False)):
                    yield from counterparts(*pair, f"{place}[{at}]")
            else:
                yield place, old, new


def preview(value: Value, width: int = 120) -> str:
    """The value roughly as Python would print it, cut to `width`."""
    text = ""
    for piece in _pieces(value):
        text += piece
        if len(text) > width:
            return text[: width - 3] + "..."
    return text


def _pieces(value: Value) -> Iterator[str]:
    if isinstance(value, list):
        yield from _joined("[", (_pieces(item) for item in value), "]")
    elif not isinstance(value, dict):
        yield repr(value)
    elif "text" in value:
        yield value["text"]
    elif "values" in value:
        yield f"{value['type']}({value['dtype']}, {tuple(value['shape'])}) "
        yield from _pieces(value["values"])
    elif isinstance(value["items"], list):
        opening = "(" if value["type"] == "tuple" else f"{value['type']}("
        yield from _joined(opening, (_pieces(item) for item in value["items"]), ")")
    else:
        yield from _joined("{", (_entry(key, item) for key, item in value["items"].items()), "}")


def _entry(key: str, item: Value) -> Iterator[str]:
    yield f"{key!r}: "
    yield from _pieces(item)


def _joined(opening: str, parts: Iterator[Iterator[str]], closing: str) -> Iterator[str]:
    yield opening
    for index, part in enumerate(parts):
        if index:
            yield ", "
        yield from part
    yield closing
