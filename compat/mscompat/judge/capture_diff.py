"""Find where the values of two captures differ. They pair by where they arise, and then in order."""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from mscompat.judge.arrays import describe_gap, subscript
from mscompat.judge.captured_gaps import Apart, Gauge, NotKept, is_float
from mscompat.judge.illustrations import MAX_MAPPED, illustrate_array
from mscompat.judge.mismatch import Mismatch, Tally
from mscompat.probe.capture.weights import TRAINABLE, match
from mscompat.probe.capture.writer import RESULTS
from mscompat.records.observation import CapturedValue
from mscompat.records.results import Difference
from mscompat.records.values import preview
from mscompat.targets.captures.records import numbers_of
from mscompat.targets.captures.values import Seen

Values = Callable[[], Iterable[Seen]]  # they are read more than once, and never all held
_WORKERS = "workers"
_OF_TRAINING = ("gradients", "weights")
_PREVIEWED, _MAX_PRINTED, _MAX_REMEMBERED = 8, 64, 100_000
_WORDING = {
    "batch": "column {name} of a batch",
    "inputs": "{name} of a step",
    "init": "{name}, at its first use",
    "weights": "{name}, after an update",
    "leave": "the tensor read at {name}",
    "printed": "the array printed at {name}",
}


class _Where(NamedTuple):
    stream: str
    kind: str
    name: str


def _where(value: CapturedValue) -> _Where:
    return _Where(_WORKERS if value.is_worker else value.stream, value.kind, value.name)


class _Side:
    """Gives one run's values by place, in the order in which the leading run asks for them.

    A run may have more values than fit in memory, so they are read as a stream. Only those that it has
    passed, and that will still be asked for, are held.
    """

    def __init__(self, values: Values) -> None:
        self.counts: Counter[_Where] = Counter()
        self.firsts: dict[_Where, CapturedValue] = {}
        for value, _ in values():
            self.counts[where := _where(value)] += 1
            self.firsts.setdefault(where, value)
        self.rest = _in_order(values())
        self._wanted: Counter[_Where] = Counter()
        self._waiting: defaultdict[_Where, deque[Seen]] = defaultdict(deque)
        self.partners: dict[_Where, _Where] = {}  # by the place in the leading run

    def follow(self, leader: "_Side") -> None:
        """Decide which of this run's places is the partner of each place in the leading run."""
        self.partners = {where: where for where in leader.counts if where in self.counts}
        # A release may rename a layer, and a ported program may read a value on another line.
        likenesses: list[Callable[[CapturedValue], object]] = [
            lambda value: (value.kind, value.name),
            lambda value: (value.kind, value.role, value.dtype, value.shape),
        ]
        for likeness in likenesses:
            taken = set(self.partners.values())
            ours = [where for where in leader.counts if where not in self.partners]
            theirs = [where for where in self.counts if where not in taken]
            unnamed = [(str(at), likeness(leader.firsts[where])) for at, where in enumerate(ours)]
            pairs = match(
                unnamed, [(f"-{at}", likeness(self.firsts[where])) for at, where in enumerate(theirs)]
            )
            self.partners |= {ours[a]: theirs[b] for a, b in pairs.items()}
        self._wanted.update(
            {own: min(leader.counts[key], self.counts[own]) for key, own in self.partners.items()}
        )

    def take(self, place: _Where) -> Seen | None:
        """The next value at the partner of a place in the leading run, if there is one left."""
        where = self.partners.get(place)
        if where is None or not self._wanted[where]:
            return None
        while not self._waiting[where]:
            seen = next(self.rest)
            if len(self._waiting[other := _where(seen.value)]) < self._wanted[other]:
                self._waiting[other].append(seen)
        self._wanted[where] -= 1
        return self._waiting[where].popleft()


