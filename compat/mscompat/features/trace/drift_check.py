"""Decide whether a finding is a divergence, an unseeded script, or rounding that has grown into drift.

Rounding is measured by nudged runs of the first target. They come in pairs that move every weight in opposite
ways: if the second target rounds a value across a threshold, one of the pair pushes it across too.
"""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from mscompat.base.errors import SetupError
from mscompat.features.trace.runs import TracedRun, TraceRunner
from mscompat.features.trace.search import DivergenceSearch, TraceFinding, search
from mscompat.judge.captured_gaps import Gauge
from mscompat.judge.reruns import SEED
from mscompat.probe.capture.steering import CONTROL, NUDGE, stored_bytes
from mscompat.protocol.job import CaptureOptions

_NUDGE_SHARE = 0.1  # of the relative tolerance, if that is more than `compare` nudges by
_PAIRS = 3  # that must fail to explain a finding, unless it is far beyond the band
_SHORT_PAIRS = 4  # may stop at the finding's step; later pairs run to the end
_DROPOUT_REPEATS = 3  # on each target
_ITEM_BYTES = {"float16": 2, "float64": 8, "int64": 8}


class Unseeded(NamedTuple):
    """Where two runs of one target differ."""

    finding: TraceFinding
    run: TracedRun
    repeat: TracedRun


