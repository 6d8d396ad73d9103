"""The rule that decides whether time or memory has risen, from runs that two targets made in turn.

Other work on the machine can only add time, and comes and goes. So a rise must show between the best runs of
the two targets, and also from pair to pair. The less clear it is, the more pairs it needs.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from statistics import median

from mscompat.base.settings import Settings
from mscompat.records.results import Quantity
from mscompat.records.usage import Usage

QUANTITIES: tuple[Quantity, ...] = ("CPU time", "elapsed time", "peak memory")
# How many pairs of runs it takes, with the first: if each is far beyond the threshold, if each is beyond it,
# and otherwise.
PLAIN_PAIRS, STEADY_PAIRS, MAX_PAIRS = 3, 4, 7
_SUSPICION = 0.7  # of the threshold's rise, as noise can make a true rise look smaller
_LEAST_WALL_RATIO = 1.15
_LEAST_AMOUNTS = {"CPU time": 0.01, "elapsed time": 0.01, "peak memory": 1.0}  # so that there is a ratio


class Answer(Enum):
    NO = "no"
    MAYBE = "maybe"  # another pair of runs is needed
    YES = "yes"


def amount(usage: Usage, quantity: Quantity) -> float:
    """In seconds or MB."""
    amounts = {"CPU time": usage.cpu, "elapsed time": usage.elapsed, "peak memory": usage.megabytes}
    return max(amounts[quantity], _LEAST_AMOUNTS[quantity])


def typical_ratio(before: Sequence[Usage], after: Sequence[Usage], quantity: Quantity) -> float:
    return median(
        amount(new, quantity) / amount(old, quantity) for old, new in zip(before, after, strict=True)
    )


@dataclass(frozen=True)
class Threshold:
    ratio: float
    seconds: float
    megabytes: float

    @classmethod
    def of(cls, settings: Settings) -> "Threshold":
        return cls(settings.cost_ratio, settings.cost_seconds, settings.cost_megabytes)

    def has_risen(self, before: Sequence[Usage], after: Sequence[Usage], quantity: Quantity) -> Answer:
        """The runs are paired by their position."""
        pairs = sorted(self._rise(old, new, quantity) for old, new in zip(before, after, strict=True))
        of_best, typical = self._rise(_best(before), _best(after), quantity), median(pairs)
        suspicious = 1 + (self.ratio - 1) * _SUSPICION
        if of_best < suspicious or (len(pairs) >= PLAIN_PAIRS and typical < suspicious):
            return Answer.NO
        if min(of_best, typical) >= self.ratio:
            is_plain = len(pairs) >= PLAIN_PAIRS and pairs[0] >= 2 * self.ratio
            is_steady = len(pairs) >= STEADY_PAIRS and pairs[0] >= self.ratio
            is_nearly_steady = len(pairs) >= MAX_PAIRS and pairs[1] >= math.sqrt(self.ratio)
            if is_plain or is_steady or is_nearly_steady:
                return Answer.YES
        is_below = len(pairs) >= PLAIN_PAIRS and max(of_best, typical) < self.ratio
        return Answer.NO if is_below or len(pairs) >= MAX_PAIRS else Answer.MAYBE

    def _rise(self, old: Usage, new: Usage, quantity: Quantity) -> float:
        """Their ratio; or 1, if the rise is too small to matter."""
        gained = amount(new, quantity) - amount(old, quantity)
        if quantity == "peak memory":
            matters = gained >= self.megabytes
        else:
            # MindSpore's idle threads spin, so CPU time can rise though nobody has to wait for longer.
            is_felt = new.wall >= max(old.wall + self.seconds, old.wall * min(_LEAST_WALL_RATIO, self.ratio))
            matters = is_felt and gained >= self.seconds
        return amount(new, quantity) / amount(old, quantity) if matters else 1.0


def _best(runs: Sequence[Usage]) -> Usage:
    cpu, wall, elapsed, megabytes = zip(*((r.cpu, r.wall, r.elapsed, r.megabytes) for r in runs), strict=True)
    return Usage(min(cpu), min(wall), min(elapsed), min(megabytes))
