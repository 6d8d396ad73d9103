"""Find where the files that two runs wrote differ."""

import hashlib
import math
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import msgspec
import numpy as np

from mscompat.captures.array_files import holds_weights, values_in
from mscompat.captures.files import is_model, is_of_the_release
from mscompat.captures.values import Seen
from mscompat.compare.arrays import LEAST_WEIGHT
from mscompat.compare.capture_diff import CaptureDiff, Values
from mscompat.compare.captured_gaps import Gauge
from mscompat.compare.mismatch import Mismatch, Tally
from mscompat.compare.text_noise import fitted
from mscompat.probe.capture.sketch import Array, digest_of
from mscompat.records.capture import CapturedFile, CapturedValue
from mscompat.redaction import MASKED

Files = dict[str, CapturedFile]
_MAX_RENAMED = 50
_COUNTER, _ZERO = "global_step", digest_of(np.zeros(1, np.int32))
# A few dates may be set aside in a file of up to this size. More moving bytes than that may be its content.
_MAX_MOVING_BYTES, _MAX_DATED_BYTES = 1024, 256 << 20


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
    has_values = tally.paired > 0
    for name in dict.fromkeys(chain(before, after)):
        ours, theirs = before.get(name), after.get(name)
        twins = [files.get(name) for files in nudged]
        pairs = [(one.get(name), other.get(name)) for one, other in noise]
        if ours is None or theirs is None:
            if any((one is None) != (other is None) for one, other in pairs):
                tally.set_aside.append(f"{name}, which comes and goes")
            elif _is_owed(ours or after[name]):
                is_unstable = tally.has_rounded and len({each is None for each in twins}) > 1
                yield Mismatch(
                    name, "only one run writes it", _shown(ours), _shown(theirs), None, is_unstable
                )
        elif ours.digest == theirs.digest:
            continue
        elif is_model(ours) and not has_values:
            tally.unjudged.append(f"{name} names its release, so it cannot be compared; call the network too")
        elif is_of_the_release(ours):
            tally.set_aside.append(f"{name}, which holds its release's own data")
        elif ours.lines is not None and theirs.lines is not None:
            yield from of_text(name)
        elif (old := values_in(ours)) is not None and (new := values_in(theirs)) is not None:
            if holds_weights(ours) and _has_idle_counter(old) != _has_idle_counter(new):
                tally.set_aside.append(f"{name}[{_COUNTER!r}], which has no effect at a constant rate")
                old, new = ([each for each in side if each.name != _COUNTER] for side in (old, new))
            own = replace(gauge, least_result=LEAST_WEIGHT) if holds_weights(ours) else gauge
            reruns = list(filter(None, map(_values, twins)))
            moved = next((pair for pair in pairs if _moves(pair)), ())
            yield from CaptureDiff(own, tally, name).mismatches(
                _seen(old), _seen(new), reruns, list(filter(None, map(_values, moved)))
            )
        elif ours.moving or theirs.moving or any(map(_moves, pairs)):
            spans = ours.moving or theirs.moving or _moving_spans(name, noise)
            if (
                spans
                and (digest := _digest_without(ours, spans))
                and digest == _digest_without(theirs, spans)
            ):
                tally.set_aside.append(f"{name}: {sum(end - start for start, end in spans)} of its bytes")
            elif MASKED in name:
                tally.set_aside.append(f"{name}, whose bytes move with the clock")
            else:
                tally.unjudged.append(
                    f"{name} cannot be compared, as the clock moves its bytes; to leave it out, mask its name"
                )
        elif tally.has_rounded and _moves(twins):
            tally.unjudged.append(f"{name} can only go by its digest, and rounding moves that")
        else:
            yield Mismatch(name, "other bytes", _shown(ours), _shown(theirs))


def without_moving_bytes(name: str, file: CapturedFile, noise: Sequence[tuple[Files, Files]]) -> CapturedFile:
    """A golden keeps no bytes, so it keeps where the noise is, and a digest of the rest."""
    spans = _moving_spans(name, noise)
    digest = _digest_without(file, spans) if spans and values_in(file) is None else None
    return msgspec.structs.replace(file, digest=digest, moving=spans) if digest else file


def _moving_spans(name: str, noise: Sequence[tuple[Files, Files]]) -> list[tuple[int, int]]:
    """Each has a byte more at both ends: a digit of a time may be equal in two runs by chance."""
    for pair in ((one.get(name), other.get(name)) for one, other in noise):
        steady, disturbed = map(_bytes_of, pair) if _moves(pair) else (None, None)
        if steady is None or disturbed is None or len(steady) != len(disturbed):
            continue
        moved = np.flatnonzero(steady != disturbed)
        if 0 < len(moved) <= min(_MAX_MOVING_BYTES, len(steady) // 4):
            groups = np.split(moved, np.flatnonzero(np.diff(moved) > 3) + 1)
            return [(max(int(each[0]) - 1, 0), int(each[-1]) + 2) for each in groups]
    return []


def _digest_without(file: CapturedFile, spans: list[tuple[int, int]]) -> str | None:
    """None if its bytes are no longer at hand."""
    if file.moving == spans:
        return file.digest
    content = _bytes_of(file)
    if content is None:
        return None
    for start, end in spans:
        content[start:end] = 0
    return hashlib.sha256(content.data).hexdigest()[:16]


def _bytes_of(file: CapturedFile | None) -> Array | None:
    is_at_hand = file and file.source and os.path.getsize(file.source) <= _MAX_DATED_BYTES
    return np.fromfile(file.source, np.uint8) if file and is_at_hand else None


def _is_owed(file: CapturedFile) -> bool:
    """Whether a run that does not write it differs from one that does."""
    return not file.is_outside and (is_model(file) or not is_of_the_release(file))


def _by_depth_and_end(names: list[str]) -> list[str]:
    """Two runs' names in one order, though the noise in them would sort them otherwise."""
    return sorted(names, key=lambda name: (name.count("/"), name.rpartition(".")[2]))


def _values(file: CapturedFile | None) -> Values | None:
    values = values_in(file) if file else None
    return None if values is None else _seen(values)


def _seen(values: list[CapturedValue]) -> Values:
    return lambda: map(Seen, values)


def _has_idle_counter(values: list[CapturedValue]) -> bool:
    """Old optimizers count their steps only if the learning rate depends on them."""
    rates = [each for each in values if each.name.startswith("learning_rate")]
    is_constant = bool(rates) and all(math.prod(each.shape) == 1 for each in rates)
    return is_constant and any(each.name == _COUNTER and each.digest == _ZERO for each in values)


def _moves(files: Sequence[CapturedFile | None]) -> bool:
    return len({file.digest for file in files if file}) > 1


def _shown(file: CapturedFile | None) -> str:
    if file is None:
        return "(not written)"
    return f"written (digest {file.digest[:8]})" if file.digest else "(deleted)"
