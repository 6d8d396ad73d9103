"""Carry out `speed -- COMMAND`: time the whole command by the rule of `compare`, and then layer by layer."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from statistics import geometric_mean

from msgspec.structs import replace

from mscompat.base.settings import Settings
from mscompat.cases.model import Case
from mscompat.features.speed.metrics import paired_ratio
from mscompat.features.speed.result import LayerCost, Measurement, SpeedPair, SpeedVerdict, Spending
from mscompat.judge.cost.layers import Part, PartName, outer_names, total
from mscompat.judge.cost.rule import PLAIN_PAIRS, QUANTITIES, Answer, amount
from mscompat.judge.cost.timing import TimedPair, Untimed
from mscompat.records.results import Quantity
from mscompat.targets.target import Target

MAX_LAYERS = 2000
_NO_LIMIT_SECONDS = 1e7  # nothing is captured, so a command that prints nothing shows no progress


def time_command(
    case: Case,
    targets: Sequence[Target],
    pair: SpeedPair,
    settings: Settings,
    rounds: int,
    say: Callable[[str], None],
) -> None:
    """Fill in `pair`; after a Ctrl-C, with what is known by then."""
    case = replace(case, options=replace(case.options, timeout=case.options.timeout or _NO_LIMIT_SECONDS))
    timed = TimedPair(case, targets, settings, say)
    failure = next((f"{each.info.name} could not be set up" for each in targets if each.info.error), "")
    costs = []
    try:
        if failure:
            return
        # The table comes after one pair, so that a user who cannot wait for the others has it.
        timed.add_pair()
        timed.profile([])
        while len(timed.runs[0]) < rounds and not _is_settled(timed):
            timed.add_pair()
        if costs := timed.costs():
            timed.profile(costs)
    except Untimed as error:
        failure = str(error)
    finally:
        pair.measurements = [_measurement(timed, each, failure) for each in QUANTITIES]
        pair.origins = [origin for cost in costs for origin in cost.origins]
        rows = sorted(_layer_costs(timed.parts), key=lambda each: each.before.ms - each.after.ms)
        pair.layers, pair.notes = rows[:MAX_LAYERS], timed.notes
        if rows[MAX_LAYERS:]:
            pair.notes.append(f"the table has only the {MAX_LAYERS:,} layers that rose the most")


def _is_settled(timed: TimedPair) -> bool:
    return len(timed.runs[0]) >= PLAIN_PAIRS and Answer.MAYBE not in map(timed.answer, QUANTITIES)


def _measurement(timed: TimedPair, quantity: Quantity, failure: str) -> Measurement:
    unit, scale = ("MB", 1) if quantity == "peak memory" else ("ms", 1000)
    before, after = ([scale * amount(each, quantity) for each in runs] for runs in timed.runs)
    if failure or not before:
        return Measurement(quantity, unit, SpeedVerdict.NOT_RUN, reason=failure or "interrupted")
    found = Measurement(
        quantity, unit, SpeedVerdict.INCONCLUSIVE, geometric_mean(before), geometric_mean(after)
    )
    found.rounds, found.reason = len(before), "too few runs to tell"
    if len(before) < PLAIN_PAIRS:
        return found
    ratio, threshold = paired_ratio(before, after), timed.threshold
    found.ratio, found.interval = ratio.value, (ratio.low, ratio.high)
    if timed.answer(quantity) == Answer.YES:
        found.verdict, found.reason = SpeedVerdict.REGRESSED, ""
    elif threshold.has_risen(timed.runs[1], timed.runs[0], quantity) != Answer.NO:
        found.verdict, found.reason = SpeedVerdict.IMPROVED, ""
    elif timed.answer(quantity) == Answer.NO:
        floor = f"{threshold.megabytes:g} MB" if unit == "MB" else f"{threshold.seconds:g} s"
        found.verdict = SpeedVerdict.SAME if ratio.verdict == SpeedVerdict.SAME else SpeedVerdict.NO_WORSE
        found.reason = f"no steady rise of {threshold.ratio - 1:.0%} and {floor}" if ratio.value > 1.1 else ""
    return found


def _layer_costs(parts: Sequence[Part]) -> Iterator[LayerCost]:
    inner: defaultdict[tuple[PartName, int], float] = defaultdict(float)
    for part in parts:
        for name in outer_names(part.name):
            for side in (0, 1):
                inner[name, side] += part.amount(side, "elapsed time")
    for part in parts:
        before, after = (_spending(part, side, inner[part.name, side]) for side in (0, 1))
        place = max(part.sides[1] or part.sides[0], key=lambda each: each.elapsed)
        yield LayerCost(
            network=place.network,
            cell=place.cell,
            type=place.type,
            operator=part.operator,
            is_compiled=place.is_compiled,
            file=place.file,
            line=place.line,
            before=before,
            after=after,
        )


def _spending(part: Part, side: int, inner_seconds: float) -> Spending:
    backward = total((each for each in part.sides[side] if each.is_backward), "elapsed time")
    forward = max(0.0, part.amount(side, "elapsed time") - backward)
    times = (
        round(1000 * each, 3) for each in (forward, backward, inner_seconds, part.amount(side, "CPU time"))
    )
    forward, backward, inner, cpu = times
    return Spending(
        part.calls(side), forward, backward, inner, cpu, round(part.amount(side, "peak memory"), 1)
    )
