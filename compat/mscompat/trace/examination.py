"""Decide whether what differs between two runs is a divergence, an unseeded script, or rounding.

Rounding is measured by nudged runs of the first target. They come in pairs that move every weight in opposite
ways, so that a value which the second target rounds across a threshold is pushed across it by one of them.
"""

import math
from dataclasses import dataclass, field, replace

from mscompat.errors import SetupError
from mscompat.trace.gaps import Floors
from mscompat.trace.inside.orders import Orders
from mscompat.trace.inside.steering import stored_bytes
from mscompat.trace.runs import Run, Runner
from mscompat.trace.search import Finding, Search, search

_NUDGE = 0.1  # of the relative tolerance, and at least:
_LEAST_NUDGE = 1e-6
_PAIRS = 3  # that must fail to explain a finding, unless it is clear
_SHORT_PAIRS = 4  # after which every pair runs to the end
_ITEM_BYTES = {"float16": 2, "float64": 8, "int64": 8}


@dataclass
class Examination:
    """Of one run of each target. Reruns of either get `steering`."""

    runner: Runner
    floors: Floors
    ours: Run
    theirs: Run
    steering: Orders
    nudged: list[Run] = field(default_factory=list)
    finding: Finding | None = None
    unseeded: tuple[Finding, Run] | None = None
    _repeat: Run | None = None

    def search(self) -> Search:
        return search(self.ours, self.theirs, self.floors, self.nudged)

    def settle(self, first: Finding, *, trusts_later_jumps: bool) -> None:
        """`first` is the first gap beyond the tolerance.

        Once two free runs have drifted apart, they may meet different thresholds, and a jump proves nothing.
        """
        if self._is_unseeded(first, only_outright=True):
            return
        found: Finding | None = first
        while found and not found.is_beyond_rounding:
            pairs = sum(run.limit >= found.step for run in self.nudged) // 2
            is_trusted = trusts_later_jumps or found.has_crept or found.position == first.position
            if pairs >= (_PAIRS if is_trusted and not found.is_clear else 1):
                found = found if is_trusted else None
                break
            is_short = pairs > 0 or not (self.nudged or first.has_crept)
            is_short &= len(self.nudged) < 2 * _SHORT_PAIRS
            self._add_pair(first, found.step if is_short else None)
            found = self.search().finding
        if found and found.position != first.position and not (trusts_later_jumps or found.has_crept):
            found = None
        if found and not self._is_unseeded(found, only_outright=False):
            self.finding = found

    def held(self) -> "tuple[Examination, int] | None":
        """Run both again, with the second's weights set to the first's every so many steps.

        Rounding then has no time to grow, and cannot hide a cause that acts late.
        """
        anchors, every = _anchors(self.ours, self.runner.store_bytes)
        if not anchors:
            return None
        limit = min(self.ours.limit, self.theirs.limit)
        steering = replace(self.steering, anchors=anchors, finish_passes=True, steps=self.ours.orders.steps)
        steering = replace(steering, steps=limit) if limit <= self.ours.last_step else steering
        ours = self._run(0, "keeping its weights", replace(steering, keep=("anchors",)))
        steering = replace(steering, take=(*steering.take, "anchors"))
        theirs = self._run(1, "running it from the first target's weights, step by step", steering)
        return Examination(
            self.runner, self.floors, ours, theirs, replace(steering, finish_passes=False)
        ), every

    def _is_unseeded(self, found: Finding, *, only_outright: bool) -> bool:
        if not self._repeat or self._repeat.limit < found.step:
            orders = replace(self.steering, steps=found.step, finish_passes=found.stage == "data")
            self._repeat = self._run(0, "checking that it repeats itself", orders)
        own = search(self.ours, self._repeat, self.floors, self.nudged).finding
        if own and own.position <= found.position:
            is_outright = own.rounded_from is None and own.stage != "update"
            if is_outright or not only_outright:
                self.unseeded = own, self._repeat
        return self.unseeded is not None

    def _add_pair(self, first: Finding, steps: int | None) -> None:
        size = max(_NUDGE * self.floors.rtol, _LEAST_NUDGE)
        start = first.step if first.rounded_from is None else first.rounded_from
        orders = replace(self.steering, steps=steps, nudge_seed=len(self.nudged), nudge_from=start)
        for sign in (1, -1):
            self.nudged.append(
                self._run(0, "measuring how rounding grows", replace(orders, nudge=sign * size))
            )

    def _run(self, side: int, why: str, orders: Orders) -> Run:
        limits = [each for each in (orders.steps, self.steering.steps) if each is not None]
        run = self.runner.run(side, why, replace(orders, steps=min(limits, default=None)))
        if run.is_full:
            raise SetupError("the reruns that tell drift from a divergence need more room; raise --disk")
        return run


def _anchors(run: Run, room: int) -> tuple[tuple[int, ...], int]:
    """The steps whose weights there is room for, those before an evaluation first; and their spacing."""
    evaluated, size, layouts = set(), 0, set()
    for record in run.records():
        if record.stage == "eval":
            evaluated.add(record.step)
        elif record.kind == "weights" and record.layout not in layouts:
            layouts.add(record.layout)
            sizes = [math.prod(each.shape) * _ITEM_BYTES.get(each.dtype, 4) for each in record.layout.fields]
            size = max(size, stored_bytes(sizes))
    count = room // size if size else 0
    if count >= run.last_step:
        return tuple(range(1, run.last_step + 1)), 1
    if count < 2:
        return (), 0
    before_evaluations = sorted(evaluated, reverse=True)[:: math.ceil(len(evaluated) / (count // 2)) or 1]
    every = (
        math.ceil(run.last_step / (count - len(before_evaluations))) | 1
    )  # odd, as networks may take turns
    return tuple(sorted({*before_evaluations, *range(every, run.last_step + 1, every)})), every
