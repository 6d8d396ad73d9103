"""Find where two returned values differ."""

import json
from collections.abc import Iterator, Sequence
from itertools import takewhile

from mscompat.compare.tolerance import Tolerance, describe_gap
from mscompat.records.results import Difference
from mscompat.records.values import Value, preview, type_of


def value_differences(before: Value, after: Value, tolerance: Tolerance, place: str) -> Iterator[Difference]:
    def difference(size: str) -> Difference:
        return Difference(place, size, *_contrast(before, after))

    if type_of(before) != type_of(after) or _layout(before) != _layout(after):
        yield difference(f"type {type_of(before)} became {type_of(after)}")
    elif isinstance(before, list):
        yield from _sequence_differences(before, after, tolerance, place)
    elif not isinstance(before, dict):
        if not _equal(before, after, tolerance):
            yield difference(describe_gap(before, after) if _is_number(before) else "another value")
    elif "text" in before:
        if before != after:
            yield difference("another value")
    elif "values" in before:
        if before["dtype"] != after["dtype"]:
            yield difference(f"dtype {before['dtype']} became {after['dtype']}")
        if before["shape"] != after["shape"]:
            yield difference(f"shape {tuple(before['shape'])} became {tuple(after['shape'])}")
        elif before["dtype"] == after["dtype"]:
            own = tolerance.of(before["dtype"])
            yield from _flat_differences(before["values"], after["values"], before["shape"], own, place)
    elif isinstance(before["items"], list):
        yield from _sequence_differences(before["items"], after["items"], tolerance, place)
    else:
        yield from _mapping_differences(before["items"], after["items"], tolerance, place)


def _mapping_differences(
    before: dict[str, Value], after: dict[str, Value], tolerance: Tolerance, place: str
) -> Iterator[Difference]:
    for key in sorted(before.keys() | after.keys()):
        inner = f"{place}[{key!r}]"
        if key not in after:
            yield Difference(inner, "key removed", preview(before[key]), "(absent)")
        elif key not in before:
            yield Difference(inner, "key added", "(absent)", preview(after[key]))
        else:
            yield from value_differences(before[key], after[key], tolerance, inner)


def _sequence_differences(
    before: list[Value], after: list[Value], tolerance: Tolerance, place: str
) -> Iterator[Difference]:
    if len(before) != len(after):
        common = min(len(before), len(after))
        first = next((at for at in range(common) if not _equal(before[at], after[at], tolerance)), common)
        size = f"length {len(before)} became {len(after)}"
        yield Difference(f"{place}[{first}]", size, _around(before, first), _around(after, first))
    elif not any(isinstance(item, list | dict) for item in before + after):
        yield from _flat_differences(before, after, [len(before)], tolerance, place)
    else:
        inner = (
            difference
            for at, (old, new) in enumerate(zip(before, after, strict=True))
            for difference in value_differences(old, new, tolerance, f"{place}[{at}]")
        )
        found = next(inner, None)
        if found and _is_reordering(before, after):
            yield Difference(found.place, "the same items in another order", preview(before), preview(after))
        elif found:
            yield found
            yield from inner


def _flat_differences(
    before: list[Value], after: list[Value], shape: Sequence[int], tolerance: Tolerance, place: str
) -> Iterator[Difference]:
    """At most one difference for all the elements: how many differ, and the worst of them."""
    unequal = [at for at in range(len(before)) if not _equal(before[at], after[at], tolerance)]
    if not unequal:
        return
    shown, size = unequal[0], f"{len(unequal)} of {len(before)} values differ"
    if _is_reordering(before, after):
        size += ": the same values in another order"
    elif all(_is_number(before[at]) and type(before[at]) is type(after[at]) for at in unequal):
        shown = max(unequal, key=lambda at: abs(before[at] - after[at]))
        size += f", the worst {describe_gap(before[shown], after[shown])}"
    index, rest = [], shown
    for length in reversed(shape):
        rest, position = divmod(rest, length)
        index.append(position)
    subscript = str(index[::-1]) if index else ""
    old, new = _around(before, shown), _around(after, shown)
    yield Difference(
        place + subscript, size, *((old, new) if old != new else _contrast(before[shown], after[shown]))
    )


def _equal(before: Value, after: Value, tolerance: Tolerance) -> bool:
    if type(before) is not type(after):  # in Python, True == 1 == 1.0
        return False
    if isinstance(before, list | dict):
        return next(value_differences(before, after, tolerance, ""), None) is None
    if type(before) is int:
        return bool(abs(before - after) <= tolerance.levels)
    return tolerance.allows(before, after) if isinstance(before, float) else bool(before == after)


def _layout(value: Value) -> object:
    return (value.keys(), type(value.get("items"))) if isinstance(value, dict) else None


def _is_number(value: Value) -> bool:
    return type(value) in (int, float)


def _is_reordering(before: list[Value], after: list[Value]) -> bool:
    return sorted(map(json.dumps, before)) == sorted(map(json.dumps, after))


def _contrast(before: Value, after: Value) -> tuple[str, str]:
    """A preview of each; of long texts, the part where they first differ."""
    old, new = (value.get("text") if isinstance(value, dict) else value for value in (before, after))
    if isinstance(old, str) and isinstance(new, str):
        common = sum(1 for _ in takewhile(bool, map(str.__eq__, old, new)))
        if common > 80:
            return "..." + preview(old[common - 20 :]), "..." + preview(new[common - 20 :])
    return preview(before), preview(after)


def _around(items: list[Value], index: int) -> str:
    """A preview that includes `index`, however long the list is."""
    whole = preview(items)
    start = max(0, index - (0 if items and isinstance(items[0], list | dict | str) else 2))
    if start == 0 or not whole.endswith("..."):
        return whole
    return "[..., " + preview(items[start : start + 60])[1:]
