"""What `discover` prints, and the words that its report section shares."""

from collections.abc import Iterator

from rich.text import Text

from mscompat.base.errors import EXIT_INTERRUPTED
from mscompat.features.discover.result import CallGroup, Discovery
from mscompat.records.results import DIFFERENT
from mscompat.report.summary import target_lines
from mscompat.report.terminal import clipped, line, number_of, some

SYMPTOMS = {
    "values": "other values",
    "not finite": "NaN or infinite on one side",
    "dtype": "another dtype",
    "shape": "another shape",
    "layout": "another kind of result",
    "broke": "now raises",
    "crashed": "now crashes or hangs",
    "flaky": "no longer repeats itself",
    "fixed": "now runs",
}
_WIDTH = 160


def discovery_lines(result: Discovery) -> Iterator[Text]:
    for target in result.targets:
        yield from target_lines(target)
    width = max(len(each.name) for each in result.targets)
    for group in result.groups:
        style = "bold red" if group.verdict in DIFFERENT else "bold"
        yield from (
            line(),
            line((group.verdict, style), "  ", (short(group.names[0]), "bold"), f": {gist_of(group)}"),
        )
        if group.names[1:]:
            yield line(f"  also {some(list(map(short, group.names[1:])))}")
        if group.verdict in DIFFERENT:
            code = group.script.partition("\n\n")[2].splitlines()[:-1]
            yield from (line(f"  | {clipped(each, _WIDTH)}") for each in code)
            for target, output, colour in zip(result.targets, group.outputs, ("cyan", "yellow"), strict=True):
                yield line(f"  {target.name:<{width}}  ", (clipped(output, _WIDTH), colour))
        yield from (line(f"  cause: {each.id}: {each.title}") for each in group.causes)
        yield line((f"  {'' if group.causes else 'unexplained; '}reproducer: {group.reproducer}", "dim"))
    yield line()
    yield from map(line, limits_of(result))
    yield line((decision_of(result), "bold" if result.exit_code else "bold green"))


def short(path: str) -> str:
    return path.removeprefix("mindspore.")


def gist_of(group: CallGroup) -> str:
    conditions = [*group.conditions, *(["after an earlier call"] if group.needs_earlier_call else [])]
    circumstances = f" ({', '.join(conditions)})" if conditions else ""
    return f"{SYMPTOMS[group.symptom]}{circumstances}, in {number_of(group.calls, 'call')}"


def limits_of(result: Discovery) -> Iterator[str]:
    """What the result does not speak for."""
    if result.selection:
        yield f"Only the names that fit {result.selection} were tried."
    for label, table in (("not exercised", result.unexercised), ("not compared", result.not_run)):
        for why, names in sorted(table.items(), key=lambda item: -len(item[1])):
            yield f"{number_of(len(names), 'name')} {label}: {why}: {some(list(map(short, names)))}"
    if result.set_aside:
        calls, listed = sum(result.set_aside.values()), some(list(map(short, result.set_aside)))
        yield f"{number_of(calls, 'call')} set aside, as random, uninitialised or not repeatable: {listed}"


def decision_of(result: Discovery) -> str:
    done = f"{number_of(result.ran, 'call')} of {number_of(len(result.exercised), 'name')}"
    findings = [each for each in result.groups if each.verdict in DIFFERENT]
    unexplained = sum(not each.changes for each in findings)
    found = f"{number_of(len(findings), 'finding')} in {done}; {unexplained} unexplained." if findings else ""
    if result.exit_code == EXIT_INTERRUPTED:
        return f"Interrupted. Run the same command again to go on. {found}".strip()
    if findings:
        return found
    if result.exit_code:
        return (
            f"Incomplete: only {done} were compared." if result.ran else "Incomplete: no call was compared."
        )
    return f"Nothing that ran before differs, in {done}."
