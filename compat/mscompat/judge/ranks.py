"""Say which processes of a distributed run differ."""

import re
from collections import Counter
from collections.abc import Iterable

from mscompat.protocol.ranks import rank_of
from mscompat.records.observation import Capture
from mscompat.records.results import RankResult
from mscompat.targets.captures.records import streams_in
from mscompat.targets.captures.values import values_of

_IN_PLACE = re.compile(r"(?:, in|^output of) rank (\d+)\b")


def rank_at(place: str) -> int | None:
    """For the place of a difference."""
    found = _IN_PLACE.search(place)
    return int(found[1]) if found else None


def rank_results(captures: Iterable[Capture], differing: set[int | None]) -> list[RankResult]:
    counts = list(map(_values_by_rank, captures))
    ranks = sorted({rank for each in (*counts, differing) for rank in each if rank is not None})
    return [RankResult(rank, min(each[rank] for each in counts), rank in differing) for rank in ranks]


def _values_by_rank(capture: Capture) -> Counter[int | None]:
    if capture.folder and all(rank_of(each.name) is None for each in streams_in(capture.folder)):
        return Counter()  # and a long run need not be read again
    by_stream = Counter(seen.value.stream for seen in values_of(capture))
    counts: Counter[int | None] = Counter()
    for stream, number in by_stream.items():
        counts[rank_of(stream)] += number
    return counts
