"""The result of `discover`, as a section of a report."""

from pathlib import PurePath

from mscompat.features.discover.result import CallGroup, Discovery
from mscompat.features.discover.text import SYMPTOMS, decision_of, gist_of, limits_of, short
from mscompat.records.results import DIFFERENT, MAX_SOURCE_CHARS, CaseCode, Difference, Verdict
from mscompat.report.section import Column, ListLayout, Row, Section, Severity, column_of, scope_of
from mscompat.report.terminal import number_of, some


def discovery_section(result: Discovery) -> Section:
    first, second = result.targets
    column = column_of(first, second)
    rows = [_group_row(each, column) for each in result.groups]
    for why, names in result.not_run.items():
        rows.append(Row(some(list(map(short, names))), Verdict.NOT_RUN, Severity.MISSING, column, why))
    named = {name for each in result.groups for name in each.names}.union(*result.not_run.values())
    if alike := len(set(result.exercised) - named):
        rows.append(Row(number_of(alike, "name"), Verdict.SAME, Severity.FINE, column, weight=alike))
    return Section(
        name="discover",
        title="Operators and layers",
        scope=scope_of(result.targets),
        result=result,
        stored_exit_code=result.exit_code,
        rows=rows,
        why=decision_of(result),
        layout=ListLayout(),
        meanings={"fixed": "failed before, and now runs"},
        targets=result.targets,
        steps=[(first, second)],
        limits=list(limits_of(result)),
        observed=f"generated calls of {number_of(len(result.exercised), 'name')}",
    )


def _group_row(group: CallGroup, column: Column) -> Row:
    severity = Severity.DIFFERENT if group.verdict in DIFFERENT else Severity.FINE
    name, script = PurePath(group.reproducer).name, group.script
    row = Row(f"{short(group.names[0])} ({name})", group.verdict, severity, column, gist_of(group))
    row.differences, row.causes = (
        [Difference("result", SYMPTOMS[group.symptom], group.outputs[0], group.outputs[1])],
        group.causes,
    )
    row.source = CaseCode(name, 1, script[:MAX_SOURCE_CHARS], len(script) > MAX_SOURCE_CHARS)
    row.identity = f"{group.names[0]} {group.verdict} {group.symptom}"
    row.facts = [("Names", ", ".join(map(short, group.names)))]
    return row
