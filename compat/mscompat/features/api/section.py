"""The result of `api`, as a section of a report."""

from mscompat.features.api.result import ApiDiff, ApiFinding
from mscompat.judge.known_causes import stored_cause
from mscompat.records.results import Difference
from mscompat.report.section import ListLayout, Row, Section, Severity, name_of, side_of
from mscompat.report.terminal import number_of, some

_MEANINGS = {
    "unknown": "it may have changed unseen",
    "default-changed": "a default has another value",
    "parameters-reordered": "parameters come in another order",
    "removed": "the name is gone",
    "renamed": "it has another name",
    "moved": "it is in another module",
    "unimportable": "importing it now fails",
    "kind-changed": "it is another kind of object",
    "base-removed": "a class has lost a base",
    "parameter-removed": "a parameter is gone",
    "parameter-renamed": "a parameter has another name",
    "parameter-required": "a parameter must now be given",
    "parameter-restricted": "a parameter can be passed in fewer ways",
    "needs-import": "its module must now be imported first",
    "unexported": "`import *` no longer gives it",
    "deprecated": "it works, and is marked for removal",
    "parameter-deprecated": "a parameter works, and is marked for removal",
    "added": "a new name",
    "base-added": "a class has a new base",
    "parameter-added": "a new parameter",
    "parameter-relaxed": "a parameter can be passed in more ways, or left out",
}


def api_section(diff: ApiDiff) -> Section:
    before, after = diff.targets
    rows = [_row(finding, diff) for finding in diff.findings]
    rows += [Row(each.path, "unknown", Severity.MISSING, reason=each.message) for each in diff.unknown]
    is_compared = diff.compared or diff.findings
    if not is_compared:
        reason = before.error or after.error or "the two have no object in common"
        rows.append(Row("the API", "not-run", Severity.MISSING, reason=reason))
    elif not rows:
        rows.append(Row("every object", "same", Severity.FINE, weight=diff.compared))
    breaking = sum(finding.breaking for finding in diff.findings)
    why = f"{breaking:,} of {number_of(len(diff.findings), 'change')} to names and signatures can break code."
    if not breaking:
        why = "No change that can break code was found."
    if diff.unknown:
        why += f" {len(diff.unknown):,} could not be compared."
    limits = {
        f"In the API, everything but {', '.join(diff.only)}.": diff.only,
        f"In the API, {number_of(diff.private_findings, 'change')} to private names.": diff.private_findings,
        f"In the API, {number_of(diff.opaque, 'signature')} that neither release shows.": diff.opaque,
        f"In the API, {number_of(len(diff.unread), 'module')} imported on neither release.": diff.unread,
    }
    return Section(
        name="api",
        title="API",
        scope=f"{name_of(before)} → {name_of(after)}",
        result=diff,
        stored_exit_code=diff.exit_code,
        rows=rows,
        why=why if is_compared else "The API could not be compared.",
        layout=ListLayout(by_cause=False),
        observed=f"the names and signatures of {number_of(diff.compared, 'object')}",
        meanings=_MEANINGS,
        targets=diff.targets,
        steps=[(before, after)],
        limits=[text for text, applies in limits.items() if applies],
        notes=["Your code may use none of these names. `mscompat scan` says which it does."],
        is_static=True,
    )


def _row(finding: ApiFinding, diff: ApiDiff) -> Row:
    before, after = diff.targets
    severity = Severity.CAUTION if finding.kind.endswith("deprecated") else Severity.FINE
    facts = {"Also known as": some(finding.aliases), "With it": some(finding.contents)}
    difference = Difference(
        finding.parameter or finding.object, "", finding.before or "(none)", finding.after or "(none)"
    )
    return Row(
        finding.path,
        finding.kind,
        Severity.DIFFERENT if finding.breaking else severity,
        reason=finding.message,
        identity=f"{finding.path} {finding.kind} {finding.parameter}",
        sides=(f"Before ({side_of(before)})", f"After ({side_of(after)})"),
        differences=[difference] if finding.before or finding.after else [],
        causes=[stored_cause(each, before.release, after.release) for each in finding.changes],
        facts=list(facts.items()),
    )
