"""Find where the files that two runs wrote differ."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from mscompat.captures.contents import holds_weights, is_of_the_release, values_in
from mscompat.captures.values import Seen
from mscompat.compare.arrays import LEAST_WEIGHT
from mscompat.compare.capture_diff import CaptureDiff, Values
from mscompat.compare.captured_gaps import Gauge
from mscompat.compare.mismatch import Mismatch, Tally
from mscompat.compare.text_noise import fitted
from mscompat.records.capture import CapturedFile

Files = dict[str, CapturedFile]
_MAX_RENAMED = 50


class FileNames:
    """Names without their noise, such as the time in the name of a run's folder."""

    def __init__(
        self, noise: Sequence[tuple[list[CapturedFile], list[CapturedFile]]], plain: Callable[[str], str]
    ) -> None:
        self._plain = plain
        self._renamed: dict[str, tuple[str, str]] = {}
        self._steady: set[str] = set()
        for pair in noise:
            one, other = ([file.name for file in files] for files in pair)
            self._steady |= set(one) & set(other)
            left = ([name for name in names if name not in self._steady] for names in (one, other))
            for steady, disturbed in zip(*map(_by_depth_and_end, left), strict=False):
                if len(self._renamed) < _MAX_RENAMED and not self._fitted(steady):
                    self._renamed[fitted(steady, steady, disturbed) or steady] = steady, disturbed

    @property
    def examples(self) -> list[str]:
        return [f"the name of {name}" for name in self._renamed]

    def of(self, files: list[CapturedFile]) -> Files:
        named, taken = {}, Counter[str]()
        for file in files:
            name = self._plain(
                file.name if file.name in self._steady else self._fitted(file.name) or file.name
            )
            taken[name] += 1
            named[f"{name} #{taken[name]}" if taken[name] > 1 else name] = file
        return named

    def _fitted(self, name: str) -> str | None:
        """The pattern that keeps the most of it."""
        return max(
            filter(None, (fitted(name, *pair) for pair in self._renamed.values())), key=len, default=None
        )


def file_mismatches(
    before: Files,
    after: Files,
    nudged: Sequence[Files],
    noise: Sequence[tuple[Files, Files]],
    gauge: Gauge,
    tally: Tally,
    of_text: Callable[[str], Iterator[Mismatch]],
) -> Iterator[Mismatch]:
    """`of_text` compares the text files of a name."""
    for name in dict.fromkeys(chain(before, after)):
        ours, theirs = before.get(name), after.get(name)
        twins = [files.get(name) for files in nudged]
        pairs = [(one.get(name), other.get(name)) for one, other in noise]
        if ours is None or theirs is None:
            if any((one is None) != (other is None) for one, other in pairs):
                tally.set_aside.append(f"{name}, which comes and goes")
            elif not any(each and (each.is_outside or is_of_the_release(each)) for each in (ours, theirs)):
                is_unstable = tally.has_rounded and len({each is None for each in twins}) > 1
                yield Mismatch(
                    name, "only one run writes it", _shown(ours), _shown(theirs), None, is_unstable
                )
        elif ours.digest == theirs.digest:
            continue
        elif is_of_the_release(ours):
            tally.set_aside.append(f"{name}, which holds its release's own data; `mscompat files` reads it")
        elif ours.lines is not None and theirs.lines is not None:
            yield from of_text(name)
        elif (old := _values(ours)) and (new := _values(theirs)):
            own = replace(gauge, least_result=LEAST_WEIGHT) if holds_weights(ours) else gauge
            reruns = list(filter(None, map(_values, twins)))
            moved = next((pair for pair in pairs if _moves(pair)), ())
            yield from CaptureDiff(own, tally, name).mismatches(
                old, new, reruns, list(filter(None, map(_values, moved)))
            )
        elif any(map(_moves, pairs)):
            tally.set_aside.append(f"{name}, whose bytes move with the clock")
        elif tally.has_rounded and _moves(twins):
            tally.unjudged.append(f"{name} can only go by its digest, and rounding moves that")
        else:
            yield Mismatch(name, "other bytes", _shown(ours), _shown(theirs))


def _by_depth_and_end(names: list[str]) -> list[str]:
    """Two runs' names in one order, though the noise in them would sort them otherwise."""
    return sorted(names, key=lambda name: (name.count("/"), name.rpartition(".")[2]))


def _values(file: CapturedFile | None) -> Values | None:
    values = values_in(file) if file else None
    return None if values is None else lambda: map(Seen, values)


def _moves(files: Sequence[CapturedFile | None]) -> bool:
    return len({file.digest for file in files if file}) > 1


def _shown(file: CapturedFile | None) -> str:
    if file is None:
        return "(not written)"
    return f"written (digest {file.digest[:8]})" if file.digest else "(deleted)"
