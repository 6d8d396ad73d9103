"""What `compare`, `check` and `record` print. Silent changes come first, and the decision last."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rich.text import Text

from mscompat.base.errors import EXIT_DIFFERENT, EXIT_INTERRUPTED
from mscompat.records.results import (
    CaseResult,
    Cost,
    HostInfo,
    Observed,
    PairDetail,
    Recording,
    Run,
    ShardInfo,
    TargetInfo,
    Verdict,
)
from mscompat.report.costs import COST_MEANINGS, COST_VERDICTS, rise_in_words
from mscompat.report.summary import (
    HEADINGS,
    environment_lines,
    import_hint,
    moved_dependencies,
    pair_lines,
    rise_lines,
    step_name,
    target_lines,
)
from mscompat.report.terminal import count, line, some
from mscompat.targets.install.releases import NO_PKG_RESOURCES

_SHOWN_SAME = 10

CaseStep = tuple[CaseResult, int]  # a case, and the position of the first of two targets


def run_lines(run: Run) -> Iterator[Text]:
    if run.shard and not run.cases:
        yield _shard_line(run.shard, "is empty")
        return
    for target in run.targets:
        yield from target_lines(target)
    for before, after in pairwise(run.targets):
        yield from environment_lines(before, after)
    yield from host_lines(run)
    is_spread = any(host.via != "local" for host in run.hosts) or len(run.hosts) > 1
    pairs = [(case, at) for case in run.cases for at in range(len(case.verdicts))]
    costs = [(case, at, cost) for case, at in pairs for cost in case.details[at].costs]
    accepted = [
        *(
            (case, at, str(case.verdicts[at]), case.details[at].accepted)
            for case, at in pairs
            if case.details[at].accepted and case.verdicts[at] != Verdict.SAME
        ),
        *((case, at, rise_in_words(cost), cost.accepted) for case, at, cost in costs if cost.accepted),
    ]
    for verdict, (meaning, style) in HEADINGS.items():
        found = [
            (case, at) for case, at in pairs if case.verdicts[at] == verdict and not case.details[at].accepted
        ]
        if found:
            yield from (line(), line((f"{verdict} ({len(found)})", style), f": {meaning}"))
        if verdict == Verdict.NOT_RUN:
            yield from _not_run_lines(found)
        else:
            for case, at in found:
                yield from (line(), *pair_lines(case, at, run.targets, case.host if is_spread else None))
    for measure, word in COST_VERDICTS.items():
        if risen := [each for each in costs if each[2].measure == measure and not each[2].accepted]:
            yield from (line(), line((f"{word} ({len(risen)})", "bold red"), f": {COST_MEANINGS[word]}"))
        for each in risen:
            yield from (line(), *rise_lines(*each, run.targets))
    if accepted:
        yield from (line(), line((f"accepted ({len(accepted)})", "bold green")))
        for case, at, what, reason in accepted:
            yield line(f"  {case.id}  {what}, {step_name(run.targets, at)}: {reason}")
    yield from _same_lines([(case, at) for case, at in pairs if case.verdicts[at] == Verdict.SAME])
    stale = [line(f"  {case.id}: {message}") for case in run.cases for message in case.stale]
    if stale:
        yield from (line(), line((f"stale ({len(stale)})", "bold red")), *stale)
    if len(run.targets) > 2:
        yield from _timeline_lines(run)
    yield from import_hint(
        o.summary
        for case in run.cases
        for o in case.outcomes
        if Verdict.UNTESTED in case.verdicts or NO_PKG_RESOURCES in o.summary
    )
    yield from _explanation_hint(run)
    yield from _acceptance_example(pairs, run.targets)
    yield line()
    if run.outside_suite:
        yield line(
            f"This is a part of the bundled suites; `--suite all` adds {count(run.outside_suite, 'case')}."
        )
    if run.left_out:
        yield line(f"The selection leaves out {count(run.left_out, 'case')}.")
    if run.shard:
        yield _shard_line(run.shard, "is only a part")
    if run.missing_shards:
        yield line((missing_in_words(run), "bold yellow"))
    yield _decision(run, len(accepted))


def missing_in_words(run: Run) -> str:
    first, *others = run.missing_shards
    return f"Shards {some(run.missing_shards)} are missing." if others else f"Shard {first} is missing."


def host_lines(run: Run) -> Iterator[Text]:
    """Nothing for an untroubled run on this machine alone."""
    if len(run.hosts) == 1 and run.hosts[0].via == "local" and not run.hosts[0].lost_workers:
        return
    cases = Counter(case.host for case in run.cases)
    common = {target.name: target for target in run.targets}
    for host in run.hosts:
        # Shards may have found one host in several states. Its cases are counted once.
        done = [count(cases.pop(host.name), "case")] if host.name in cases else []
        lost = [f"lost {count(host.lost_workers, 'worker')}"] if host.lost_workers else []
        facts = "; ".join(filter(None, [*done, *lost, _hardware(host)]))
        yield line("host ", (host.name, "bold"), f": {facts}" if facts else "")
        if host.error:
            yield line("  ", ("failed", "bold yellow"), f": {host.error}")
        elif host.idle:
            yield line(f"  got no work: {host.idle}")
        for own in {target.name: target for target in host.targets}.values():
            if own.name in common and (moved := moved_dependencies(common[own.name], own)):
                yield line((f"  its {own.name} differs from the one above: {some(moved)}", "dim"))


def _hardware(host: HostInfo) -> str:
    devices = (f"{len(ids)} {device}" for device, ids in host.devices.items())
    return ", ".join(filter(None, [host.system, count(host.cores, "core") if host.cores else "", *devices]))


def _shard_line(shard: ShardInfo, what: str) -> Text:
    return line(
        (f"Shard {shard.index}/{shard.count} {what}", "bold"),
        f": the whole run has {count(shard.cases, 'case')}. `mscompat report` merges the shards.",
    )


def _same_lines(pairs: list[CaseStep]) -> Iterator[Text]:
    """What `same` rests on: each case if they are few, and otherwise those that have something to add."""
    counted = list({case.id: case.observed for case, _ in pairs if case.observed}.values())
    if not counted:
        return
    yield from (line(), line((f"same ({len(pairs)})", "bold green"), f": observed {Observed.total(counted)}"))
    notable = [(case, at) for case, at in pairs if case.details[at].remarks or 1 < len(pairs) <= _SHOWN_SAME]
    for case, at in notable[:_SHOWN_SAME]:
        yield line(f"  {case.id}: {case.observed}")
        yield from (line((f"    {remark}", "dim")) for remark in case.details[at].remarks)
    if more := len(notable[_SHOWN_SAME:]):
        yield line((f"  and {more} more with remarks, which --json lists", "dim"))


def _not_run_lines(pairs: list[CaseStep]) -> Iterator[Text]:
    by_reason: dict[str, dict[str, None]] = {}
    for case, at in pairs:
        by_reason.setdefault(case.details[at].reason, {})[case.id] = None
    for reason, case_ids in by_reason.items():
        yield line(f"  {reason}")
        yield line((f"    {some(list(case_ids))}", "dim"))


def _timeline_lines(run: Run) -> Iterator[Text]:
    varying = [case for case in run.cases if len(set(case.timeline) - {"-"}) > 1 or "?" in case.timeline]
    if not varying:
        return
    yield line()
    yield line(("timeline", "bold"), ": one letter per behaviour, ! fails, ? flaky, - not run")
    widths = [max(len(target.name), 3) for target in run.targets]

    def row(cells: Sequence[str], end: str) -> Text:
        padded = (cell.ljust(width) for cell, width in zip(cells, widths, strict=True))
        return line(f"  {'  '.join(padded)}  {end}".rstrip())

    yield row([target.name for target in run.targets], "")
    for case in varying:
        cells = [
            f"{letter}!" if outcome.failed else letter
            for letter, outcome in zip(case.timeline, case.outcomes, strict=True)
        ]
        reverts = any(case.revert_at(at) is not None for at in range(len(case.verdicts)))
        yield row(cells, f"{case.id}  (reverts)" if reverts else case.id)


def _explanation_hint(run: Run) -> Iterator[Text]:
    judged = (pair for case in run.cases for pair in zip(case.verdicts, case.details, strict=True))
    details = [detail for verdict, detail in judged if detail.grounds and verdict != Verdict.SAME]
    if details:
        explained = sum(detail.grounds != "unexplained" for detail in details)
        whole = count(len(details), "difference")
        tally = f"{explained} of {whole} explained."
        if located := sum(bool(detail.origins) for detail in details):
            tally = (
                f"The origin was found for {located} of {whole}. "
                f"The cause is confirmed for {explained or 'none'}."
            )
        if any(case.changes for case in run.cases):
            tally += " `mscompat explain CHANGE` says what to do."
        yield from (line(), line(tally))


def _acceptance_example(pairs: list[CaseStep], targets: Sequence[TargetInfo]) -> Iterator[Text]:
    for case, at in pairs:
        differences: list[PairDetail | Cost] = [case.details[at], *case.details[at].costs]
        entries = (accept_entry(case.id, each, targets[at + 1]) for each in differences)
        if entry := next(filter(None, entries), None):
            yield line()
            yield line("To accept a difference, add an entry with your reason to pyproject.toml:")
            yield from (line(f"  {each}") for each in entry)
            return


def accept_entry(case_id: str, detail: PairDetail | Cost, after: TargetInfo) -> list[str]:
    """The lines of TOML that accept a difference, but for the user's reason; none if it needs no entry."""
    if detail.accepted or not detail.fingerprint:
        return []
    entry = {"case": case_id, "difference": detail.fingerprint, "versions": f"=={after.release}"}
    keys = (f"{key} = {json.dumps(text, ensure_ascii=False)}" for key, text in entry.items())
    return ["[[tool.mscompat.accept]]", *keys, 'reason = ""']


