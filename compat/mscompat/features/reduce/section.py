"""The result of `reduce`, as a section of a report."""

from pathlib import PurePath

from mscompat.features.reduce.result import Reduction, Reproducer
from mscompat.features.reduce.text import cautions_of, decision_of, subject_of, timeline_of
from mscompat.judge.illustrations import diff_of
from mscompat.records.results import MAX_SOURCE_CHARS, CaseCode, Difference, Verdict
from mscompat.report.section import (
    Column,
    ListLayout,
    Row,
    Section,
    Severity,
    column_of,
    scope_of,
    severity_of,
)

_MEANINGS = {"reproduced": "a script that stands alone shows the difference"}


def reduction_section(result: Reduction) -> Section:
    first, second = result.targets
    column = column_of(first, second)
    rows = [_reproducer_row(each, column) for each in result.reproducers]
    if result.unreduced or not rows:
        row = Row(result.case, result.verdict, severity_of(result.verdict), column, result.reason)
        row.differences, row.origins = (
            result.differences,
            [each.origin for each in result.unreduced if each.origin],
        )
        row.facts = [
            (f"No reproducer for {subject_of(each.origin)}", each.reason) for each in result.unreduced
        ]
        rows.append(row)
    return Section(
        name="reduce",
        title="Reproducers",
        scope=f"{result.case}, {scope_of(result.targets)}",
        result=result,
        stored_exit_code=result.exit_code,
        rows=rows,
        why=decision_of(result),
        layout=ListLayout(),
        meanings=_MEANINGS,
        targets=result.targets,
        steps=[(first, second)],
        notes=result.notes,
    )


def _reproducer_row(reproducer: Reproducer, column: Column) -> Row:
    name, script = PurePath(reproducer.path).name, reproducer.script
    row = Row(name, "reproduced", Severity.DIFFERENT, column, subject_of(reproducer.origin))
    row.is_unwarned = reproducer.verdict in (Verdict.CHANGED, Verdict.FLAKY)
    row.differences = [Difference("its output", "other output", reproducer.outputs[0], reproducer.outputs[1])]
    row.differences[0].diff = diff_of(reproducer.outputs[0].split("\n"), reproducer.outputs[1].split("\n"))
    row.origins = [reproducer.origin] if reproducer.origin else []
    row.source = CaseCode(name, 1, script[:MAX_SOURCE_CHARS], len(script) > MAX_SOURCE_CHARS)
    row.facts = [
        ("First release", reproducer.first_release or ""),
        ("Reverted in", reproducer.reverted_in or ""),
        ("Releases", timeline_of(reproducer)),
        ("Bug report", PurePath(reproducer.bug_report).name),
        *(("Note", each) for each in (*cautions_of(reproducer), *reproducer.notes)),
    ]
    return row
