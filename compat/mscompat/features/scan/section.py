"""The result of `scan`, as a section of a report."""

from collections import Counter

from mscompat.features.scan.result import ScanFinding, ScanResult
from mscompat.judge.known_causes import stored_cause
from mscompat.report.section import CodeLine, ListLayout, Prose, ReleaseRange, Row, Section, Severity
from mscompat.report.terminal import number_of

_SHOWN_PLACES = 20
_MEANINGS = {
    "breaks": "this line will fail",
    "changes": "this line may behave differently, with no error",
    "guarded": "would fail, but the code guards against that",
    "already-broken": "fails before the upgrade too",
    "undecided": "it is not known whether this line will work",
    "unread": "the file could not be read",
    "partial": "the scan rests on a partial record of the API",
    "unwritten": "the file could not be rewritten",
    "rewritten": "`--fix` has rewritten this line",
    "no finding": "files in which nothing was found",
}
_SEVERITIES = {"breaks": Severity.DIFFERENT, "guarded": Severity.FINE, "rewritten": Severity.FINE}


def scan_section(scan: ScanResult) -> Section:
    rows = [_row(each, each.severity, scan) for each in scan.findings]
    rows += [_row(each, "rewritten", scan) for each in scan.fixed]
    for verdict, remarks in (("undecided", scan.undecided), ("unread", scan.unread)):
        rows += [Row(str(each), verdict, Severity.MISSING, reason=each.reason) for each in remarks]
    rows += [Row(each.path, "unwritten", Severity.MISSING, reason=each.reason) for each in scan.unwritten]
    if not scan.end.snapshot:
        reason = (
            f"there is no record of the API of {scan.end.name}, so only catalogued changes were looked for"
        )
        rows.append(Row("removed and changed names", "not-run", Severity.MISSING, reason=reason))
    elif scan.partial:
        reason = "the API of a release is known only in part, so the scan may have missed a change"
        rows.append(Row("removed and changed names", "partial", Severity.CAUTION, reason=reason))
    if (untouched := scan.files - len({each.file for each in [*scan.findings, *scan.undecided]})) > 0:
        rows.append(Row("every other file", "no finding", Severity.FINE, weight=untouched, is_routine=True))
    limits = {
        f"In the scan, {number_of(scan.silenced, 'finding')} that a comment silences.": scan.silenced,
        f"In the scan, {number_of(len(scan.skipped), 'path')} passed over.": scan.skipped,
        "In the scan, what changed without being catalogued: the API is known only in part.": scan.partial,
    }
    sides = (
        f"{side.name}: "
        + (f"the API recorded from {side.snapshot}" if side.snapshot else "the catalogue alone")
        for side in (scan.start, scan.end)
    )
    evidence = f"The code was read, not run. Evidence for {'; for '.join(sides)}."
    skipped = [f"Passed over {each.path}: {each.reason}" for each in scan.skipped[:_SHOWN_PLACES]]
    return Section(
        name="scan",
        title="Code scan",
        scope=f"{number_of(scan.files, 'file')}, {scan.start.name} → {scan.end.name}",
        result=scan,
        stored_exit_code=scan.exit_code,
        rows=rows,
        why=_why(scan, rows),
        layout=ListLayout(),
        meanings=_MEANINGS,
        limits=[text for text, applies in limits.items() if applies],
        notes=[evidence, *scan.notes, *skipped],
        evidence=evidence,
        observed=f"the code of {number_of(scan.files, 'file')}, which was read and not run",
        releases=ReleaseRange(scan.start.name, scan.end.name),
        is_static=True,
    )


def _why(scan: ScanResult, rows: list[Row]) -> str:
    tally = Counter(each.severity for each in scan.findings)
    breaks = f"{number_of(tally['breaks'], 'use')} in the code will fail on {scan.end.name}."
    holds = f"Nothing that works on {scan.start.name} was found to fail on {scan.end.name}."
    sentences = [breaks if tally["breaks"] else holds]
    if tally["changes"]:
        sentences.append(f"{number_of(tally['changes'], 'use')} may behave differently.")
    if missing := sum(row.severity == Severity.MISSING for row in rows):
        sentences.append(f"{number_of(missing, 'thing')} could not be checked.")
    return " ".join(sentences)


def _row(finding: ScanFinding, verdict: str, scan: ScanResult) -> Row:
    also = ", ".join(map(str, finding.also[:_SHOWN_PLACES]))
    if len(finding.also) > _SHOWN_PLACES:
        also += ", …"
    since = f"after {finding.last_good}, by {finding.first_bad}" if finding.last_good else finding.first_bad
    causes = [stored_cause(finding.change, scan.start.name, scan.end.name)] if finding.change else []
    can_fix = finding.fixable and verdict != "rewritten"
    is_said_by_cause = any(each.remedy == finding.remedy for each in causes)
    facts = {
        "What to do": None if is_said_by_cause else Prose(finding.remedy),
        "Since": since,
        "Guard": finding.guard,
        "Also at": also,
        "Automatic fix": Prose("`mscompat scan --fix` rewrites it") if can_fix else None,
    }
    return Row(
        f"{finding} {finding.name}",
        verdict,
        _SEVERITIES.get(verdict, Severity.CAUTION),
        reason=finding.message,
        causes=causes,
        lines=[CodeLine(str(finding), finding.code)],
        identity=f"{finding.file} {finding.name} {finding.change} {finding.code}",
        since=finding.first_bad or "",
        facts=[(label, text) for label, text in facts.items() if text],
    )
