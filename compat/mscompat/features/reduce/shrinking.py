"""Apply the passes to a draft until none can make it smaller, or the time is up."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

from mscompat.features.reduce import smaller_code, smaller_inputs
from mscompat.features.reduce.draft import Draft
from mscompat.features.reduce.trying import DraftTester, Specimen

Pass = Callable[[Specimen], Iterator[Draft]]

# Those that make each later run cheaper come first.
PASSES: tuple[Pass, ...] = (
    smaller_code.unused_definitions,
    smaller_inputs.seeded_values,
    smaller_code.fewer_statements,
    smaller_inputs.smaller_sizes,
    smaller_code.bypassed_statements,
    smaller_code.fewer_arguments,
    smaller_code.simpler_expressions,
    smaller_code.flatter_statements,
    smaller_code.smaller_numbers,
    smaller_inputs.few_drawn_values,
    smaller_inputs.fewer_axes,
    smaller_inputs.simpler_values,
)
_LAST_PASS_SECONDS = 30


class Shrinker:
    """`steps` has the first draft and each smaller one, so it is of use even if `run` is interrupted."""

    def __init__(self, tester: DraftTester, first: Specimen, on_step: Callable[[Specimen], None]) -> None:
        self.tester, self._on_step = tester, on_step
        self.steps = [first]
        self.is_finished = False  # no pass can do more

    def run(self, seconds: float) -> None:
        deadline, count = time.monotonic() + seconds, 0
        while count < len(self.steps) and time.monotonic() < deadline:
            count = len(self.steps)
            for each in PASSES:
                self._apply(each, deadline)
        self.is_finished = time.monotonic() < deadline
        for each in (smaller_code.shorter_output, smaller_code.renumbered_names):
            self._apply(each, time.monotonic() + _LAST_PASS_SECONDS)

    def _apply(self, changes: Pass, deadline: float) -> None:
        """After a success, the changes before it are not tried again until the next round."""
        start, first = 0, self.steps[0]
        while True:
            # Each is held to the first draft's gap, or the gap could dwindle step by step.
            best = self.steps[-1]
            model = replace(best, symptom=first.symptom)
            found = self.tester.first_like(islice(changes(best), start, None), model, deadline)
            if found is None:
                return
            start += found[0]
            self.steps.append(found[1])
            self._on_step(found[1])
