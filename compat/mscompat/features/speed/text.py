"""What `speed` prints. `nightly` words its measurements and its decision in the same way."""

from collections import Counter
from collections.abc import Callable, Iterator

from rich.text import Text

from mscompat.base.errors import EXIT_DIFFERENT
from mscompat.features.speed.result import LayerCost, Measurement, SpeedPair, Speeds, SpeedVerdict, Spending
from mscompat.report.origins import origin_lines
from mscompat.report.section import Table
from mscompat.report.summary import target_lines
from mscompat.report.terminal import count, line

_TIMES_FROM = 3  # a ratio that is hard to read as a percentage
_STYLES = {
    SpeedVerdict.REGRESSED: "bold red",
    SpeedVerdict.NOT_RUN: "bold yellow",
    SpeedVerdict.INCONCLUSIVE: "bold yellow",
}


def speed_lines(speeds: Speeds) -> Iterator[Text]:
    for target in speeds.targets:
        yield from target_lines(target)
    for pair in speeds.pairs:
        yield from (line(), line((f"{pair.before} -> {pair.after}", "bold")))
        yield from map(_measurement_line, pair.measurements)
        yield from origin_lines(pair.origins, "  ")
        if pair.layers:
            yield from (line(), *_table_lines(layer_table(pair)))
        yield from (line((f"  {note}", "dim")) for note in pair.notes)
    verdicts = Counter(each.verdict for pair in speeds.pairs for each in pair.measurements)
    tally = ", ".join(f"{verdicts[verdict]} {verdict}" for verdict in SpeedVerdict if verdicts[verdict])
    decision = decision_of(speeds.interrupted, speeds.exit_code, "There is a regression.")
    yield from (line(), line(f"{count(verdicts.total(), 'measurement')}: {tally}. ", decision))


def layer_table(pair: SpeedPair, arrow: str = "->") -> Table:
    """Without the columns in which every layer has nothing."""
    columns: dict[str, Callable[[Spending], float]] = {
        "Forward, ms": lambda each: each.forward,
        "Backward, ms": lambda each: each.backward,
        "With inner layers, ms": lambda each: each.ms + each.inner if each.inner else 0,
        "Peak raised, MB": lambda each: each.megabytes,
    }
    sides = [(layer.before, layer.after) for layer in pair.layers]
    columns = {name: of for name, of in columns.items() if any(of(each) for both in sides for each in both)}
    lines = []
    for layer, (before, after) in zip(pair.layers, sides, strict=True):
        calls = f" {arrow} ".join(dict.fromkeys(f"{each.calls:,}" for each in (before, after)))
        figures = (
            f"{figure(of(before))} {arrow} {figure(of(after))}" if of(before) or of(after) else ""
            for of in columns.values()
        )
        ratio = f"{after.ms / before.ms:,.1f}" if before.ms else ""
        lines.append([_name_of(layer), "" if calls == "0" else calls, ratio, *figures])
    title = f"By layer, {pair.before} {arrow} {pair.after}, the largest rise first"
    return Table(title, ["Layer", "Calls", "Ratio", *columns], lines)


def figure(value: float) -> str:
    return f"{value:,.{0 if value >= 100 or not value else 1 if value >= 1 else 2}f}"


def _name_of(layer: LayerCost) -> str:
    if layer.cell is not None:
        return f"{layer.network}.{layer.cell} ({layer.type})" if layer.cell else layer.type
    if layer.operator:
        return f"{layer.operator} at {layer.file}:{layer.line}" if layer.file else layer.operator
    return f"{layer.type} (compiled)" if layer.is_compiled else layer.type


def _table_lines(table: Table) -> Iterator[Text]:
    rows = [table.headings, *table.lines]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    yield line("  ", (table.title, "bold"))
    for name, *cells in rows:
        padded = (cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=True))
        yield line("  ".join(["", name.ljust(widths[0]), *padded]).rstrip())


def _measurement_line(measurement: Measurement) -> Text:
    values = [figure(each) for each in (measurement.before, measurement.after) if each]
    shown = f"{' -> '.join(values)} {measurement.unit}, " if values else ""
    verdict = (f"{measurement.verdict:<14}", _STYLES.get(measurement.verdict, "green"))
    return line("  ", verdict, f"{measurement.metric}: {shown}{describe(measurement)}")


def decision_of(interrupted: bool, exit_code: int, bad_news: str) -> tuple[str, str]:
    if interrupted:
        return "Interrupted; these are the results so far.", "bold yellow"
    if exit_code == EXIT_DIFFERENT:
        return bad_news, "bold red"
    if exit_code:
        return "Incomplete: not everything was judged.", "bold yellow"
    return "Nothing to act on.", "bold green"


def describe(measurement: Measurement, with_rounds: bool = True) -> str:
    if not (measurement.ratio and measurement.interval):
        return measurement.reason
    what = "memory" if measurement.unit == "MB" else "time"
    rounds = f", {measurement.rounds} rounds" if with_rounds else ""
    if measurement.ratio >= _TIMES_FROM:
        ratio, low, high = map(figure, (measurement.ratio, *measurement.interval))
        change = f"{ratio} times the {what} ({low} to {high}{rounds})"
    else:
        low, high = (f"{bound - 1:+.0%}" for bound in measurement.interval)
        change = f"{measurement.ratio - 1:+.0%} {what} ({low} to {high}{rounds})"
    return "; ".join(filter(None, [change, measurement.reason]))