@dataclass(frozen=True)
class CaptureDiff:
    gauge: Gauge
    tally: Tally
    prefix: str = ""  # names the file that holds the values
    is_cut: bool = False  # a run passed the cap, so the number of its values says nothing
    is_settled: Callable[[CapturedValue], bool] | None = None  # any gap in these is known to be rounding

    def mismatches(
        self, before: Values, after: Values, nudged: Sequence[Values] = (), noise: Sequence[Values] = ()
    ) -> Iterator[Mismatch]:
        """The first mismatch at each place.

        `nudged` starts with the run that was not nudged. `noise` is two seeded runs, the second with a wrong
        clock.
        """
        ours, theirs = _Side(before), _Side(after)
        reruns, noisy = list(map(_Side, nudged)), list(map(_Side, noise))
        for side in (theirs, *reruns, *noisy):
            side.follow(ours)
        settled: set[_Where] = set()
        numbers: Counter[_Where] = Counter()
        for seen in ours.rest:
            numbers[where := _where(seen.value)] += 1
            # Every run gives up its value here, also at a settled place, or they would get out of step.
            other, twins, pair = theirs.take(where), _taken(reruns, where), _taken(noisy, where)
            if other is None or where in settled or self._is_noise(seen.value, other.value, pair):
                continue
            if found := self._mismatch(seen, other, twins, numbers[where], ours.counts[where]):
                settled.add(where)
                found.step, found.occurrence = seen.value.step, numbers[where]
                yield found
        yield from self._of_counts(ours, theirs, reruns)

    def _is_noise(self, ours: CapturedValue, theirs: CapturedValue, pair: list[Seen]) -> bool:
        """Whether two arrays differ only in elements that the clock moves.

        Only an array that MindSpore did not make can hold times.
        """
        has_moved = len(pair) == 2 and pair[0].value.digest != pair[1].value.digest
        if not (has_moved and ours.kind in ("file", "printed")):
            return False
        values = ours, theirs, pair[0].value, pair[1].value
        if len({(each.shape, each.level) for each in values}) > 1:
            return False
        before, after, steady, disturbed = map(numbers_of, values)
        if before is None or after is None or steady is None or disturbed is None:
            return False
        if len({len(before), len(after), len(steady), len(disturbed)}) > 1:  # as only text can have
            self.tally.unjudged.append(f"{self._named(ours)} cannot be compared: the clock moves its words")
            return True
        if ((before != after) & (steady == disturbed)).any():
            return False
        moved = f"{int(np.sum(steady != disturbed))} of its {'words' if ours.dtype == 'str' else 'values'}"
        self.tally.set_aside.append(f"{self._named(ours)}: {moved}")
        return True

    def _mismatch(self, seen: Seen, other: Seen, reruns: list[Seen], number: int, of: int) -> Mismatch | None:
        ours, theirs = seen.value, other.value
        self.tally.note_pair(ours.step, ours.digest == theirs.digest)
        is_identical = (ours.digest, ours.dtype, ours.shape) == (theirs.digest, theirs.dtype, theirs.shape)
        if is_identical and not reruns:
            return None
        if self.is_settled and self.is_settled(ours):
            if ours.digest != theirs.digest:
                self._note_rounded(ours, theirs)
            return None
        # What a program reads has often been judged already, as a step's loss or a layer's output.
        if ours.kind in ("leave", "printed") and (ours.digest, theirs.digest) in self.tally.rounded_digests:
            return None
        place = self._named(ours, number if of > 1 else 0)
        # What rounding cannot move, it can move by a threshold; but only once it has moved something.
        reruns = reruns if is_float(ours) or self.tally.has_rounded else []
        if misfit := _misfit(ours, theirs):
            is_unstable = self.tally.has_rounded and len({each.value.shape for each in reruns}) > 1
            return Mismatch(place, misfit, _shown(ours), _shown(theirs), None, is_unstable)
        if ours.dtype == "str" and ours.kind == "file" and ours.digest != theirs.digest:
            return Mismatch(place, "other text", _shown(ours), _shown(theirs))
        try:
            apart = self.gauge.apart(seen, other, next(iter(reruns), None), reruns[1:])
        except NotKept:
            # Steps in the middle of a training that rounds otherwise are vouched for by its last ones.
            is_vouched_for = self.tally.has_drifted and ours.kind not in (*RESULTS, "file")
            unkept = self.tally.notes if is_vouched_for else self.tally.unjudged
            unkept.append(f"the golden keeps only a digest of {self._named(ours)}, and it differs")
            return None
        if apart and apart.gap.beyond:
            found = _described(place, ours, theirs, apart)
            found.illustrate = partial(self._illustrate, ours, theirs)
            found.may_jump = ours.kind in _OF_TRAINING
            found.is_of_values = ours.kind not in ("file", "printed")
            return found
        if ours.kind in (*RESULTS, "file") and ours.digest != theirs.digest and (ours.level or theirs.level):
            self.tally.notes.append(
                f"{self._named(ours)} was too long to keep whole, so its sums were compared"
            )
        if apart:
            self._note_rounded(ours, theirs)
            self.tally.has_grown |= self.tally.has_drifted and ours.kind != "gradients" and apart.gap.is_large
            self.tally.has_drifted |= ours.kind in _OF_TRAINING
            is_first = ours.step <= max(self.tally.identical_until, 1)
            if is_first and ours.kind in _OF_TRAINING and apart.gap.is_large:
                self.tally.jumped_at = ours.step
        return None

    def _illustrate(self, ours: CapturedValue, theirs: CapturedValue, difference: Difference) -> None:
        if math.prod(ours.shape) <= MAX_MAPPED and not (ours.level or theirs.level):
            before, after = numbers_of(ours), numbers_of(theirs)
            if before is not None and after is not None:
                illustrate_array(difference, before, after, ours.shape, self.gauge.tolerance_of(ours, theirs))

    def _note_rounded(self, ours: CapturedValue, theirs: CapturedValue) -> None:
        """Remember a pair that differs by rounding, to excuse the same numbers when they are printed."""
        self.tally.has_rounded = True
        if len(self.tally.rounded_digests) == _MAX_REMEMBERED:
            self.tally.rounded_digests.clear()
        self.tally.rounded_digests.add((ours.digest, theirs.digest))
        is_printable = ours.kind in RESULTS and math.prod(ours.shape) <= _MAX_PRINTED
        if is_printable and len(self.tally.rounded) < _MAX_REMEMBERED:
            before, after = numbers_of(ours), numbers_of(theirs)
            if before is not None and after is not None:
                self.tally.rounded += zip(before.tolist(), after.tolist(), strict=False)

    def _of_counts(self, ours: _Side, theirs: _Side, reruns: list[_Side]) -> Iterator[Mismatch]:
        """The places that the two runs did not reach equally often."""
        taken = set(theirs.partners.values())
        places = [
            (ours.firsts[where], ours.counts[where], theirs.partners.get(where)) for where in ours.counts
        ]
        places += [(theirs.firsts[where], 0, where) for where in theirs.counts if where not in taken]
        for first, before, partner in places:
            after = theirs.counts[partner] if partner else 0
            if self.is_settled and self.is_settled(first):
                continue
            self.tally.unpaired += abs(before - after)
            is_common = partner == _where(first) and before > 0
            if before != after and not self.is_cut and (not taken or _must_be_on_both(first, is_common)):
                counts = {each.counts[each.partners.get(_where(first), _where(first))] for each in reruns}
                is_unstable = self.tally.has_rounded and len(counts) > 1
                size = f"{before} values became {after}"
                was, became = (f"{number} values" if number else "(absent)" for number in (before, after))
                yield Mismatch(
                    self._named(first),
                    size,
                    was,
                    became,
                    is_unstable=is_unstable,
                    occurrence=min(before, after) + 1,
                )

    def _named(self, value: CapturedValue, number: int = 0) -> str:
        if self.prefix:
            return f"{self.prefix}[{value.name!r}]" if value.name else self.prefix
        parts = [_WORDING.get(value.kind, "{name}").format(name=value.name)]
        if value.kind in ("batch", "inputs", "forward", "gradients", "weights") and value.step:
            parts.append(f"step {value.step}")
        elif number:
            parts.append(f"number {number}")
        parts += [value.at] if value.at and not value.name.startswith(value.at) else []
        return ", ".join(parts) + (f", in {value.stream}" if value.stream else "")


