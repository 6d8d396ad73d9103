"""The result of `compare` or `check`, as a section of a report."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from mscompat.features.compare.text import accept_entry, host_lines, missing_in_words
from mscompat.judge.known_causes import stored_cause
from mscompat.records.results import CaseResult, Observed, Run, TargetInfo, Verdict
from mscompat.report.costs import COST_MEANINGS, COST_VERDICTS, method_of, rise_in_words
from mscompat.report.section import (
    Column,
    Row,
    Section,
    Severity,
    column_of,
    failing_lines,
    outcome_of,
    scope_of,
    severity_of,
    side_of,
)
from mscompat.report.summary import failure_rows
from mscompat.report.terminal import number_of

_FIXED = "it failed on the first target, so no result was compared"
_GROUNDS = {
    "witness": "this case is the catalogue's own example of the change",
    "error": "only this change is known to give this error",
    "api": "the two releases' APIs differ just as the error says",
    "scan": "`scan` reports it on each line at which the difference arises",
    "shims": "a rerun with its shim left no difference",
    "reference": "a rerun on the NumPy model, with the change turned round, left no difference",
}


def run_section(run: Run) -> Section:
    steps = list(pairwise(run.targets))
    columns = [column_of(*step) for step in steps]
    rows = [row for case in run.cases for row in case_rows(case, run.targets, columns)]
    compared = [row for row in rows if row.column]
    stale = len(rows) - len(compared)
    why = outcome_of(compared, "case" if len(steps) == 1 else "comparison")
    costs = [row for case in run.cases for row in _cost_rows(case, run.targets, columns)]
    if risen := Counter(row.verdict for row in costs if row.severity != Severity.FINE):
        rises = "; ".join(f"{number_of(number, 'case')} got {word}" for word, number in risen.items())
        why = f"Time or memory rose: {rises}. As for the results: {why[:1].lower()}{why[1:]}"
    if stale:
        why = (
            f"The settings accept {number_of(stale, 'difference')} that no longer occurs as described. {why}"
        )
    if troubled := list(_host_rows(run)):
        why += f" {number_of(len(troubled), 'machine')} could not do the work as asked."
    counted = [case.observed for case in run.cases if case.observed]
    left_out = run.outside_suite or run.left_out
    details = [(case.id, detail) for case in run.cases for detail in case.details]
    limits = list(dict.fromkeys(f"{name}: {note}." for name, detail in details for note in detail.notes))
    if run.shard:
        shard = f"{run.shard.index} of {run.shard.count}"
        why = f"This is only shard {shard}. {why}"
        limits.append(f"The other shards: this is {shard}. `mscompat report` merges them.")
    if run.missing_shards:
        why = f"{missing_in_words(run)} {why}"
        troubled += [
            Row(f"shard {each}", Verdict.NOT_RUN, Severity.MISSING, reason="its result was not given")
            for each in run.missing_shards
        ]
    return Section(
        name="cases",
        title="Behaviour",
        scope=scope_of(run.targets),
        result=run,
        stored_exit_code=run.exit_code,
        rows=rows + costs + troubled,
        meanings=COST_MEANINGS,
        why=why,
        targets=run.targets,
        steps=steps,
        limits=limits,
        observed=f"{Observed.total(counted)}, in {number_of(len(counted), 'case')}" if counted else "",
        left_out=number_of(left_out, "case") if left_out else "",
        notes=[" ".join(each.plain.split()) for each in host_lines(run)],
        is_shard=bool(run.shard),
    )


def case_rows(case: CaseResult, targets: Sequence[TargetInfo], columns: Sequence[Column]) -> Iterator[Row]:
    """A row for each pair of targets, and then one for each stale `accept` entry."""
    for at, (verdict, detail, column) in enumerate(zip(case.verdicts, case.details, columns, strict=True)):
        remarks = [("Note", remark) for remark in detail.remarks]
        if verdict == Verdict.SAME:
            yield Row(case.id, verdict, Severity.FINE, column, facts=remarks)
            continue
        before, after = targets[at : at + 2]
        facts = [("Verdict", verdict.value), ("Accepted because", detail.accepted)] if detail.accepted else []
        if detail.api_change:
            facts.append(("Change in the API", detail.api_change))
        if detail.grounds in _GROUNDS:
            facts.append(("Why this cause", _GROUNDS[detail.grounds]))
        for target, outcome in zip((before, after), case.outcomes[at:], strict=False):
            facts += failure_rows(target, outcome.failed_at)
        failed, earlier = case.outcomes[at + 1].failed_at, case.revert_at(at)
        sides = f"Before ({side_of(before)})", f"After ({side_of(after)})"
        yield Row(
            case.id,
            "accepted" if detail.accepted else verdict,
            Severity.FINE if detail.accepted else severity_of(verdict),
            column,
            detail.accepted or detail.reason or (_FIXED if verdict == Verdict.FIXED else ""),
            sides=("One run", "Another run") if verdict == Verdict.FLAKY else sides,
            differences=detail.differences,
            unlisted=detail.unlisted,
            origins=detail.origins,
            layers=detail.layers,
            causes=detail.causes
            or [stored_cause(each, before.release, after.release) for each in detail.changes],
            facts=facts + remarks + ([("Observed", str(case.observed))] if case.observed else []),
            histogram=detail.histogram,
            picture=detail.picture,
            source=case.source,
            lines=failing_lines([failed]),
            reverts_to="" if earlier is None else targets[earlier].label,
            rerun=detail.rerun,
            accept="\n".join(accept_entry(case.id, detail, after)),
        )
    yield from (Row(case.id, "stale", Severity.DIFFERENT, reason=message) for message in case.stale)


def _cost_rows(case: CaseResult, targets: Sequence[TargetInfo], columns: Sequence[Column]) -> Iterator[Row]:
    """Under subjects of their own, so that the case's row still says what its results did."""
    for detail, column, after in zip(case.details, columns, targets[1:], strict=True):
        for cost in detail.costs:
            facts = [("Accepted because", cost.accepted), ("Measured as", method_of(cost))]
            yield Row(
                f"{case.id} ({cost.measure})",
                "accepted" if cost.accepted else COST_VERDICTS[cost.measure],
                Severity.FINE if cost.accepted else Severity.DIFFERENT,
                column,
                rise_in_words(cost),
                origins=cost.origins,
                layers=cost.layers,
                facts=[*facts, *(("Note", note) for note in cost.notes)],
                rerun=detail.rerun,
                accept="\n".join(accept_entry(case.id, cost, after)),
            )


def _host_rows(run: Run) -> Iterator[Row]:
    for host in run.hosts:
        if any(target.fell_back for target in host.targets):
            reason = host.error or "it fell back to the CPU"
            yield Row(f"machine {host.name}", Verdict.BROKE, Severity.DIFFERENT, reason=reason)
        elif host.error:
            yield Row(f"machine {host.name}", Verdict.NOT_RUN, Severity.MISSING, reason=host.error)