def _decision(run: Run, accepted: int) -> Text:
    tally = ", ".join(f"{number} {verdict}" for verdict, number in run.counts.items())
    costs = (cost for case in run.cases for detail in case.details for cost in detail.costs)
    if risen := Counter(COST_VERDICTS[cost.measure] for cost in costs):
        tally += "; " + ", ".join(f"{number} {word}" for word, number in risen.items())
    if accepted:
        tally += f" ({accepted} accepted)"
    if run.interrupted:
        decision = "Interrupted; these are the results so far.", "bold yellow"
    elif run.exit_code == EXIT_DIFFERENT:
        differs = any(case.exit_code == EXIT_DIFFERENT and not case.stale for case in run.cases)
        other = (
            "An accept entry is stale."
            if any(case.stale for case in run.cases)
            else "A host fell back to the CPU."
        )
        decision = "There are differences." if differs else other, "bold red"
    elif (
        run.exit_code
        and run.cases
        and not run.missing_shards
        and not any(case.exit_code for case in run.cases)
    ):
        decision = "Incomplete: a host failed.", "bold yellow"
    elif run.exit_code:
        decision = "Incomplete: not everything was compared.", "bold yellow"
    else:
        decision = "Nothing to act on in this shard." if run.shard else "Nothing to act on.", "bold green"
    return line(f"{count(len(run.cases), 'case')}: {tally}. ", decision)


def recording_lines(recording: Recording) -> Iterator[Text]:
    sections: dict[str, dict[str, str]] = {
        "not recorded, because they are flaky": recording.flaky,
        "not recorded, as other machines would differ (see --this-machine)": recording.not_portable,
        "not recorded": recording.not_run,
        "recorded as failures, which are `untested` if they recur": recording.failing,
        "unused goldens, which fail a check until `record --prune` drops them": dict.fromkeys(
            recording.unused, ""
        ),
        "unused goldens dropped": dict.fromkeys(recording.pruned, ""),
    }
    for heading, cases in sections.items():
        if cases:
            yield line((f"{heading} ({len(cases)}):", "bold"))
            yield from (
                line(f"  {case_id}: {why}" if why else f"  {case_id}") for case_id, why in cases.items()
            )
    yield from (line(f"note: {note}") for note in recording.target.notes)
    opening = "Interrupted. " if recording.exit_code == EXIT_INTERRUPTED else ""
    yield line(f"{opening}Recorded {count(len(recording.recorded), 'case')} in {recording.path}")
