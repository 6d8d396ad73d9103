"""Find where two returned values differ."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np

from mscompat.judge.arrays import Band, Gap, Tolerance, describe_gap, measure, spread_of, subscript
from mscompat.judge.illustrations import diff_of, illustrate_array
from mscompat.judge.mismatch import Mismatch, Tally
from mscompat.judge.output_diff import has_content
from mscompat.judge.text_noise import TextNoise, fits, tokens
from mscompat.protocol.sketch import Array
from mscompat.records.results import Difference
from mscompat.records.values import Value, elements, listed, preview, type_of

_MAX_REORDERED = 100_000


@dataclass(frozen=True)
class TreePosition:
    """A place in two trees, and what stands there in the trees of reruns."""

    name: str
    tolerance: Tolerance
    tally: Tally = field(default_factory=Tally)
    nudged: Sequence[Value] = ()  # their base first
    scale: float = 0.0  # of the whole tree, where that sets the floor of what no rerun can measure

    def at(self, key: str | int) -> "TreePosition":
        return replace(self, name=f"{self.name}[{key!r}]", nudged=[_child(each, key) for each in self.nudged])


def value_differences(before: Value, after: Value, tolerance: Tolerance, place: str) -> Iterator[Mismatch]:
    return mismatches(before, after, TreePosition(place, tolerance))


def mismatches(before: Value, after: Value, place: TreePosition) -> Iterator[Mismatch]:
    def mismatch(size: str, gap: Gap | None = None) -> Mismatch:
        return Mismatch(place.name, size, *_contrast(before, after), gap)

    if type_of(before) != type_of(after):
        yield mismatch(f"type {type_of(before)} became {type_of(after)}")
    elif _layout(before) != _layout(after):  # such as a NaN, which is stored as text, and a finite float
        yield mismatch("another value")
    elif isinstance(before, list):
        yield from _of_sequences(before, after, place)
    elif isinstance(before, float):
        nudged = [np.array([each]) for each in place.nudged if isinstance(each, float)]
        if before != after and (gap := _gap(np.array([before]), np.array([after]), nudged, place)):
            yield mismatch(describe_gap(before, after), gap)
    elif not isinstance(before, dict) or "text" in before:
        if before != after and not _is_marked_alike(before, after):
            found = mismatch(describe_gap(before, after) if type(before) is int else "another value")
            if isinstance(before, str):
                found.illustrate = partial(_illustrate_lines, before.split("\n"), after.split("\n"))
            yield found
    elif "shape" in before:
        if before["dtype"] != after["dtype"]:
            yield mismatch(f"dtype {before['dtype']} became {after['dtype']}")
        if before["shape"] != after["shape"]:
            yield mismatch(f"shape {tuple(before['shape'])} became {tuple(after['shape'])}")
        elif before["dtype"] == after["dtype"] and before != after:
            yield from _of_arrays(before, after, place)
    elif isinstance(before["items"], list):
        yield from _of_sequences(before["items"], after["items"], place)
    else:
        yield from _of_mappings(before["items"], after["items"], place)


def without_noise(value: Value, steady: Value, disturbed: Value, examples: list[str]) -> Value:
    """The strings and paths of a tree, with a mark wherever they differ in the other two trees."""
    if steady == disturbed:
        return value
    if all(isinstance(each, str) for each in (value, steady, disturbed)):
        own, *others = (list(enumerate(each.split("\n"))) for each in (value, steady, disturbed))
        noise = TextNoise(*others)
        examples += noise.examples
        return "\n".join(text for _, text in noise.without(own))
    if isinstance(value, dict) and value["type"] == "PosixPath":
        one, other = (each.get("text") if isinstance(each, dict) else None for each in (steady, disturbed))
        return {**value, "text": without_noise(value["text"], one, other, examples)}
    items = value.get("items") if isinstance(value, dict) else value
    if not isinstance(items, list | dict):
        return value
    keyed = items.items() if isinstance(items, dict) else enumerate(items)
    inner = {
        key: without_noise(item, _child(steady, key), _child(disturbed, key), examples) for key, item in keyed
    }
    edited = inner if isinstance(items, dict) else list(inner.values())
    return {**value, "items": edited} if isinstance(value, dict) else edited


def largest_float(value: Value) -> float:
    items = value.get("values", _items(value)) if isinstance(value, dict) else _items(value)
    inner = items.values() if isinstance(items, dict) else items
    return abs(value) if isinstance(value, float) else max(map(largest_float, inner), default=0.0)


def has_text(value: Value) -> bool:
    items = _items(value)
    inner = items.values() if isinstance(items, dict) else items
    return isinstance(value, str) or type_of(value) == "PosixPath" or any(map(has_text, inner))


def count_values(value: Value) -> int:
    """How many things it says. None, an empty container and what is wholly masked say nothing."""
    match value:
        case None:
            return 0
        case str():
            return int(has_content([value]) or "<" not in value)
        case {"type": "MaskedArray", "items": [_, mask]}:
            return int(not all(listed(mask)))
        case list(items) | {"items": list(items)}:
            return sum(map(count_values, items))
        case {"items": dict(items)}:
            return sum(map(count_values, items.values()))
    return 1


def _of_mappings(
    before: dict[str, Value], after: dict[str, Value], place: TreePosition
) -> Iterator[Mismatch]:
    for key in sorted(before.keys() | after.keys()):
        if key not in after:
            yield Mismatch(place.at(key).name, "key removed", preview(before[key]), "(absent)")
        elif key not in before:
            yield Mismatch(place.at(key).name, "key added", "(absent)", preview(after[key]))
        else:
            yield from mismatches(before[key], after[key], place.at(key))


def _of_sequences(before: list[Value], after: list[Value], place: TreePosition) -> Iterator[Mismatch]:
    if len(before) != len(after):
        common = min(len(before), len(after))
        first = next(
            (at for at in range(common) if any(mismatches(before[at], after[at], place.at(at)))), common
        )
        size = f"length {len(before)} became {len(after)}"
        sides, illustrate = (
            (_around(before, first), _around(after, first)),
            partial(_illustrate_items, before, after),
        )
        yield Mismatch(f"{place.name}[{first}]", size, *sides, illustrate=illustrate)
    elif not any(isinstance(item, list | dict) for item in before + after):
        nudged = [_items(each) for each in place.nudged]
        yield from _of_rows(before, after, [len(before)], replace(place, nudged=nudged))
    else:
        pairs = enumerate(zip(before, after, strict=True))
        inner = (found for at, (old, new) in pairs for found in mismatches(old, new, place.at(at)))
        found = next(inner, None)
        if found and _is_reordering(before, after):
            yield Mismatch(found.place, "the same items in another order", preview(before), preview(after))
        elif found:
            yield found
            yield from inner


def _of_arrays(before: Value, after: Value, place: TreePosition) -> Iterator[Mismatch]:
    place = replace(place, tolerance=place.tolerance.of(before["dtype"]))
    alike = [each for each in place.nudged if isinstance(each, dict) and each.get("shape") == before["shape"]]
    old, new = elements(before), elements(after)
    if old is None or new is None:
        nudged = list(map(listed, alike))
        yield from _of_rows(listed(before), listed(after), before["shape"], replace(place, nudged=nudged))
    elif gap := _gap(old, new, [each for each in map(elements, alike) if each is not None], place):
        size, shown = f"{gap.beyond} of {len(old)} values differ", gap.at
        if len(old) <= _MAX_REORDERED and np.array_equal(
            np.sort(old), np.sort(new), equal_nan=old.dtype.kind == "f"
        ):
            size, shown = f"{size}: the same values in another order", int(np.argmax(old != new))
        elif old.dtype.kind != "b":
            size += f", the worst {describe_gap(*(_number(each, shown) for each in (before, after)))}"
        start = max(0, shown - 100)
        windows = (listed(each, start, shown + 100) for each in (before, after))
        was, became = (_around(each, shown - start, is_cut=start > 0) for each in windows)
        illustrate = partial(
            illustrate_array, before=old, after=new, shape=before["shape"], tolerance=place.tolerance
        )
        yield Mismatch(
            place.name + subscript(shown, before["shape"]), size, was, became, gap, illustrate=illustrate
        )


def _of_rows(
    before: list[Value], after: list[Value], shape: Sequence[int], place: TreePosition
) -> Iterator[Mismatch]:
    """Of plain values of any types: at most one mismatch, with how many differ and the worst of them."""
    floats = [at for at, pair in enumerate(zip(before, after, strict=True)) if _are_floats(*pair)]
    others = sorted(set(range(len(before))).difference(floats))
    unequal = [
        at
        for at in others
        if (before[at] != after[at] or type(before[at]) is not type(after[at]))  # in Python, True == 1
        and any(mismatches(before[at], after[at], place.at(at)))
    ]
    rows = [
        row for row in place.nudged if len(row) == len(before) and _are_floats(*(row[at] for at in floats))
    ]
    old, new, *nudged = (np.array([row[at] for at in floats], float) for row in (before, after, *rows))
    gap = _gap(old, new, nudged, place)
    if not (unequal or gap):
        return
    count = len(unequal) + (gap.beyond if gap else 0)
    shown = unequal[0] if unequal or not gap else floats[gap.at]
    size = f"{count} of {len(before)} values differ"
    if _is_reordering(before, after):
        size += ": the same values in another order"
        shown = next(at for at in range(len(before)) if before[at] != after[at] or at == shown)
    elif all(type(before[at]) is type(after[at]) is int for at in unequal):
        shown = max(unequal, key=lambda at: abs(before[at] - after[at]), default=shown)
        size += f", the worst {describe_gap(before[shown], after[shown])}"
    sides = _around(before, shown), _around(after, shown)
    sides = sides if sides[0] != sides[1] else _contrast(before[shown], after[shown])
    found = Mismatch(place.name + subscript(shown, shape), size, *sides, None if unequal else gap)
    if len(floats) == len(before):
        found.illustrate = partial(
            illustrate_array, before=old, after=new, shape=shape, tolerance=place.tolerance
        )
    elif count > 1 or isinstance(before[shown], str):
        found.illustrate = partial(_illustrate_items, before, after)
    yield found


def _illustrate_lines(before: list[str], after: list[str], difference: Difference) -> None:
    difference.diff = diff_of(before, after)


def _illustrate_items(before: list[Value], after: list[Value], difference: Difference) -> None:
    """A line for each item, or for each line of a text; unless the previews show them whole."""

    def lines(items: list[Value]) -> list[str]:
        texts = (each if isinstance(each, str) else preview(each) for each in items[:_MAX_REORDERED])
        return [line for text in texts for line in text.split("\n")]

    if any("..." in each or "\\n" in each for each in (difference.before, difference.after)):
        difference.diff = diff_of(lines(before), lines(after))


def _gap(before: Array, after: Array, nudged: list[Array], place: TreePosition) -> Gap | None:
    """One that is beyond what is allowed."""
    are_floats = before.dtype.kind == "f"
    band = Band(spread_of(nudged[0], nudged[1:])) if are_floats and nudged[1:] else None
    gap = measure(before, after, replace(place.tolerance, least_scale=place.scale), band)
    place.tally.has_rounded |= bool(gap and are_floats and not gap.beyond)
    return gap if gap and gap.beyond else None


def _number(array: Value, at: int) -> Any:
    (number,) = listed(array, at, at + 1)
    return float(number) if isinstance(number, str) else number


def _are_floats(*values: Value) -> bool:
    return all(type(each) is float for each in values)


def _is_marked_alike(before: Value, after: Value) -> bool:
    old, new = (each.get("text") if isinstance(each, dict) else each for each in (before, after))
    if not (isinstance(old, str) and isinstance(new, str) and "<noise>" in old + new):
        return False
    return fits(tokens(old), tokens(new)) or fits(tokens(new), tokens(old))


def _items(value: Value) -> Any:
    items = value.get("items") if isinstance(value, dict) else value
    return items if isinstance(items, list | dict) else []


def _child(value: Value, key: str | int) -> Value:
    items = _items(value)
    if isinstance(items, dict):
        return items.get(key)
    return items[key] if isinstance(key, int) and key < len(items) else None


def _layout(value: Value) -> object:
    return ("shape" in value, "text" in value, type(value.get("items"))) if isinstance(value, dict) else None


def _is_reordering(before: list[Value], after: list[Value]) -> bool:
    return len(before) <= _MAX_REORDERED and sorted(map(json.dumps, before)) == sorted(map(json.dumps, after))


def _contrast(before: Value, after: Value) -> tuple[str, str]:
    """A preview of each; of long texts, the part where they first differ."""
    old, new = (value.get("text") if isinstance(value, dict) else value for value in (before, after))
    if isinstance(old, str) and isinstance(new, str):
        common = sum(1 for _ in takewhile(bool, map(str.__eq__, old, new)))
        if common > 80:
            return "..." + preview(old[common - 20 :]), "..." + preview(new[common - 20 :])
    return preview(before), preview(after)


def _around(items: list[Value], index: int, is_cut: bool = False) -> str:
    """A preview that includes `index`, however long the list is."""
    whole = preview(items)
    start = max(0, index - (0 if items and isinstance(items[0], list | dict | str) else 2))
    if not is_cut and (start == 0 or not whole.endswith("...")):
        return whole
    return "[..., " + preview(items[start : start + 60])[1:]
