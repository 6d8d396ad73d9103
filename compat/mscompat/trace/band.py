"""How far rounding alone carries a run, as runs of the same target with nudged weights show it."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np

from mscompat.trace.gaps import measure
from mscompat.trace.inside.sketch import Array
from mscompat.trace.pairing import Follower
from mscompat.trace.reading import Layout, Record

MARGIN = 10  # a few nudged runs are a small sample of what rounding can do


class Band:
    def __init__(self, nudged: Iterable[Iterator[Record]]) -> None:
        self._followers = [Follower(each) for each in nudged]
        self._slots: dict[tuple[str, str], int] = {}
        self._widest = np.zeros(0)
        self._slots_of = lru_cache(maxsize=256)(self._assign_slots)

    def spread(self, record: Record) -> Array:
        """By field, the widest gap to a nudged run so far. Give it every record, in order."""
        slots = self._slots_of(record.layout)
        for follower in self._followers:
            if twin := follower.counterpart(record):
                gaps = measure(record, twin)
                gaps.gap[list(gaps.alignment.misfits)] = 0
                self._widest[slots] = np.maximum(self._widest[slots], gaps.gap)
            follower.passed()
        spread: Array = self._widest[slots]
        return spread

    def _assign_slots(self, layout: Layout) -> Array:
        slots = [self._slots.setdefault((layout.kind, each.name), len(self._slots)) for each in layout.fields]
        if len(self._slots) > len(self._widest):
            self._widest = np.pad(self._widest, (0, len(self._slots)))
        return np.array(slots, int)
