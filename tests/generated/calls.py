"""Give the calls that `discover` generates to a real release and to the reference."""

import json
import os
import subprocess
from collections import Counter
from pathlib import Path

import msgspec
import numpy as np

from harness import CHECKOUT, reference_environment
from mscompat.base.settings import Settings
from mscompat.cases.model import Options
from mscompat.features.discover.outcomes import CallOutcome, OutcomeJudge
from mscompat.features.discover.running import SERVERS, CallRunner, surface_of
from mscompat.features.discover.surface import families_of, stem_of
from mscompat.features.discover.sweeping import Batch, Sweep
from mscompat.judge.arrays import tolerance_for
from mscompat.probe.modelling import REFERENCE, RELEASE_VARIABLE, REPORT_VARIABLE
from mscompat.targets.pool import open_targets
from mscompat.targets.spec import TargetSpecs, parse_target

NAMES_IN_A_BATCH = 40
JUDGE = OutcomeJudge(tolerance_for(Options(), Settings(), "CPU"))
# `discover` judges a result by its own size. But a kernel's `exp(x) - 1` errs by the rounding of 1, which the
# reference does not model.
NEAR_ZERO = {"float16": 1e-3, "float32": 1e-5}


class Reference:
    def __init__(self, release, folder):
        self.answers = {}  # by code; None if it is declined
        self._variables = os.environ | {
            "PYTHONPATH": os.pathsep.join([REFERENCE, str(CHECKOUT / "compat")]),
            RELEASE_VARIABLE: release,
            REPORT_VARIABLE: str(folder / "declined"),
        }

    def ask(self, codes):
        if new := [each for each in dict.fromkeys(codes) if each not in self.answers]:
            script = Path(__file__).with_name("on_reference.py")
            command = [reference_environment() / "bin/python", "-P", script]
            lines = subprocess.check_output(command, input=json.dumps(new), env=self._variables, text=True)
            outcomes = (msgspec.json.decode(each, type=CallOutcome | None) for each in lines.splitlines())
            self.answers.update(zip(new, outcomes, strict=True))
        return [self.answers[each] for each in codes]

    def names_among(self, paths):
        """Python looks an operator up for itself, so the reference has no chance to decline its name."""
        codes = [
            "result = 0" if path.endswith("__") else f"result = {'ms.' * path.startswith('Tensor')}{path}"
            for path in paths
        ]
        return [path for path, found in zip(paths, self.ask(codes), strict=True) if found and found.ran]


class ReferenceRunner:
    """Where the reference declines a call, it gives the real outcome, so that only wrong answers differ."""

    def __init__(self, reference, real):
        self._reference, self._real = reference, real

    def examples(self, families):
        return [[] for _ in families]

    def run(self, codes, disturbance=0):
        codes = list(codes)
        pairs = zip(self._reference.ask(codes), self._real.run(codes, disturbance), strict=True)
        return [own or real for own, real in pairs]


def wrong_answers(release, folder):
    """Gives (code, real outcome, the reference's) for each, and counts of the calls."""
    wrong, counts = [], Counter()
    with open_targets(TargetSpecs([parse_target(release, Settings())], Settings()), servers=SERVERS) as pool:
        (target,) = pool.targets()
        members = {each.path: each for each in surface_of(target).members if not each.left_out}
        names = Reference(release, folder).names_among(list(members))
        for start in range(0, len(names), NAMES_IN_A_BATCH):
            real, reference = CallRunner(target, folder / str(start)), Reference(release, folder)
            for each in _differing(_batch(names[start : start + NAMES_IN_A_BATCH], members), real, reference):
                if _is_near_zero(*each[1:]):
                    counts["rounding near 0"] += 1
                else:
                    wrong.append(each)
            counts.update("answered" if each else "declined" for each in reference.answers.values())
    return wrong, counts


def _batch(names, members):
    families = families_of(members.values())
    documented = {path: None for each in names for path in families[stem_of(each)] if path in members}
    relatives = {path: families[stem_of(path)] for path in documented}
    return Batch(0, [(members[each],) * 2 for each in names], relatives, ([*documented], []), "CPU")


def _differing(batch, real, reference):
    sweep = Sweep(batch, [real, ReferenceRunner(reference, real)], JUDGE)
    calls = [each.call for each in sweep.run().disagreements if each.is_repeated]
    # For `discover` any two refusals are alike, but the reference promises MindSpore's types of error.
    calls += [
        call for call, before, after in sweep.tried.values() if before.error and before.error != after.error
    ]
    # Some builds fail on a call only after another in the same process.
    alone = ((call, real.last_of([call.code]), *reference.ask([call.code])) for call in dict.fromkeys(calls))
    return [
        (call.code, outcome, own)
        for call, outcome, own in alone
        if own and (JUDGE.symptom(call, outcome, own) or outcome.error != own.error)
    ]


def _is_near_zero(real, own):
    def kind(outcome):
        return outcome.layout, [(leaf.dtype, leaf.shape) for leaf in outcome.leaves]

    return (real.ran and kind(real) == kind(own)) and all(
        np.allclose(one.array, other.array, 0, NEAR_ZERO.get(one.dtype, 0), equal_nan=True)
        for one, other in zip(real.leaves, own.leaves, strict=True)
    )
