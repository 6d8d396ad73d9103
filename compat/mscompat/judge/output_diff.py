"""Find where two texts differ: floats by the rule for arrays, and all else exactly."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal, InvalidOperation
from itertools import islice, zip_longest

import numpy as np

from mscompat.judge.arrays import Band, Gap, Tolerance, describe_gap, measure, spread_of
from mscompat.judge.illustrations import diff_of
from mscompat.judge.mismatch import Mismatch, Tally
from mscompat.judge.text_noise import NOISE, OVERWRITTEN, Lines, is_float, is_number, tokens
from mscompat.records.results import Difference

_NUMBER_LIST = re.compile(r"\[[-+\d\s.,enaif]*\]")
# Known forms, which tell of the release and not of the program: MindSpore's own log lines, and the frames
# of a printed traceback. Its last line, the error, is kept.
_OF_THE_RELEASE = re.compile(
    r"^(?:\[(?:DEBUG|INFO|WARNING|ERROR|CRITICAL)\] [A-Z_]+\(\d+[,:][0-9a-f]+,.*\):\d{4}-\d\d-\d\d-\d\d:.*\n?"
    r'|  File ".*", line \d+, in .*\n(?:    .*\n)*)',
    re.MULTILINE,
)
_WIDTH, _MAX_COUNTED = 120, 1000


def plain_lines(text: str, own_words: Mapping[str, str]) -> Lines:
    """The text without what is known to name a target, or to depend on how a number is printed."""
    # The longest first: a target's path holds its version.
    for word in sorted(own_words, key=len, reverse=True):
        if word in text:
            text = re.sub(rf"(?<![\d.]){re.escape(word)}(?!\.?\d)", own_words[word], text)
    text = unpad_arrays(_OF_THE_RELEASE.sub("", text)).replace("\r\n", "\n")
    return list(enumerate(text.replace(OVERWRITTEN, OVERWRITTEN + "\n").split("\n"), 1))


def unpad_arrays(text: str) -> str:
    """NumPy pads and wraps a row of floats to fit its digits, so rounding alone moves the spaces."""

    def unpad(row: re.Match[str]) -> str:
        if "." not in row[0]:
            return row[0]
        return "[" + " ".join(row[0][1:-1].split()).replace(" ,", ",") + "]"

    return _NUMBER_LIST.sub(unpad, text)


class OutputDiff:
    def __init__(self, tolerance: Tolerance, tally: Tally) -> None:
        self._tolerance, self._tally = tolerance, tally
        self._rounded = np.array(sorted(tally.rounded), float).reshape(-1, 2)

    def mismatches(
        self, stream: str, before: Lines, after: Lines, nudged: Sequence[Lines] = ()
    ) -> Iterator[Mismatch]:
        """At most one mismatch: the first line that differs, with how many do.

        `nudged` starts with the run that was not nudged.
        """
        # Lines are paired by number, so a nudged run with other lines can say nothing of one line.
        twins = [each for each in nudged if len(each) == len(nudged[0]) == len(before)]
        unequal = (
            (at, old or new, old, new, found)
            for at, (old, new) in enumerate(zip_longest(before, after))
            if not (old and new and old[1] == new[1])
            and (found := self._line(old, new, [each[at][1] for each in twins if old]))
        )
        first = next(unequal, None)
        if first is None:
            return
        position, (number, _), old, new, (column, size, gap, is_unstable) = first
        positions: list[int] = []  # of the lines that differ, if the texts pair line by line
        lengths = [len(lines) - (not lines or lines[-1][1] == "") for lines in (before, after)]
        if lengths[0] != lengths[1]:
            size, gap = f"{max(lengths[0], 0)} lines became {max(lengths[1], 0)}", None
            is_unstable = len({len(each) for each in nudged}) > 1
        elif sorted(text for _, text in before) == sorted(text for _, text in after):
            size = "the same lines in another order"
        else:
            positions = [position, *(each[0] for each in islice(unequal, _MAX_COUNTED - 1))]
            count = len(positions)
            size += f"; {'at least ' if count == _MAX_COUNTED else ''}{count} of {lengths[0]} lines differ"
        shown = _excerpt(old, column), _excerpt(new, column)

        def illustrate(difference: Difference) -> None:
            was, became = (
                [text for _, text in before[: lengths[0]]],
                [text for _, text in after[: lengths[1]]],
            )
            is_paired = len(before) == len(after) and max(positions, default=0) < lengths[0]
            difference.diff = diff_of(was, became, positions if is_paired else None)

        yield Mismatch(f"{stream} line {number}", size, *shown, gap, is_unstable, illustrate=illustrate)

    def _line(
        self, before: tuple[int, str] | None, after: tuple[int, str] | None, nudged: list[str]
    ) -> tuple[int, str, Gap | None, bool] | None:
        """The column and size of a line's first difference, its gap, and whether nudges change its words."""
        if before is None or after is None:
            return 0, "another line ending", None, False
        old, new, twins = tokens(before[1]), tokens(after[1]), list(map(tokens, nudged))
        numeric = []
        for at, (a, b) in enumerate(zip_longest(old, new, fillvalue="")):
            if a == b or (a and b and NOISE in (a.strip(), b.strip())):
                continue
            are_numbers = is_number(a) and is_number(b) and is_float(a) == is_float(b)
            # A count, such as of right answers, can move by rounding only if something has.
            if not (are_numbers and (is_float(a) or self._tally.has_rounded)):
                is_unstable = len({tuple(each[at : at + 1]) for each in twins}) > 1
                size = "other integers" if are_numbers else "other text"
                return len("".join(old[:at])), size, None, is_unstable
            # A short cut: most floats pass here, and need no arrays made for them.
            is_close = is_float(a) and math.isclose(float(a), float(b), rel_tol=self._tolerance.rtol)
            if not (is_close or self._shows_rounded_values(a, b)):
                numeric.append(at)
        twins = [
            each for each in twins if len(each) == len(old) and all(is_number(each[at]) for at in numeric)
        ]
        floats = [at for at in numeric if is_float(old[at])]
        integers = [at for at in numeric if not is_float(old[at])]
        for group in (floats, integers):
            if gap := group and self._gap(group, old, new, twins):
                at = group[gap.at]
                size = describe_gap(float(old[at]), float(new[at])) if is_float(old[at]) else "other integers"
                return len("".join(old[:at])), size, gap, False
        return None

    def _gap(self, columns: list[int], old: list[str], new: list[str], twins: list[list[str]]) -> Gap | None:
        def numbers(parts: list[str]) -> np.ndarray:
            return np.array([float(parts[at]) for at in columns])

        band = None
        if twins[1:]:
            units = np.array([min(_unit(old[at]), _unit(new[at])) for at in columns])
            band = Band(spread_of(numbers(twins[0]), map(numbers, twins[1:])), units)
        are_floats = is_float(old[columns[0]])
        gap = measure(numbers(old), numbers(new), self._tolerance if are_floats else Tolerance(0, 0), band)
        if gap is None and not are_floats:  # too long for a double to tell apart
            return Gap(0, np.inf, 0, 0, 1)
        return gap if gap and gap.beyond else None

    def _shows_rounded_values(self, before: str, after: str) -> bool:
        """Whether they are how two captured values print, which were judged with all their digits."""
        if not (len(self._rounded) and is_float(before)):
            return False
        reach = max(_unit(before), 1e-300) * 0.5001
        start, end = np.searchsorted(self._rounded[:, 0], [float(before) - reach, float(before) + reach])
        return bool((abs(self._rounded[start:end, 1] - float(after)) <= _unit(after) * 0.5001).any())


def has_content(lines: Iterable[str]) -> bool:
    return any(re.sub(r"<(noise|masked|secret|version)>", "", line).strip() for line in lines)


def _unit(number: str) -> float:
    """The value of a number's last printed digit."""
    try:
        exponent = Decimal(number.strip()).as_tuple().exponent
    except InvalidOperation:
        return 0.0
    return float(f"1e{exponent}") if isinstance(exponent, int) else 0.0


def _excerpt(line: tuple[int, str] | None, column: int) -> str:
    if not (line and line[1]):
        return "(no line)" if line is None else "(empty)"
    start = 0 if column < _WIDTH - 20 else column - 20
    lead, rest = "..." if start else "", "..." if len(line[1]) > start + _WIDTH else ""
    return lead + line[1][start : start + _WIDTH] + rest
