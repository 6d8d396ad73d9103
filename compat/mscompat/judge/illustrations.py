"""Show a difference in full: a text as a diff, and an array by its worst elements and a map of its gaps."""

import difflib
import io
import math
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

import numpy as np
import png  # type: ignore[import-untyped]

from mscompat.judge.arrays import Tolerance, are_unequal, gaps_and_floors, subscript
from mscompat.protocol.sketch import Array
from mscompat.records.results import MAX_PICTURE_SIDE, Difference, Element, GapMap

MAX_DIFF_LINES = 200
MAX_MAPPED = 1 << 22  # elements of an array
_MAX_ALIGNED = 1000  # lines of each text; difflib's time grows with their square
_CONTEXT, _WIDTH, _WORST, _LEAST_MAPPED = 2, 300, 5, 16
# The first colour is for no gap. The others run from yellow to dark red, and get darker all the way.
_COLOURS = [
    (232, 234, 238),
    *(
        (round(250 - 130 * t), round(200 * (1 - t) ** 1.5), round(70 - 50 * t))
        for t in np.linspace(0, 1, 15).tolist()
    ),
]

Opcode = tuple[str, int, int, int, int]


def diff_of(before: Sequence[str], after: Sequence[str], unequal: Sequence[int] | None = None) -> list[str]:
    """Empty if each is one line.

    `unequal` are the positions of the lines that count as different, if the texts pair line by line. Lines
    that differ only by rounding are then not marked.
    """
    if max(len(before), len(after)) < 2:
        return []
    groups, is_cut = (_paired(unequal, len(before)), False) if unequal else _aligned(before, after)
    lines = list(islice(_unified(before, after, groups), MAX_DIFF_LINES + 1))
    is_cut |= len(lines) > MAX_DIFF_LINES
    return lines[:MAX_DIFF_LINES] + (["? later lines are not shown"] if is_cut else [])


def illustrate_array(
    difference: Difference, before: Array, after: Array, shape: Sequence[int], tolerance: Tolerance
) -> None:
    """Fill in `worst` and `gaps`. The arrays are flat."""
    if not 1 < len(before) == len(after) == math.prod(shape) <= MAX_MAPPED:
        return
    unequal = np.flatnonzero(are_unequal(before, after))
    gaps, floors = gaps_and_floors(before[unequal], after[unequal], tolerance, 0.0)
    unequal, gaps = unequal[gaps > floors], gaps[gaps > floors]
    if not len(gaps):
        return
    widest = np.argpartition(-gaps, _WORST)[:_WORST] if len(gaps) > _WORST else np.arange(len(gaps))
    for at in sorted(widest.tolist(), key=lambda each: (-gaps[each], each)) if len(gaps) > 1 else ():
        where = int(unequal[at])
        difference.worst.append(Element(subscript(where, shape), str(before[where]), str(after[where])))
    if len(before) >= _LEAST_MAPPED:
        difference.gaps = _gap_map(unequal, gaps, shape)


def _gap_map(unequal: Array, gaps: Array, shape: Sequence[int]) -> GapMap:
    width = next(size for size in reversed(shape) if size > 1)
    height = math.prod(shape) // width
    pooled = np.zeros((min(height, MAX_PICTURE_SIDE), min(width, MAX_PICTURE_SIDE)))
    rows, columns = np.divmod(unequal, width)
    np.maximum.at(pooled, (rows * len(pooled) // height, columns * pooled.shape[1] // width), gaps)
    finite = pooled[np.isfinite(pooled) & (pooled > 0)]
    least, widest = (float(finite.min()), float(finite.max())) if finite.size else (None, None)
    shares = np.ones_like(pooled)
    if least and widest and least < widest:
        shares = np.log(pooled.clip(least, widest)) - math.log(least)
        shares /= math.log(widest) - math.log(least)
    colours = np.where(pooled > 0, 1 + np.round(shares * (len(_COLOURS) - 2)), 0).astype(np.uint8)
    stream = io.BytesIO()
    png.Writer(*pooled.shape[::-1], palette=_COLOURS).write(stream, colours.tolist())
    return GapMap(stream.getvalue(), list(shape), least, widest)


def _paired(unequal: Sequence[int], length: int) -> list[list[Opcode]]:
    groups: list[list[Opcode]] = []
    for at in unequal[:MAX_DIFF_LINES]:
        last = groups[-1][-1][2] if groups else None
        if last is None or at - last > 2 * _CONTEXT:
            groups.append([])
            last = max(at - _CONTEXT, 0)
        groups[-1] += [("equal", last, at, last, at), ("replace", at, at + 1, at, at + 1)]
    for group in groups:
        start, end = group[-1][2], min(group[-1][2] + _CONTEXT, length)
        group.append(("equal", start, end, start, end))
    return groups


def _aligned(before: Sequence[str], after: Sequence[str]) -> tuple[list[list[Opcode]], bool]:
    """Also whether only the first part was looked at."""
    start = max(sum(takewhile(bool, map(str.__eq__, before, after))) - _CONTEXT, 0)
    old, new = (list(each[start : start + _MAX_ALIGNED]) for each in (before, after))
    is_cut = max(len(before), len(after)) > start + _MAX_ALIGNED
    groups = difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT)
    moved = [
        [(tag, a + start, b + start, c + start, d + start) for tag, a, b, c, d in each] for each in groups
    ]
    # Where the texts were cut, one seems to have lines that the other lacks.
    return moved[:-1] if is_cut and moved[1:] else moved, is_cut


def _unified(before: Sequence[str], after: Sequence[str], groups: list[list[Opcode]]) -> Iterator[str]:
    for group in groups:
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = group[0], group[-1]
        yield f"@@ -{old_start + 1},{old_end - old_start} +{new_start + 1},{new_end - new_start} @@"
        for tag, a, b, c, d in group:
            if tag == "equal":
                yield from (f" {line[:_WIDTH]}" for line in before[a:b])
            elif b - a == d - c:  # each beside its partner, or a long run would be cut before any "+"
                for old, new in zip(before[a:b], after[c:d], strict=True):
                    common = sum(takewhile(bool, map(str.__eq__, old, new)))
                    start = max(common - _WIDTH // 2, 0) if max(len(old), len(new)) > _WIDTH else 0
                    yield from (
                        f"{sign}{'…' if start else ''}{line[start : start + _WIDTH]}"
                        for sign, line in (("-", old), ("+", new))
                    )
            else:
                yield from (f"-{line[:_WIDTH]}" for line in before[a:b][: MAX_DIFF_LINES // 2])
                if b - a > MAX_DIFF_LINES // 2:
                    yield f"? and {b - a - MAX_DIFF_LINES // 2:,} more lines that are gone"
                yield from (f"+{line[:_WIDTH]}" for line in after[c:d])
