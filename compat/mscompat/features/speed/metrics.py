"""What is measured, and how samples become a verdict: against another target, or against a baseline.

A verdict rests on the 95% confidence interval of a ratio, never on the ratio alone. The statistics work on
logarithms, so that twice as slow and twice as fast are equally far from "same".
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, geometric_mean, stdev
from typing import Literal, NamedTuple

from mscompat.features.speed.result import Measurement, Sample, SpeedVerdict

ALARM = 1.10  # a regression's whole interval lies above this
ALL_CLEAR = 1.15  # "same" has its whole interval within this, either way
# For an operator, both are so much higher. Its time moves with where its arrays happen to lie in memory, and
# among so many measurements a few would otherwise always be inconclusive.
OPERATOR_LEEWAY = 1.3

LEAST_ROUNDS = 5
ALARM_ROUNDS = 8  # an alarm is confirmed by further rounds, where the limit allows them
_QUIET_SHARE = 0.9
# Sharing a core may cost a workload's many threads more CPU time than it costs the calibration.
_CROWDING_ALLOWANCE = 0.12
_NOISY = "too noisy to tell"
_BY_CPU_TIME = "in CPU time, as the machine was busy"
_WAITING_UNSEEN = "the machine was too busy to show added waiting"

# How strongly a workload's time follows the calibration's, until the samples show it: 1 is in proportion,
# and 0 is not at all, as where a thread spins until the scheduler's next tick.
_LIKELY_SLOPE, _SLOPE_DOUBT, _LEAST_SLOPE_DOUBT = 0.8, 0.4, 0.1
_CALIBRATION_NOISE = 0.05  # a spread that may be the calibration's own, and so says nothing of the slope
_STUDENT = (12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23)  # for 1 to 10 degrees of freedom


class Ratio(NamedTuple):
    """New over old, with its confidence interval. Above 1 is worse."""

    value: float
    low: float
    high: float

    @property
    def verdict(self) -> SpeedVerdict:
        return self.verdict_with(1.0)

    def verdict_with(self, leeway: float) -> SpeedVerdict:
        alarm, all_clear = ALARM * leeway, ALL_CLEAR * leeway
        if self.low > alarm:
            return SpeedVerdict.REGRESSED
        if self.high < 1 / alarm:
            return SpeedVerdict.IMPROVED
        if self.high >= all_clear:
            return SpeedVerdict.INCONCLUSIVE
        return SpeedVerdict.SAME if self.low > 1 / all_clear else SpeedVerdict.NO_WORSE


@dataclass(frozen=True)
class Metric:
    name: str
    workload: str
    unit: Literal["rows/s", "ms", "MB"]
    leeway: float = 1.0

    def value(self, samples: Sequence[Sample]) -> float:
        if self.unit == "MB":
            return geometric_mean(each.megabytes for each in samples)
        seconds = geometric_mean(each.wall for each in samples)
        return 1 / seconds if self.unit == "rows/s" else seconds * 1000

    def unjudged(self, verdict: SpeedVerdict, reason: str, samples: Sequence[Sample] = ()) -> Measurement:
        after = self.value(samples) if samples else None
        return Measurement(self.name, self.unit, verdict, after=after, rounds=len(samples), reason=reason)


METRICS = (
    Metric("pipeline throughput", "pipeline", "rows/s"),
    Metric("pipeline peak memory", "pipeline", "MB"),
    Metric("step time", "training", "ms"),
    Metric("training peak memory", "training", "MB"),
)
WORKLOADS = {
    workload: [metric for metric in METRICS if metric.workload == workload]
    for workload in ("pipeline", "training")
}
# The code of each is in probe/tasks/operators.py. Only `speed` times them, so no history has them.
OPERATORS = (
    *("conv 3x3", "conv 1x1", "depthwise conv", "matmul", "batch matmul", "batch norm", "layer norm"),
    *("max pool", "softmax", "relu", "gelu", "add", "power", "mean", "transpose", "embedding"),
)
OPERATOR_METRICS = [
    Metric(f"{name} {direction}", "operators", "ms", OPERATOR_LEEWAY)
    for name in OPERATORS
    for direction in ("forward", "backward")
]


def is_quiet(samples: Sequence[Sample]) -> bool:
    """Whether other processes left the core nearly alone."""
    return _share(samples) >= _QUIET_SHARE


def is_settled(measurement: Measurement) -> bool:
    """Whether more rounds would be wasted."""
    if measurement.verdict == SpeedVerdict.REGRESSED or measurement.reason == _WAITING_UNSEEN:
        return measurement.rounds >= ALARM_ROUNDS
    return measurement.reason != _NOISY


def against_target(metric: Metric, before: Sequence[Sample], after: Sequence[Sample]) -> Measurement:
    """Compare two targets that were timed in turn. The samples are paired by round."""

    def ratio_of(field: str) -> Ratio:
        return paired_ratio(
            [getattr(each, field) for each in before], [getattr(each, field) for each in after]
        )

    if metric.unit == "MB":
        return _measurement(metric, before, after, ratio_of("megabytes"))
    wall = ratio_of("wall")
    measurement = _measurement(metric, before, after, wall)
    if is_quiet(after) or measurement.verdict == SpeedVerdict.REGRESSED:
        return measurement
    cpu = ratio_of("cpu")
    if metric.workload == "operators":  # which wait for nothing, so CPU time shows all
        return _measurement(metric, before, after, cpu, _BY_CPU_TIME)
    if cpu.verdict == SpeedVerdict.REGRESSED:
        return _measurement(metric, before, after, cpu, _BY_CPU_TIME)
    # Other processes stretch a target's work but not its sleeps, which makes added sleeps look small.
    undiluted = 1 + (wall.high - 1) / _share(after)
    if wall.verdict != SpeedVerdict.INCONCLUSIVE and undiluted >= ALL_CLEAR:
        measurement.verdict, measurement.reason = SpeedVerdict.INCONCLUSIVE, _WAITING_UNSEEN
    return measurement


def against_baseline(metric: Metric, baseline: Sequence[Sample], tonight: Sequence[Sample]) -> Measurement:
    """Compare tonight with earlier nights.

    Wall time on a busy machine says little, so there only CPU time can raise an alarm.
    """
    if metric.unit == "MB":
        ratio = _adjusted_ratio(*([(1.0, each.megabytes) for each in group] for group in (baseline, tonight)))
        return _measurement(metric, baseline, tonight, ratio)
    before, after = ([each for each in group if is_quiet([each])] for group in (baseline, tonight))
    quiet_before, quiet_after = (len(group) >= LEAST_ROUNDS for group in (before, after))
    if quiet_before and quiet_after:
        return _measurement(metric, before, after, _adjusted_ratio(_wall(before), _wall(after)))
    ratio = _adjusted_ratio(_cpu(baseline), _cpu(tonight))
    crowding = 1 + _CROWDING_ALLOWANCE * max(0, _share(baseline) - _share(tonight))
    cpu = _measurement(metric, baseline, tonight, ratio._replace(low=ratio.low / crowding), _BY_CPU_TIME)
    cpu.before = None  # its wall time says nothing
    if cpu.verdict in (SpeedVerdict.REGRESSED, SpeedVerdict.INCONCLUSIVE):
        return cpu
    # CPU time misses added waiting, so it cannot clear tonight. Tonight's wall time can, even when it is set
    # against the baseline's CPU time, which is the least that the baseline's wall time can have been.
    if quiet_after:
        cautious = _measurement(metric, baseline, after, _adjusted_ratio(_cpu(baseline), _wall(after)))
        if cautious.verdict not in (SpeedVerdict.REGRESSED, SpeedVerdict.INCONCLUSIVE):
            cautious.before = None
            return cautious
    cpu.verdict = SpeedVerdict.INCONCLUSIVE
    cpu.reason = _NOISY if is_quiet(tonight) else _WAITING_UNSEEN
    return cpu


def machine_ratio(baseline: Sequence[Sample], tonight: Sequence[Sample]) -> float:
    """How much longer the calibration takes than it did, whether the core is slower or shared."""
    before, after = (geometric_mean(s.calibration / s.share for s in group) for group in (baseline, tonight))
    return after / before


def _share(samples: Sequence[Sample]) -> float:
    return fmean(each.share for each in samples)


def _wall(samples: Sequence[Sample]) -> list[tuple[float, float]]:
    return [(each.calibration, each.wall) for each in samples]


def _cpu(samples: Sequence[Sample]) -> list[tuple[float, float]]:
    return [(each.calibration, each.cpu) for each in samples]


def _measurement(
    metric: Metric, before: Sequence[Sample], after: Sequence[Sample], ratio: Ratio, reason: str = ""
) -> Measurement:
    values = metric.value(before), metric.value(after)
    verdict = ratio.verdict_with(metric.leeway)
    reason = _NOISY if verdict == SpeedVerdict.INCONCLUSIVE else reason
    interval = (ratio.low, ratio.high)
    return Measurement(metric.name, metric.unit, verdict, *values, ratio.value, interval, len(after), reason)


def paired_ratio(before: Sequence[float], after: Sequence[float]) -> Ratio:
    """The ratio of two or more pairs of values, each pair taken at the same time."""
    logs = [math.log(new / old) for old, new in zip(before, after, strict=True)]
    return _ratio(fmean(logs), _student(len(logs) - 1) * stdev(logs) / math.sqrt(len(logs)))


def _adjusted_ratio(before: Sequence[tuple[float, float]], after: Sequence[tuple[float, float]]) -> Ratio:
    """The ratio between two nights, as if the machine had kept its speed.

    Each night is two or more pairs of (calibration time, value). This is an analysis of covariance. The
    further the machine has moved, the more the doubt about the slope widens the interval, so a changed
    machine gives "inconclusive" sooner than an alarm.
    """
    groups = [[(math.log(x), math.log(y)) for x, y in group] for group in (before, after)]
    centres = [(fmean(x for x, _ in group), fmean(y for _, y in group)) for group in groups]
    centred = [[(x - cx, y - cy) for x, y in group] for group, (cx, cy) in zip(groups, centres, strict=True)]
    slope, doubt = _slope(centred[0] + centred[1])
    # Welch's form, since one night may be noisier than the other.
    parts = [(stdev(y - slope * x for x, y in group) ** 2 / len(group), len(group) - 1) for group in centred]
    variance = sum(part for part, _ in parts)
    freedom = variance**2 / sum(part**2 / n for part, n in parts) if variance > 1e-12 else math.inf
    machine, raw = (new - old for old, new in zip(*centres, strict=True))
    margin = math.hypot(_student(freedom) * math.sqrt(variance), _student(math.inf) * doubt * machine)
    return _ratio(raw - slope * machine, margin)


def _slope(centred: list[tuple[float, float]]) -> tuple[float, float]:
    """The mean of the fitted and the likely slope, weighted by precision; and its standard error."""
    spread = sum(x * x for x, _ in centred)
    signal = spread - len(centred) * _CALIBRATION_NOISE**2
    if signal <= 0:
        return _LIKELY_SLOPE, _SLOPE_DOUBT
    fitted = sum(x * y for x, y in centred) / spread
    noise = sum((y - fitted * x) ** 2 for x, y in centred) / (len(centred) - 3)
    trust = signal / (signal + noise / _SLOPE_DOUBT**2)
    doubt = _SLOPE_DOUBT * math.sqrt(1 - trust)
    return trust * fitted + (1 - trust) * _LIKELY_SLOPE, max(doubt, _LEAST_SLOPE_DOUBT)


def _student(freedom: float) -> float:
    """The 97.5th percentile of Student's t; past the table, to within 0.01."""
    return _STUDENT[max(int(freedom), 1) - 1] if freedom < 11 else 1.96 + 2.6 / freedom


def _ratio(centre: float, margin: float) -> Ratio:
    return Ratio(math.exp(centre), math.exp(centre - margin), math.exp(centre + margin))