def _must_be_on_both(value: CapturedValue, is_common: bool) -> bool:
    """Whether a value that only one run has is a difference.

    Many are not: releases copy inputs, and keep an optimizer's state, in their own ways. There the results
    decide.
    """
    if value.kind == "file" or value.role == TRAINABLE:
        return True
    if value.kind == "batch":
        return not value.is_worker  # which reads ahead
    return value.kind in ("forward", "metric") or (is_common and value.kind not in ("inputs", "init"))


def _taken(sides: list[_Side], where: _Where) -> list[Seen]:
    """The next value of each run at this place. Empty if the first run lacks it."""
    found = [side.take(where) for side in sides]
    return [each for each in found if each] if found and found[0] else []


def _in_order(values: Iterable[Seen]) -> Iterator[Seen]:
    """Workers' values come last, sorted by their sums: chance decides which worker gets which work."""
    of_workers: defaultdict[_Where, list[Seen]] = defaultdict(list)
    for seen in values:
        if seen.value.is_worker:
            of_workers[_where(seen.value)].append(seen)
        else:
            yield seen
    ordered = []
    for group in of_workers.values():
        # One worker's weights and gradients are the steps of a training, whose order counts.
        if len({seen.value.stream for seen in group}) > 1 or group[0].value.kind not in _OF_TRAINING:
            group.sort(key=_sum)
        ordered += group
    yield from ordered


