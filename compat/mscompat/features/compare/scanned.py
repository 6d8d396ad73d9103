"""Explain what the judge could not, where `scan` reports the very lines at which a difference arises."""

from itertools import pairwise
from pathlib import Path

from mscompat.changes import release_of
from mscompat.features.scan import scanning
from mscompat.features.scan.discovery import select
from mscompat.features.scan.releases import Upgrade
from mscompat.features.scan.result import ScanFinding
from mscompat.judge.known_causes import cause_of
from mscompat.records.results import Origin, PairDetail, Run


def explain_by_scan(run: Run, roots: dict[str, Path]) -> None:
    """`roots` has, by a case's id, the folder from which its origins' files are named."""
    for at, (before, after) in enumerate(pairwise(run.targets)):
        if not (before.release and after.release) or release_of(before.release) == release_of(after.release):
            continue
        for case in run.cases:
            detail = case.details[at]
            if detail.grounds == "unexplained" and detail.origins and case.id in roots:
                _explain(detail, roots[case.id], Upgrade(before.release, after.release))
                case.changes = list(dict.fromkeys([*case.changes, *detail.changes]))


def _explain(detail: PairDetail, root: Path, upgrade: Upgrade) -> None:
    found = [_findings_at(origin, root, upgrade) for origin in detail.origins]
    if not all(found):  # as with a rerun, a part of the difference is not enough
        return
    findings = [each for group in found for each in group]
    detail.grounds = "scan"
    detail.changes = list(dict.fromkeys(each.change for each in findings if each.change))
    detail.causes = [cause_of(each, upgrade.before.version, upgrade.after.version) for each in detail.changes]
    detail.api_change = "; ".join(dict.fromkeys(each.message for each in findings if not each.change))
    for origin in detail.origins:
        origin.suspects = [each for each in origin.suspects if each not in detail.changes]


def _findings_at(origin: Origin, root: Path, upgrade: Upgrade) -> list[ScanFinding]:
    path = root / origin.file
    if path.suffix != ".py" or not path.is_file():
        return []
    severity = "breaks" if origin.kind == "error" else "changes"
    # A broad rule matches nearly every use of a name, so it says nothing of this one.
    return [
        entry.finding
        for report in scanning.scan(select([path]), upgrade, {}).reports
        for entry in report.entries
        if (entry.finding.line, entry.finding.severity) == (origin.line, severity) and not entry.is_broad
    ]
