"""The result of `files`, as a section of a report."""

import shlex
from collections.abc import Iterator

from mscompat.features.files.result import FileReading, KindResult, OwnFileResult, Survey
from mscompat.judge.known_causes import stored_cause
from mscompat.records.results import TargetInfo, Verdict
from mscompat.report.section import (
    GridLayout,
    Row,
    Section,
    Severity,
    column_of,
    outcome_of,
    range_of,
    scope_of,
    severity_of,
    side_of,
)
from mscompat.report.terminal import number_of

_Targets = dict[str, TargetInfo]


def files_section(survey: Survey) -> Section:
    targets = {target.name: target for target in survey.targets}
    rows = [row for kind in survey.kinds for row in _kind_rows(kind, targets)]
    rows += [row for file in survey.files for row in _file_rows(file, targets)]
    why = outcome_of(rows, "file check")
    fallen = [target for target in survey.targets if target.fell_back]
    rows += [Row(each.name, Verdict.BROKE, Severity.DIFFERENT, reason=each.error or "") for each in fallen]
    limits = []
    if survey.skipped:
        limits.append(f"{number_of(len(survey.skipped), 'file')} of other kinds, in the folders given.")
    lacking: dict[str, list[str]] = {}
    for kind in survey.kinds:
        for writing in (each for each in kind.writers if each.status == "unsupported"):
            lacking.setdefault(writing.target, []).append(kind.kind)
    limits += [
        f"Files that {name} has no way to write: {', '.join(kinds)}." for name, kinds in lacking.items()
    ]
    return Section(
        name="files",
        title="Stored files",
        scope=scope_of(survey.targets, ", "),
        result=survey,
        stored_exit_code=survey.exit_code,
        rows=rows,
        why=why,
        layout=GridLayout("file", "Written or first read by", "Read by"),
        targets=survey.targets,
        limits=limits,
        releases=range_of(survey.targets[0], survey.targets[-1]) if survey.targets else None,
    )


def _kind_rows(kind: KindResult, targets: _Targets) -> Iterator[Row]:
    rerun = shlex.join(["mscompat", "files", *targets, "--kind", kind.kind])
    for writing in kind.writers:
        writer = targets[writing.target]
        if writing.verdict:
            row = Row(kind.kind, writing.status, severity_of(writing.status), column_of(writer, writer))
            row.reason, row.rerun = f"writing it: {writing.reason}", rerun
            row.causes = [stored_cause(each, None, None) for each in writing.changes]
            yield row
        for reading in writing.readers:
            yield _reading_row(kind.kind, reading, writer, targets, rerun, "Written")


def _file_rows(file: OwnFileResult, targets: _Targets) -> Iterator[Row]:
    rerun = shlex.join(["mscompat", "files", *targets, "--file", file.path])
    for reading in file.readers:
        row = _reading_row(
            file.path, reading, targets[file.baseline or reading.target], targets, rerun, "Read"
        )
        row.facts = [("Holds", file.holds), ("Damage", file.damage)]
        yield row


def _reading_row(
    subject: str, reading: FileReading, origin: TargetInfo, targets: _Targets, rerun: str, verb: str
) -> Row:
    reader = targets[reading.target]
    return Row(
        subject,
        reading.verdict,
        severity_of(reading.verdict),
        column_of(origin, reader),
        reading.reason,
        sides=(f"{verb} ({side_of(origin)})", f"Read ({side_of(reader)})"),
        differences=reading.differences,
        unlisted=reading.unlisted,
        causes=[stored_cause(each, origin.release, reader.release) for each in reading.changes],
        rerun=rerun,
    )
