"""The terminal lines that many summaries share: those on a target, and those on a case."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from rich.text import Text

from mscompat.base.files import BUNDLED_GOLDEN
from mscompat.judge.known_causes import stored_cause
from mscompat.records.results import CaseResult, Cost, FailedAt, PairDetail, TargetInfo, Verdict
from mscompat.report.costs import COST_MEANINGS, COST_VERDICTS, cost_lines
from mscompat.report.origins import NO_CHANGE_CONFIRMED, origin_lines
from mscompat.report.terminal import count, line, some
from mscompat.targets.install.releases import PKG_RESOURCES

_SHOWN_DIFFERENCES = 3
# The meaning and the style of each verdict, in the order of a summary.
HEADINGS = {
    Verdict.CHANGED: ("ran on both, with different results", "bold red"),
    Verdict.BROKE: ("ran, now fails", "bold red"),
    Verdict.CRASHED: ("now dies or runs out of time", "bold red"),
    Verdict.FLAKY: ("disagrees with itself", "bold magenta"),
    Verdict.UNTESTED: ("proves nothing", "bold yellow"),
    Verdict.NOT_RUN: ("was not compared", "bold yellow"),
    Verdict.FIXED: ("failed, now runs, so no result was compared", "bold yellow"),
}
_CONFIRMATIONS = {
    "shims": " (confirmed with its shim)",
    "reference": " (found on the reference)",
    "scan": " (`scan` finds it at the origin)",
}


def target_lines(target: TargetInfo) -> Iterator[Text]:
    if target.error:
        yield line((target.name, "bold"), " (", ("could not be set up", "bold yellow"), f"): {target.error}")
    else:
        what = "a NumPy model of MindSpore" if target.evidence == "modelled" else "MindSpore"
        facts = [f"{what} {target.release}", target.python and f"Python {target.python}", target.device]
        described = ", ".join(filter(None, [*facts, target.mode, system_of(target)]))
        if target.evidence == "recorded" and target.location:
            is_bundled = Path(target.location).is_relative_to(BUNDLED_GOLDEN)
            described += ", bundled goldens" if is_bundled else f", from {target.location}"
        yield line((target.label, "bold"), f" ({target.evidence}): {described}")
    if target.shims:
        yield line(f"  shimmed like {target.shims.like}: {some(target.shims.applied) or 'nothing'}")
        if target.shims.skipped:
            yield line((f"  not shimmed (--json lists all, and why): {some([*target.shims.skipped])}", "dim"))
    yield from (line(f"  note: {note}") for note in target.notes)


def system_of(target: TargetInfo) -> str:
    """Such as "aarch64, CANN 8.5.0, driver 25.2.0, Ascend 910B3"."""
    unnamed = ("architecture", "chip")
    return ", ".join(fact if name in unnamed else f"{name} {fact}" for name, fact in target.system.items())


def moved_dependencies(before: TargetInfo, after: TargetInfo) -> list[str]:
    """What differs in two environments, Python and NumPy first. It may explain what MindSpore does not."""
    if not (before.python and after.python):
        return []
    old, new = ({"python": target.python, **target.dependencies} for target in (before, after))
    is_modelled = "modelled" in (before.evidence, after.evidence)  # so it lacks MindSpore's dependencies
    present = old.keys() & new.keys() if is_modelled else old.keys() | new.keys()
    names = sorted(present, key=lambda name: (name not in ("python", "numpy"), name))
    if before.system and after.system:
        old, new = old | before.system, new | after.system
        names[:0] = {**before.system, **after.system}
    return [f"{n} {old.get(n, 'none')} -> {new.get(n, 'none')}" for n in names if old.get(n) != new.get(n)]


def environment_lines(before: TargetInfo, after: TargetInfo) -> Iterator[Text]:
    if moved := moved_dependencies(before, after):
        yield line((f"also differs, {before.name} -> {after.name}: {some(moved)}", "dim"))


def import_hint(failures: Iterable[str]) -> Iterator[Text]:
    missing = {name for each in failures for name in re.findall(r"No module named '(\w+)'", each)}
    if "pkg_resources" in missing:
        missing.remove("pkg_resources")
        pin = PKG_RESOURCES.requirement
        yield from (line(), line(f"Add --with '{pin}': {PKG_RESOURCES.why}."))
    if missing:
        yield line()
        yield line(
            f"The targets cannot import {some(sorted(missing))}. Add a package with --with or -r, "
            "and a folder of your own code with --pythonpath."
        )


def failure_facts(target: TargetInfo, failed_at: FailedAt | None) -> list[tuple[str, str]]:
    """Each with its label."""
    if not failed_at:
        return []
    place = (
        f"{failed_at.file}:{failed_at.line}: {failed_at.text}".removesuffix(": ") if failed_at.file else ""
    )
    facts = {f"raised on {target.label} at": place, f"whole log of {target.label}": failed_at.log}
    return [(label, text) for label, text in facts.items() if text]


def failure_rows(target: TargetInfo, failed_at: FailedAt | None) -> list[tuple[str, str]]:
    """The same for a table, whose labels begin with a capital."""
    return [(label[0].upper() + label[1:], text) for label, text in failure_facts(target, failed_at)]


def case_lines(case: CaseResult, targets: Sequence[TargetInfo]) -> Iterator[Text]:
    """All that is notable about one case."""
    for at, verdict in enumerate(case.verdicts):
        if verdict != Verdict.SAME:
            yield line(f"{verdict}: {HEADINGS[verdict][0]}")
            yield from pair_lines(case, at, targets)
        for cost in (each for each in case.details[at].costs if not each.accepted):
            yield line(f"{COST_VERDICTS[cost.measure]}: {COST_MEANINGS[COST_VERDICTS[cost.measure]]}")
            yield from rise_lines(case, at, cost, targets)
    yield from (line(f"{target.name}: {target.error}") for target in targets if target.error)
    yield from map(line, case.stale)


def pair_lines(
    case: CaseResult, at: int, targets: Sequence[TargetInfo], host: str | None = None
) -> Iterator[Text]:
    """The verdict on a case between `targets[at]` and the next target."""
    detail = case.details[at]
    yield line("  ", (case.id, "bold"), f"  {step_name(targets, at)}", f"  on {host}" if host else "")
    if detail.reason:
        yield line(f"    {detail.reason}")
    labels = ("one run", "another") if case.verdicts[at] == Verdict.FLAKY else ("before ", "after  ")
    for difference in detail.differences[:_SHOWN_DIFFERENCES]:
        if difference.place != "outcome" or case.verdicts[at] == Verdict.CHANGED:
            yield line(f"    at {difference.place}: {difference.size}")
        yield line(f"      {labels[0]} ", (difference.before, "cyan"))
        yield line(f"      {labels[1]} ", (difference.after, "yellow"))
    if more := len(detail.differences[_SHOWN_DIFFERENCES:]) + detail.unlisted:
        yield line(f"    and {count(more, 'more place')}")
    for target, outcome in zip(targets[at : at + 2], case.outcomes[at:], strict=False):
        yield from (line(f"    {label}: {text}") for label, text in failure_facts(target, outcome.failed_at))
    if case.verdicts[at] == Verdict.CHANGED and case.observed:
        yield line((f"    observed: {case.observed}", "dim"))
    yield from origin_lines(detail.origins)
    yield from (line((f"    {remark}", "dim")) for remark in detail.remarks)
    yield from _cause_lines(detail, targets[at], targets[at + 1])
    if detail.fingerprint:
        yield line((f"    difference: {detail.fingerprint}", "dim"))
    if detail.rerun:
        yield line((f"    rerun: {detail.rerun}", "dim"))


def rise_lines(case: CaseResult, at: int, cost: Cost, targets: Sequence[TargetInfo]) -> Iterator[Text]:
    """One of the costs of a case between `targets[at]` and the next target."""
    yield line("  ", (case.id, "bold"), f"  {step_name(targets, at)}")
    yield from cost_lines(cost)
    if rerun := case.details[at].rerun:
        yield line((f"    rerun: {rerun}", "dim"))


def _cause_lines(detail: PairDetail, before: TargetInfo, after: TargetInfo) -> Iterator[Text]:
    if detail.grounds == "unexplained" and detail.origins:
        yield line(f"    {NO_CHANGE_CONFIRMED}")
    elif detail.grounds == "unexplained":
        yield line("    ", ("unexplained", "bold"), ": no catalogued change is shown to cause it")
    if detail.api_change:
        yield line("    change: ", ("in the API", "bold"), f": {detail.api_change}")
    for change_id in detail.changes:
        what = stored_cause(change_id, before.release, after.release).title
        confirmed = _CONFIRMATIONS.get(str(detail.grounds), "")
        yield line("    change: ", (change_id, "bold"), f"{confirmed}: {what}")


def step_name(targets: Sequence[TargetInfo], at: int) -> str:
    return f"{targets[at].label} -> {targets[at + 1].label}"
