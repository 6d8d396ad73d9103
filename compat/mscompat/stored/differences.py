"""Where two listings differ."""

import filecmp
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from mscompat.compare.tolerance import Tolerance
from mscompat.compare.verdicts import MAX_LISTED
from mscompat.records.results import Difference
from mscompat.stored.listing import OUTPUTS, Entry, output_file, read_listing


def differences(before: Path, after: Path, tolerance: Tolerance) -> tuple[list[Difference], int]:
    """The first few differences, and how many more there are."""
    if filecmp.cmp(before, after, shallow=False):
        return [], 0
    found = (
        Difference(place, size, _shown(old), _shown(new))
        for place, old, new in _aligned(read_listing(before), read_listing(after))
        if (size := _gap(old, new, before, after, tolerance))
    )
    return list(islice(found, MAX_LISTED)), sum(1 for _ in found)


def _aligned(
    olds: Iterator[Entry], news: Iterator[Entry]
) -> Iterator[tuple[str, Entry | None, Entry | None]]:
    old, new = next(olds, None), next(news, None)
    while present := [entry for entry in (old, new) if entry]:
        first = min(present)
        has_old, has_new = (entry is not None and entry.key == first.key for entry in (old, new))
        yield first.place, old if has_old else None, new if has_new else None
        old, new = next(olds, None) if has_old else old, next(news, None) if has_new else new


def _gap(old: Entry | None, new: Entry | None, before: Path, after: Path, tolerance: Tolerance) -> str:
    if old is None or new is None:
        return "missing" if old else "added"
    if old.form != new.form:
        return "another dtype or shape"
    if old.digest == new.digest:
        return ""
    if old.section != OUTPUTS:
        return "other values"
    outputs = output_file(before, old.number), output_file(after, old.number)
    return _output_gap(*outputs, tolerance.of(old.form.partition(" ")[0]))


def _output_gap(before: Path, after: Path, tolerance: Tolerance) -> str:
    """Outputs are computed, not stored. Rounding in a deep graph goes by the largest value, not by each."""
    old, new = np.load(before), np.load(after)
    if old.dtype.kind in "fc":
        old, new = (array.astype(np.result_type(array, np.float64)) for array in (old, new))
        scale = max(np.abs(array[np.isfinite(array)]).max(initial=0) for array in (old, new))
        wrong = ~np.isclose(old, new, 0, tolerance.atol + tolerance.rtol * scale, equal_nan=True)
    else:
        wrong = old != new
    if not wrong.any():
        return ""
    at = tuple(map(int, np.unravel_index(wrong.argmax(), wrong.shape)))
    return f"{wrong.sum()} of {wrong.size} values differ, the first at {list(at)}: {old[at]:g}, {new[at]:g}"


def _shown(entry: Entry | None) -> str:
    return f"{entry.form} {entry.preview} (digest {entry.digest[:8]})" if entry else "nothing"