@dataclass
class DriftCheck:
    """One run of each target, and the reruns that judge them. `settle` sets `finding` or `unseeded`."""

    runner: TraceRunner
    gauge: Gauge
    ours: TracedRun
    theirs: TracedRun
    rerun_options: CaptureOptions
    held_every: int | None = None  # the spacing of the anchors; None for free runs, which have none
    nudged: list[TracedRun] = field(default_factory=list)
    finding: TraceFinding | None = None
    unseeded: Unseeded | None = None
    _repeat: TracedRun | None = None

    def search(self) -> DivergenceSearch:
        return search(self.ours, self.theirs, self.gauge, self.nudged)

    def settle(self, first: TraceFinding) -> None:
        """Add nudged runs until they explain each gap, or one is left. `first` is the first of those gaps."""
        if self._is_unseeded(first, only_beyond_rounding=True) or self._moves_under_any_nudge(first):
            return
        found: TraceFinding | None = first
        while found and not found.is_beyond_rounding:
            pairs = sum(run.limit >= found.step for run in self.nudged) // 2
            if pairs >= (_PAIRS if self._counts(found, first) and not found.is_far_beyond_band else 1):
                break
            is_short = pairs > 0 or not (self.nudged or first.has_crept)
            self._add_nudged_pair(
                first, found.step if is_short and len(self.nudged) < 2 * _SHORT_PAIRS else None
            )
            found = self.search().finding
        if found and self._counts(found, first) and not self._is_unseeded(found, only_beyond_rounding=False):
            self.finding = found

    def check_dropout(self) -> None:
        """Repeat both targets, to see whether Dropout makes one differ from itself.

        On the CPU its masks depend on how the kernel splits its work, which depends on timing. Two runs often
        agree even so, and one repeat could leave a false finding, or a band so wide that it hides all.
        """
        found = self.finding
        for _ in range(_DROPOUT_REPEATS if found else 1):
            for run in (self.ours, self.theirs):
                options = replace(self.rerun_options, steps=found.step if found else None)
                repeat = self._run(run.side, "checking that Dropout repeats itself", options)
                self.unseeded = self._unlike_itself(run, repeat, up_to=found)
                if self.unseeded:
                    return
                repeat.discard()

    def seed_helps(self) -> bool:
        """Whether the target that differs from itself stops doing so once its random state is fixed."""
        assert self.unseeded
        found, side = self.unseeded.finding, self.unseeded.run.side
        if self.runner.request.seed is not None:
            return False
        options = replace(self.rerun_options, steps=max(found.step, 1), seed=SEED)
        first, *others = (self._run(side, "checking whether a seed helps", options) for _ in range(3))
        return not any(self._unlike_itself(first, each) for each in others)

    def held(self) -> "DriftCheck":
        """Run both again, with the second's weights set to the first's every so many steps.

        Rounding then has no time to grow, and cannot hide a cause that acts late.
        """
        anchors, every = _choose_anchors(self.ours, self.runner.store_bytes)
        if not anchors:
            raise SetupError("the runs drift apart, and checking that needs their weights kept; raise --disk")
        options = replace(self.rerun_options, anchors=anchors, spaced_until=0)
        keeping = replace(options, keep=("anchors",), finish_passes=True)
        taking = replace(options, take=(*options.take, "anchors"))
        ours = self._run(0, "keeping its weights", keeping)
        theirs = self._run(1, "stepping from the kept weights", replace(taking, finish_passes=True))
        return DriftCheck(self.runner, self.gauge, ours, theirs, taking, every)

    def _counts(self, found: TraceFinding, first: TraceFinding) -> bool:
        """Whether a finding can be reported from these runs.

        In free runs a later jump cannot: once rounding has parted them, they cross thresholds at other steps.
        """
        is_first = found.position == first.position and (found.pair.gaps or found.rounded_from is None)
        return bool(is_first or found.has_crept or self.held_every)

    def _is_unseeded(self, found: TraceFinding, *, only_beyond_rounding: bool) -> bool:
        if not self._repeat or self._repeat.limit < found.step:
            options = replace(self.rerun_options, steps=found.step, finish_passes=found.stage == "data")
            self._repeat = self._run(0, "checking that it repeats itself", options)
        own = search(self.ours, self._repeat, self.gauge, self.nudged).finding
        if (
            own
            and own.position <= found.position
            and (self._exceeds_own_rounding(own, 0) or not only_beyond_rounding)
        ):
            self.unseeded = Unseeded(own, self.ours, self._repeat)
        return self.unseeded is not None

    def _moves_under_any_nudge(self, first: TraceFinding) -> bool:
        """Whether a nudge that changes no number moves the result.

        A result that comes from uninitialised memory may repeat, and yet move under nudges as rounding does.
        """
        is_sudden = first.is_large and first.rounded_from is None
        if is_sudden and not (first.is_beyond_rounding or self.held_every):
            options = replace(self.rerun_options, steps=first.step, nudge=CONTROL)
            control = self._run(0, "checking that it repeats itself", options)
            self.unseeded = self._unlike_itself(self.ours, control, up_to=first)
        return self.unseeded is not None

    def _unlike_itself(
        self, run: TracedRun, repeat: TracedRun, up_to: TraceFinding | None = None
    ) -> Unseeded | None:
        """Where two runs of one target differ by more than rounding, unless that comes after `up_to`."""
        own = search(run, repeat, self.gauge).finding
        if own is None or (up_to and own.position > up_to.position):
            return None
        return Unseeded(own, run, repeat) if self._exceeds_own_rounding(own, run.side) else None

    def _exceeds_own_rounding(self, own: TraceFinding, side: int) -> bool:
        """Whether a target differs from itself by more than its threads' rounding, which a CPU lacks."""
        is_exact = self.runner.endpoints[side].info.device == "CPU"
        return own.rounded_from is None and (own.stage != "update" or own.is_large or is_exact)

    def _add_nudged_pair(self, first: TraceFinding, steps: int | None) -> None:
        dtype = "float16" if self.gauge.computes_in_half else "float32"
        size = max(_NUDGE_SHARE * self.gauge.tolerance.of(dtype).rtol, NUDGE)
        start = first.step if first.rounded_from is None else first.rounded_from
        options = replace(self.rerun_options, steps=steps, nudge_seed=len(self.nudged), nudge_from=start)
        for sign in (1, -1):
            self.nudged.append(
                self._run(0, "measuring how rounding grows", replace(options, nudge=sign * size))
            )

    def _run(self, side: int, why: str, options: CaptureOptions) -> TracedRun:
        limits = [each for each in (options.steps, self.rerun_options.steps) if each is not None]
        run = self.runner.run(side, why, replace(options, steps=min(limits, default=None)))
        if run.is_full:
            raise SetupError("the reruns that tell drift from a divergence need more room; raise --disk")
        return run


def _choose_anchors(run: TracedRun, room: int) -> tuple[tuple[int, ...], int]:
    """The steps after which the second run is given the first one's weights, and their spacing.

    That is every step, if there is room. If not, steps before an evaluation come first.
    """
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
    # Odd, so that two networks which train in turn, as in a GAN, both get their weights.
    every = math.ceil(run.last_step / (count - len(before_evaluations))) | 1
    return tuple(sorted({*before_evaluations, *range(every, run.last_step + 1, every)})), every
