"""The summary of a trace: the targets, the answer, and the decision last."""

from collections.abc import Iterator

from msgspec.structs import replace
from rich.text import Text

from mscompat.changes import catalogue, lookup
from mscompat.features.trace.result import REPLAYABLE, Divergence, Drift, Trace
from mscompat.judge.known_causes import headline
from mscompat.records.results import ranks_in_words
from mscompat.report.origins import NO_CHANGE_CONFIRMED, origin_lines
from mscompat.report.summary import environment_lines, failure_facts, import_hint, target_lines
from mscompat.report.terminal import count, line, some


def trace_lines(trace: Trace) -> Iterator[Text]:
    trace = _with_known_changes(trace)
    first, second = trace.targets
    for target in trace.targets:
        yield from target_lines(target)
    yield from environment_lines(first, second)
    if trace.seed is not None:
        yield line(f"seeded from outside with {trace.seed}")
    if trace.no_dropout:
        yield line("Dropout layers are turned off, and so not compared")
    if trace.replay:
        yield line(f"replayed from {first.name}, and so not compared: {', '.join(trace.replay)}")
    if trace.drift:
        yield from (line(), *_drift_lines(trace.drift, first.name))
    if found := trace.first_divergence:
        yield from (line(), *_divergence_lines("first divergence", "bold red", found))
        yield from origin_lines(found.origins, "  ")
        yield from _cause_lines(found, trace)
    if trace.unseeded:
        title = "does not repeat" if trace.seed_helps is False else "unseeded"
        yield from (line(), *_divergence_lines(title, "bold magenta", trace.unseeded))
        yield line(f"  Two runs on {trace.unseeded_on} differ here. {_seeding_advice(trace, trace.unseeded)}")
    yield line()
    for target, ending in zip(trace.targets, trace.endings, strict=False):
        if ending.failure and not (found and ending.failure in found.detail):
            yield line((f"fails on {target.name}", "bold red"), f": {ending.failure}")
        yield from (line(f"{label}: {text}") for label, text in failure_facts(target, ending.failed_at))
    if not found:
        yield from import_hint(ending.failure or "" for ending in trace.endings)
    yield from map(line, ranks_in_words(trace.ranks))
    yield from (line(("not seen", "bold yellow"), f": {each}") for each in trace.unseen)
    yield from (line((f"set aside as noise: {each}", "dim")) for each in trace.set_aside)
    yield from (line(f"note: {each}") for each in trace.notes)
    if trace.observed:
        yield line(f"observed: {trace.observed}")
    yield _decision(trace)


def _with_known_changes(trace: Trace) -> Trace:
    """Another mscompat may have stored it, with causes that this catalogue lacks."""
    found = trace.first_divergence
    if not found or all(each in catalogue() for each in found.changes):
        return trace
    note = f"its confirmed cause is not in this mscompat's catalogue: {', '.join(found.changes)}"
    return replace(trace, first_divergence=replace(found, changes=[]), notes=[*trace.notes, note])


def _drift_lines(drift: Drift, first: str) -> Iterator[Text]:
    yield line(("drift", "bold"), f": from step {drift.from_step}, rounding grows past the tolerance")
    if drift.loss_gap is not None and drift.own_loss_gap is not None:
        yield line(
            f"  The losses are up to {drift.loss_gap:.2g} apart. "
            f"{first} is up to {drift.own_loss_gap:.2g} from itself when its weights are nudged."
        )
    if drift.held_every:
        often = "each step" if drift.held_every == 1 else f"every {drift.held_every} steps"
        yield line(f"  So the runs were compared again, starting {often} from the same weights.")


def _divergence_lines(title: str, style: str, found: Divergence) -> Iterator[Text]:
    name = "" if found.kind == "failure" else f", {found.name}"
    yield line((title, style), ": ", (f"{found.stage}, step {found.step}{name}", "bold"))
    yield line(f"  {found.detail}")
    if found.relative and found.kind in (None, "values"):
        allowed = f"; rounding explains up to {found.allowed:.2g}" if found.allowed else ""
        yield line(f"  relative size {found.relative:.2g}{allowed}")
    if found.also:
        yield line(f"  also {some(found.also)}")
    if found.stream:
        yield line(f"  in {found.stream}")
    if found.file:
        yield line(f"  at {found.file}:{found.line}")
    if len({(each.file, each.line) for each in found.pipeline}) > 1:
        yield line("  pipeline: ", " > ".join(f"{op.name} ({op.file}:{op.line})" for op in found.pipeline))


def _cause_lines(found: Divergence, trace: Trace) -> Iterator[Text]:
    start, end = (str(target.release) for target in trace.targets)
    how = "its shim alone" if len(found.changes) == 1 else "these shims alone"
    for change_id in found.changes:
        yield line("  cause: ", (change_id, "bold"), f": {headline(lookup(change_id), start, end)}")
    if found.changes:
        yield line(f"  Confirmed by a rerun with {how}. `mscompat explain {found.changes[0]}` says more.")
    elif found.origins:
        named = {change for each in found.origins for change in each.suspects}
        others = [each for each in found.suspects if each not in named]
        yield line(
            f"  {NO_CHANGE_CONFIRMED}", f". Untried changes that fit: {some(others)}" if others else ""
        )
    elif found.suspects:
        yield line(f"  no cause confirmed. Untried changes that fit: {some(found.suspects)}")
    else:
        yield line("  no catalogued change was found to explain it")
    if found.stage in REPLAYABLE and found.stage not in trace.replay and found.kind != "failure":
        replay = ",".join(each for each in REPLAYABLE if each in (*trace.replay, found.stage))
        yield line(f"  To look past it, add --replay {replay}.")
    elif found.changes and not trace.targets[1].shims:
        yield line("  To look past it, add --shims.")


def _seeding_advice(trace: Trace, found: Divergence) -> str:
    if trace.seed is not None:
        advice = "A seed from outside does not reach it"
    elif trace.seed_helps is False:
        advice = "The target does not repeat itself even with its random state fixed"
    else:
        advice = "Seed the script, or add --seed"
    if found.stage in REPLAYABLE and found.stage not in trace.replay:
        advice += f"; --replay {found.stage} takes it out of the comparison"
    return f"{advice}."


def _decision(trace: Trace) -> Text:
    steps = trace.last_agreed_step
    agreed = f"The last step that agreed is {steps}." if steps else "No whole step agreed."
    if trace.first_divergence:
        return line(("The runs diverge.", "bold red"), f" {agreed}")
    if trace.incomplete:
        return line(("Incomplete", "bold yellow"), f": {trace.incomplete}.", f" {agreed}" if steps else "")
    stopped = ", where --steps stopped it" if any(each.stopped for each in trace.endings) else ""
    how = "no gap at all was seen" if trace.identical else "every gap is within rounding"
    seen = f"{count(steps, 'step')} and {count(trace.evaluations, 'evaluation result')}"
    return line(("No divergence", "bold green"), f" in {seen}{stopped}: {how}.")
