"""Carry out `speed`: time each target against the one before it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby, pairwise
from pathlib import Path

from mscompat.base.errors import EXIT_DIFFERENT, EXIT_INCOMPLETE, EXIT_INTERRUPTED, UsageError, worst
from mscompat.base.settings import Settings
from mscompat.cases.model import Case
from mscompat.features.speed.by_layer import time_command
from mscompat.features.speed.metrics import (
    LEAST_ROUNDS,
    METRICS,
    OPERATOR_METRICS,
    WORKLOADS,
    Metric,
    against_target,
    is_settled,
)
from mscompat.features.speed.result import Sample, SpeedPair, Speeds, SpeedVerdict
from mscompat.features.speed.sampling import Samples, sample_case, sample_operators, sample_workload
from mscompat.records.results import FORMAT
from mscompat.run.search import ids_matching
from mscompat.targets.pool import open_targets
from mscompat.targets.spec import Spec, TargetSpecs
from mscompat.targets.target import Target

MAX_TARGETS = 32
MAX_CASES = 200
_EXIT_CODES = {
    SpeedVerdict.REGRESSED: EXIT_DIFFERENT,
    SpeedVerdict.INCONCLUSIVE: EXIT_INCOMPLETE,
    SpeedVerdict.NOT_RUN: EXIT_INCOMPLETE,
}

# Takes the targets, the number of the round, and the names of the metrics that still need samples.
Sampler = Callable[[Sequence[Target], int, Sequence[str]], list[Samples]]


def compare_speeds(
    specs: Sequence[Spec],
    cases: Sequence[Case],
    keyword: str | None,
    settings: Settings,
    rounds: int,
    say: Callable[[str], None],
) -> Speeds:
    """Time `cases`, which may be one command, or else the built-in metrics that `keyword` selects."""
    for spec in specs:
        if not spec.is_real:
            raise UsageError(f"{spec.name} has no speed of MindSpore's; name a release, a wheel or a Python")
    if len(specs) > MAX_TARGETS or len(cases) > MAX_CASES:
        raise UsageError(f"speed takes at most {MAX_TARGETS} targets and {MAX_CASES} cases")
    built_in = [] if cases else _selected(keyword)
    pairs = [SpeedPair(before.name, after.name) for before, after in pairwise(specs)]
    interrupted = False
    with open_targets(TargetSpecs(specs, settings), say) as pool:
        targets = pool.targets()
        try:
            if cases and cases[0].command:
                for pair, sides in zip(pairs, pairwise(targets), strict=True):
                    time_command(cases[0], sides, pair, settings, rounds, say)
            else:
                jobs = _jobs(cases, built_in, pool.scratch)
                for pair in pairs:
                    pair.measurements = [
                        metric.unjudged(SpeedVerdict.NOT_RUN, "interrupted")
                        for each, _ in jobs
                        for metric in each
                    ]
                for metrics, sampler in jobs:
                    say(f"timing {metrics[0].workload}")
                    _measure(targets, metrics, sampler, rounds, pairs)
        except KeyboardInterrupt:
            interrupted = True
    codes = [_EXIT_CODES.get(each.verdict, 0) for pair in pairs for each in pair.measurements]
    exit_code = EXIT_INTERRUPTED if interrupted else worst(codes)
    return Speeds(FORMAT, [target.info for target in targets], pairs, interrupted, exit_code)


def _selected(keyword: str | None) -> list[Metric]:
    metrics = [*METRICS, *OPERATOR_METRICS]
    if not keyword:
        return metrics
    names = ids_matching(keyword, [Case(each.name, "absent") for each in metrics])
    if not names:
        raise UsageError(f"no measurement matches -k {keyword!r}; they have names such as 'conv 3x3 forward'")
    return [each for each in metrics if each.name in names]


def _jobs(cases: Sequence[Case], built_in: list[Metric], scratch: Path) -> list[tuple[list[Metric], Sampler]]:
    def for_all(sample: Callable[[Sequence[Target], int], list[Sample | str]]) -> Sampler:
        """One sample serves all the metrics of a workload."""
        return lambda targets, number, names: [dict.fromkeys(names, each) for each in sample(targets, number)]

    if cases:
        return [([Metric(case.id, case.id, "ms")], for_all(partial(sample_case, case))) for case in cases]
    samplers = {name: for_all(partial(sample_workload, name, scratch)) for name in WORKLOADS}
    samplers["operators"] = partial(sample_operators, scratch)
    return [
        (list(metrics), samplers[name]) for name, metrics in groupby(built_in, lambda each: each.workload)
    ]


def _measure(
    targets: Sequence[Target], metrics: list[Metric], sampler: Sampler, rounds: int, pairs: list[SpeedPair]
) -> None:
    """Put each measurement in its place in `pairs`. Only what needs more rounds is sampled again."""
    names = [target.info.name for target in targets]
    places = {each.metric: place for place, each in enumerate(pairs[0].measurements)}
    samples: defaultdict[tuple[int, str], list[Sample]] = defaultdict(list)  # by target and metric
    failures = {
        (at, metric.name): f"{names[at]} could not be set up"
        for at, target in enumerate(targets)
        if target.info.error
        for metric in metrics
    }
    unsettled = [(at, metric) for at in range(len(pairs)) for metric in metrics]
    for number in range(rounds):
        wanted = [
            (at, m.name) for at, m in unsettled if not failures.keys() & {(at, m.name), (at + 1, m.name)}
        ]
        sides = sorted({side for at, _ in wanted for side in (at, at + 1)})
        parts = list(dict.fromkeys(name for _, name in wanted))
        taken = sampler([targets[at] for at in sides], number, parts) if wanted else []
        for at, by_metric in zip(sides, taken, strict=True):
            for name, sample in by_metric.items():
                if isinstance(sample, str):
                    failures[at, name] = f"on {names[at]}: {sample}"
                else:
                    samples[at, name].append(sample)
        for at, metric in list(unsettled):
            before, after = (at, metric.name), (at + 1, metric.name)
            if failure := failures.get(before) or failures.get(after):
                found = metric.unjudged(SpeedVerdict.NOT_RUN, failure)
            elif number + 1 >= LEAST_ROUNDS:
                found = against_target(metric, samples[before], samples[after])
            else:
                continue
            pairs[at].measurements[places[metric.name]] = found
            if is_settled(found):
                unsettled.remove((at, metric))