def _sum(seen: Seen) -> tuple[tuple[int, ...], float, int]:
    numbers = numbers_of(seen.value)
    total = 0.0 if numbers is None else float(np.nan_to_num(numbers).sum(dtype=np.float64))
    return seen.value.shape, total, seen.value.digest


def _misfit(ours: CapturedValue, theirs: CapturedValue) -> str:
    if ours.dtype != theirs.dtype:
        return f"dtype {ours.dtype} became {theirs.dtype}"
    # Releases keep a loss or a counter as one element, or as none with a dimension.
    are_scalars = math.prod(ours.shape) == math.prod(theirs.shape) == 1 and ours.kind not in ("leave", "file")
    return "" if ours.shape == theirs.shape or are_scalars else f"shape {ours.shape} became {theirs.shape}"


def _described(place: str, ours: CapturedValue, theirs: CapturedValue, apart: Apart) -> Mismatch:
    gap, total = apart.gap, math.prod(ours.shape)
    if math.isnan(apart.before) and math.isnan(apart.after):
        size = "NaN or infinity in other places" if is_float(ours) else "other values"
        return Mismatch(place, size, _shown(ours), _shown(theirs), gap if is_float(ours) else None)
    what = "the update: " if apart.is_update else ""
    if not apart.is_whole:
        return Mismatch(
            place, f"{what}values differ by about {gap.size:.3g}", _shown(ours), _shown(theirs), gap
        )
    size = describe_gap(apart.before, apart.after)
    if total > 1 and not ours.dtype.startswith("complex"):
        size = f"{gap.beyond} of {total} values differ, the worst at {subscript(gap.at, ours.shape)} {size}"
    return Mismatch(place, what + size, _number(apart.before), _number(apart.after), gap)


def _number(number: float) -> str:
    return f"{number:.8g}" if isinstance(number, float) else str(number)


def _shown(value: CapturedValue) -> str:
    numbers = None if value.level or value.dtype == "str" else numbers_of(value)
    if numbers is None or not len(numbers):
        return f"{value.dtype} {value.shape} (digest {value.digest:08x})"
    start = [float(_number(each)) for each in numbers[:_PREVIEWED].astype(float).tolist()]
    more = "..." if math.prod(value.shape) > len(start) else ""
    return f"{value.dtype} {value.shape} {preview(start)}{more}"
