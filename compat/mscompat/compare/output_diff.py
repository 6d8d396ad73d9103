"""Find where two scripts' outputs differ: floats under tolerance, all else exactly."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from mscompat.compare.tolerance import Tolerance, describe_gap
from mscompat.records.results import Difference

# Not a piece of a version number, a name or a hex digest.
FLOAT = re.compile(r"((?<![\w.])-?(?:\d+\.\d*(?:[eE][-+]?\d+)?(?![\d.]*\d)|\d+[eE][-+]\d+(?![\w-])))")
_NUMBER_LIST = re.compile(r"\[[-+\d\s.,enaif]*\]")
_INTEGER = re.compile(r"-?\d+")
_WIDTH = 120


def unpad_arrays(text: str) -> str:
    """NumPy pads and wraps a row of floats to fit its digits, so rounding alone moves the spaces."""

    def unpad(row: re.Match[str]) -> str:
        if "." not in row[0]:
            return row[0]
        return "[" + " ".join(row[0][1:-1].split()).replace(" ,", ",") + "]"

    return _NUMBER_LIST.sub(unpad, text)


def output_differences(
    before: list[str], after: list[str], tolerance: Tolerance, stream: str
) -> Iterator[Difference]:
    """At most one difference: the first line that differs, and how many do."""
    unequal = (
        (number, old, new, found)
        for number, (old, new) in enumerate(zip_longest(before, after), 1)
        if old != new and (found := _line_difference(old, new, tolerance))
    )
    first = next(unequal, None)
    if first is None:
        return
    number, old, new, (column, size) = first
    lengths = [len(lines) - (lines[-1:] == [""]) for lines in (before, after)]
    if lengths[0] != lengths[1]:
        size = f"{lengths[0]} lines became {lengths[1]}"
    elif sorted(before) == sorted(after):
        size = "the same lines in another order"
    else:
        size += f"; {1 + sum(1 for _ in unequal)} of {lengths[0]} lines differ"
    yield Difference(f"{stream} line {number}", size, _excerpt(old, column), _excerpt(new, column))


def _line_difference(before: str | None, after: str | None, tolerance: Tolerance) -> tuple[int, str] | None:
    """The column and size of a line's first difference."""
    if before is None or after is None:
        return 0, "another line ending"
    column = 0
    for at, (old, new) in enumerate(zip_longest(FLOAT.split(before), FLOAT.split(after))):
        is_float = at % 2 and old and new
        if is_float and not tolerance.allows(float(old), float(new)):
            return column, describe_gap(float(old), float(new))
        if not is_float and old != new:
            letters = enumerate(zip_longest(old or "", new or ""))
            column += next(offset for offset, (a, b) in letters if a != b)
            only_digits = _INTEGER.sub("0", old or "") == _INTEGER.sub("0", new or "")
            return column, "other integers" if only_digits else "other text"
        column += len(old)
    return None


def _excerpt(line: str | None, column: int) -> str:
    if not line:
        return "(no line)" if line is None else "(empty)"
    start = 0 if column < _WIDTH - 20 else column - 20
    return "..." * (start > 0) + line[start : start + _WIDTH] + "..." * (len(line) > start + _WIDTH)
