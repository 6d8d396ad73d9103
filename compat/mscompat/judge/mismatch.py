"""A difference, with what decides whether reruns could explain it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from msgspec import Struct

from mscompat.judge.arrays import Gap
from mscompat.records.results import Difference


class Mismatch(Struct):
    place: str
    size: str
    before: str
    after: str
    gap: Gap | None = None  # if it is of numbers
    is_unstable: bool = False  # nudged runs of one target differ there as much
    is_of_values: bool = False  # that MindSpore computed, in which there is no noise
    may_jump: bool = False  # it is a gradient or an update: one rounding across a threshold can move it far
    step: int = 0  # of training, if it is of a captured value
    occurrence: int = 0  # of a captured value among those from its place, from 1
    illustrate: Callable[[Difference], None] | None = None  # adds what takes time, and is only for a reader

    @property
    def is_swamped(self) -> bool:
        return self.is_unstable or bool(self.gap and self.gap.is_swamped)

    @property
    def is_clear(self) -> bool:
        return self.gap is None or self.gap.is_clear

    def difference(self, is_illustrated: bool = False) -> Difference:
        plain = Difference(self.place, self.size, self.before, self.after)
        if is_illustrated and self.illustrate:
            self.illustrate(plain)
        return plain


@dataclass
class Tally:
    """What a comparison has met so far, beside its mismatches. Later values are judged in the light of it."""

    has_rounded: bool = False  # some floats differed, by no more than rounding
    has_drifted: bool = False  # and they were weights
    has_grown: bool = False  # after that, a gap was excused that is large enough to hide a late fault
    jumped_at: int = 0  # the first step that is not identical, if a large gap in its gradients was excused
    rounded: list[tuple[float, float]] = field(default_factory=list)  # those that a program might print
    rounded_digests: set[tuple[int, int]] = field(default_factory=set)
    identical_until: int = 0  # the step of the first value that is not identical, or else of the last
    has_differed: bool = False
    has_paired: bool = False
    unpaired: int = 0
    set_aside: list[str] = field(default_factory=list)
    unjudged: list[str] = field(default_factory=list)  # results that differ, and were not kept
    notes: list[str] = field(default_factory=list)

    def note_pair(self, step: int, is_identical: bool) -> None:
        self.has_paired = True
        if not self.has_differed:
            self.identical_until = max(step, self.identical_until) if is_identical else step
            self.has_differed = not is_identical
