"""What `reduce` prints, and the words that its report section and its bug report share."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from mscompat.base.errors import EXIT_INTERRUPTED
from mscompat.features.reduce.result import Reduction, Reproducer
from mscompat.records.results import Origin, TargetInfo, Verdict
from mscompat.report.origins import headline_of, position_of
from mscompat.report.summary import target_lines
from mscompat.report.terminal import clipped, count, line

BEHAVIOURS = {
    "old": "old",
    "new": "new",
    "other": "unlike both",
    "fails": "fails in another way",
    "skipped": "skipped",
}
_SHOWN_LINES, _WIDTH = 40, 200


def reduction_lines(result: Reduction) -> Iterator[Text]:
    for target in result.targets:
        yield from target_lines(target)
    why = result.reason or next((f"at {each.place}: {each.size}" for each in result.differences), "")
    yield from (line(), line((result.verdict, "bold"), f"  {result.case}", f": {why}" if why else ""))
    for reproducer in result.reproducers:
        yield line()
        yield from _reproducer_lines(reproducer, result.targets)
    for each in result.unreduced:
        yield from (line(), line(("no reproducer", "bold yellow"), f" for {subject_of(each.origin)}"))
        yield line(f"  {each.reason}")
    yield line()
    yield from (line(f"note: {each}") for each in result.notes)
    yield line((decision_of(result), "bold green" if result.exit_code == 0 else "bold"))


def _reproducer_lines(reproducer: Reproducer, targets: Sequence[TargetInfo]) -> Iterator[Text]:
    lines = reproducer.script.splitlines()
    yield line(("reproducer", "bold red"), f" for {subject_of(reproducer.origin)}")
    yield line(f"  {reproducer.path} ({count(len(lines), 'line')})")
    yield from (line(f"  | {clipped(each, _WIDTH)}".rstrip()) for each in lines[:_SHOWN_LINES])
    width = max(len(each.name) for each in targets)
    for target, output, style in zip(targets, reproducer.outputs, ("cyan", "yellow"), strict=True):
        for at, each in enumerate(output.splitlines() or ["(nothing)"]):
            yield line(f"  {'' if at else target.name:<{width}}  ", (clipped(each, _WIDTH), style))
    if reproducer.releases:
        yield line(f"  releases: {timeline_of(reproducer)}")
    for trial in (each for each in reproducer.releases if each.detail):
        yield line((f"    {trial.release}: {clipped(trial.detail, _WIDTH)}", "dim"))
    if sentence := release_sentence(reproducer):
        yield line("  ", (sentence, "bold"))
    yield from (line(f"  note: {each}") for each in (*cautions_of(reproducer), *reproducer.notes))
    yield line(f"  bug report: {reproducer.bug_report}")


def subject_of(origin: Origin | None) -> str:
    if origin is None:
        return "the program as a whole"
    return headline_of(origin) + (f", at {position_of(origin)}" if origin.file else "")


def timeline_of(reproducer: Reproducer) -> str:
    return ", ".join(f"{each.release} {BEHAVIOURS[each.behaviour]}" for each in reproducer.releases)


def release_sentence(reproducer: Reproducer) -> str:
    if not reproducer.first_release:
        return ""
    revert = f" The old behaviour is back in {reproducer.reverted_in}." if reproducer.reverted_in else ""
    return f"The first release that differs is {reproducer.first_release}.{revert}"


def cautions_of(reproducer: Reproducer) -> Iterator[str]:
    """What its user should know before they publish it."""
    if reproducer.has_users_code:
        yield "no single call shows the difference, so these lines are what is left of the program's own"
    if reproducer.has_users_values:
        yield "some of its numbers come from the program's data or weights, as simpler ones did not differ"


def decision_of(result: Reduction) -> str:
    made = count(len(result.reproducers), "reproducer")
    if result.exit_code == EXIT_INTERRUPTED:
        return f"Interrupted, with {made} so far."
    if result.reproducers:
        left = (
            f" There is none for {count(len(result.unreduced), 'other difference')}."
            if result.unreduced
            else ""
        )
        return f"The targets differ: {made}.{left}"
    if result.verdict == Verdict.SAME:
        return "The targets do not differ, so there is nothing to reduce."
    if result.verdict in (Verdict.NOT_RUN, Verdict.UNTESTED):
        return "Incomplete: the targets could not be compared."
    what = "The program does not repeat itself" if result.verdict == Verdict.FLAKY else "The targets differ"
    return f"Incomplete. {what}, but no script that stands alone shows a difference."


def label_of(targets: Sequence[TargetInfo], side: int) -> str:
    """What tells a target from the other one. Its name may be a path, and means nothing to anyone else."""
    own, other = targets[side], targets[1 - side]
    label = f"MindSpore {own.release}"
    label += f" on {own.device}" if own.device != other.device else ""
    label += f" in {own.mode} mode" if own.mode != other.mode else ""
    is_alike = (own.release, own.device, own.mode) == (other.release, other.device, other.mode)
    return f"{label} ({('first', 'second')[side]} build)" if is_alike else label
