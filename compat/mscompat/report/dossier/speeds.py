"""The result of `speed`, as a part."""

from itertools import pairwise

from mscompat.nightly.records import Measurement, Pace, Speeds
from mscompat.report.dossier.model import Column, Item, Part, Standing, column_of, scope_of
from mscompat.report.dossier.wording import number_of

_STANDINGS = {
    Pace.REGRESSED: Standing.DIFFERENT,
    Pace.NOT_RUN: Standing.MISSING,
    Pace.INCONCLUSIVE: Standing.MISSING,
}


def part_of_speeds(speeds: Speeds) -> Part:
    steps = list(pairwise(speeds.targets))
    items = [
        measurement_item(measurement, column_of(*step))
        for step, pair in zip(steps, speeds.pairs, strict=True)
        for measurement in pair.measurements
    ]
    worse, unclear = (
        sum(item.standing == standing for item in items)
        for standing in (Standing.DIFFERENT, Standing.MISSING)
    )
    why = f"{worse or 'None'} of {number_of(len(items), 'measurement')} of time and memory got clearly worse."
    why += f" {unclear} could not be judged." * bool(unclear)
    if unclear == len(items):
        why = "No measurement of time or memory could be judged."
    scope = scope_of(speeds.targets)
    return Part(
        "speed", "Speed and memory", scope, speeds, speeds.exit_code, items, why, speeds.targets, steps
    )


def measurement_item(measurement: Measurement, column: Column) -> Item:
    standing = _STANDINGS.get(measurement.verdict, Standing.FINE)
    return Item(
        f"speed: {measurement.metric}", measurement.verdict, standing, column, _described(measurement)
    )


def _described(measurement: Measurement) -> str:
    values = [
        f"{each:,.{0 if each >= 100 else 1}f}" for each in (measurement.before, measurement.after) if each
    ]
    pieces = [f"{' → '.join(values)} {measurement.unit}"] * bool(values)
    if measurement.ratio and measurement.interval:
        low, high = (f"{bound - 1:+.0%}" for bound in measurement.interval)
        what = "memory" if measurement.unit == "MB" else "time"
        pieces.append(f"{measurement.ratio - 1:+.0%} {what} ({low} to {high})")
    return "; ".join(filter(None, [*pieces, measurement.reason]))
