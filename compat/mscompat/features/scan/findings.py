"""Turn the walk's faults into findings: their severity, their words, and the edits that would mend them."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache, cached_property, lru_cache
from typing import Literal

from msgspec.structs import asdict

from mscompat.changes import release_of
from mscompat.changes.rules import Edit, full_paths
from mscompat.features.scan.editing import CodeSite, Tree
from mscompat.features.scan.flow.guards import UNDECIDED_TEST, Unit, guards_of
from mscompat.features.scan.flow.values import Fault
from mscompat.features.scan.flow.walk import Project
from mscompat.features.scan.releases import Upgrade
from mscompat.features.scan.result import SEVERITIES, Remark, ScanFinding, Severity, SourceLocation
from mscompat.features.scan.source import PythonFile
from mscompat.features.scan.symbols import SignatureMismatch, Symbol, positions
from mscompat.goldens.api_snapshot import Found, Snapshot

_Outcome = Severity | Literal["undecided"]


class FaultJudge:
    """Decides how severe each fault is, once the whole project is known."""

    def __init__(self, project: Project) -> None:
        self._project, self._upgrade = project, project.checker.upgrade
        self._guards = guards_of(project.units)
        self._calls_any = cache(self._find_call)

    def verdict(self, fault: Fault) -> tuple[_Outcome, str | None] | None:
        """The severity, with the guard or the reason for doubt. None if there is nothing to report."""
        if not fault.module.is_listed or self._is_the_projects_own(fault):
            return None
        guard, is_ambiguous = self._guard(fault), self._has_lookalike(fault)
        if not fault.error:
            is_run_on_both = fault.reach.before and guard in (None, UNDECIDED_TEST) and not is_ambiguous
            beside = fault.rule.beside if fault.rule else ""
            return ("changes", None) if is_run_on_both and (not beside or self._calls_any(beside)) else None
        before, after = self._upgrade.before.holds(fault.claim), self._upgrade.after.holds(fault.claim)
        if guard:
            return "guarded", guard
        if is_ambiguous:
            return "undecided", "the project has a method that takes the same call"
        if (before is False or fault.failed_before) and fault.reach.before and after is False:
            return "already-broken", None
        return ("breaks" if after is False else "undecided"), None

    def _guard(self, fault: Fault) -> str | None:
        if fault.is_handled:
            return fault.reach.guard or "in a `try` that has a fallback"
        if fault.error in (fault.unit.caught or ()) and fault.unit is not fault.module.unit:
            return "called only in a `try` that has a fallback"
        if _is_about_a_name(fault) and fault.symbol.step != "import" and _key(fault.symbol) in self._supplied:
            return "the project supplies this name itself"
        if fault.callers_guard and fault.unit.told_calls == fault.unit.references:
            return fault.callers_guard
        return fault.reach.guard or self._guards.get(fault.unit)

    @cached_property
    def _supplied(self) -> set[tuple[str, str]]:
        return {_key(each) for each in self._project.supplied}

    def _is_the_projects_own(self, fault: Fault) -> bool:
        """What looked like MindSpore's may be a method or an attribute that the project defines."""
        doubt, name = fault.doubt, fault.symbol.name
        if doubt and (fault.module, doubt.line, doubt.method) in self._project.own_calls:
            return True
        if _is_about_a_name(fault) and fault.symbol.step == "instance":
            is_unheard_of = not (fault.symbol.found or fault.symbol.rule)
            return (
                fault.owner.defines(name) if fault.owner else is_unheard_of and name in self._project.stored
            )
        return False

    def _has_lookalike(self, fault: Fault) -> bool:
        """Whether the call that is the only evidence also fits a method here or in an imported file."""
        doubt = fault.doubt
        return doubt is not None and any(
            doubt.keywords <= each for each in self._lookalikes[fault.module.unit, doubt.method]
        )

    @cached_property
    def _lookalikes(self) -> dict[tuple[Unit, str], set[frozenset[str]]]:
        """The parameters of those methods, by the module that sees them."""
        parameters = defaultdict(set)
        for method in self._project.lookalikes:
            for unit in (method.module.unit, *method.module.unit.users):
                parameters[unit, method.name].add(frozenset(method.parameters))
        return parameters

    def _find_call(self, paths: str) -> bool:
        """Whether the project calls one of these names anywhere."""
        used = self._project.checker.used
        return any(symbol.matches(path) for path in full_paths(paths) for symbol in used)


def _is_about_a_name(fault: Fault) -> bool:
    return fault.rule is None and fault.mismatch is None


def _key(symbol: Symbol) -> tuple[str, str]:
    """The same for each path to a name, whether or not the name is there."""
    holder = symbol.parent or symbol
    return holder.found.identity if holder.found else holder.path, symbol.name


_FEW_FILES, _MAX_CODE_CHARS = 10, 200


@dataclass
class FileFinding:
    finding: ScanFinding
    edits: list[Edit]
    is_broad: bool


@dataclass
class FileReport:
    source: PythonFile
    entries: list[FileFinding] = field(default_factory=list)
    undecided: list[Remark] = field(default_factory=list)
    silenced: int = 0


def report_on(source: PythonFile, faults: list[Fault], judge: FaultJudge, upgrade: Upgrade) -> FileReport:
    report, tree = FileReport(source), Tree(source)
    judged = [(fault, *ruling) for fault in faults if (ruling := judge.verdict(fault))]
    raising = {fault.span for fault, verdict, _ in judged if fault.error and verdict != "undecided"}
    for fault, verdict, guard in sorted(judged, key=lambda each: each[0].point):
        is_broad = bool(fault.rule and fault.rule.is_broad)
        # The same call also raises, and the fix for that mends both.
        if verdict == "changes" and fault.span in raising and not is_broad and fault.fix:
            continue
        if _is_silenced(fault, verdict, tree):
            report.silenced += 1
            continue
        finding = _finding(
            fault, source.place(*fault.point), "breaks" if verdict == "undecided" else verdict, upgrade
        )
        if verdict == "undecided" or (guard == UNDECIDED_TEST and finding.first_bad):
            why = guard or f"it is not known whether {upgrade.after.version} is affected"
            report.undecided.append(
                source.remark(fault.point[0], f"{finding.message}; {why}", fault.point[1])
            )
        if verdict != "undecided":
            node = tree.find(fault.span) if fault.fix and verdict in ("breaks", "changes") else None
            edits = fault.fix(CodeSite(tree, node)) if fault.fix and node else None
            finding.guard, finding.fixable = guard, bool(edits)
            finding.code = source.lines[fault.point[0] - 1].decode(errors="replace").strip()[:_MAX_CODE_CHARS]
            report.entries.append(FileFinding(finding, edits or [], is_broad))
    return report


def _finding(fault: Fault, place: SourceLocation, severity: Severity, upgrade: Upgrade) -> ScanFinding:
    existed = upgrade.before.holds(fault.claim) is not False and not fault.failed_before
    message, remedy = _describe(fault, existed)
    first_bad, last_good = upgrade.first_bad(fault.claim) if existed else (None, None)
    if severity == "breaks" and not existed:
        message += f", and {upgrade.after.version} reaches this line, which {upgrade.before.version} did not"
        first_bad = upgrade.after.version
    elif severity == "changes" and fault.rule and upgrade.after.holds(fault.claim) is None:
        message += f" (if {upgrade.after.version} already has this, which is not known)"
    return ScanFinding(
        **asdict(place),
        name=fault.symbol.label,
        severity=severity,
        first_bad=first_bad,
        last_good=last_good,
        message=message,
        remedy=remedy,
        change=fault.claim.change.id if fault.claim.change else None,
    )


def listed(entries: list[FileFinding]) -> list[ScanFinding]:
    """The worst first. A broad change is listed once for a file, or once for all if it is in many."""
    files = Counter(change for change, _ in {(each.finding.change, each.finding.file) for each in entries})
    findings: list[ScanFinding] = []
    first: dict[tuple[str | None, str], ScanFinding] = {}
    for entry in entries:
        each = entry.finding
        group = (each.change, each.file if files[each.change] <= _FEW_FILES else "")
        if entry.is_broad and first.setdefault(group, each) is not each:
            first[group].also.append(
                SourceLocation(each.file, each.line, each.column, each.cell, each.file_line)
            )
        else:
            findings.append(each)
    return sorted(findings, key=lambda each: SEVERITIES.index(each.severity))


# Messages and remedies.


_NO_REMEDY = "No replacement is known. See the release notes, or keep a copy of what you need."


def _describe(fault: Fault, existed: bool) -> tuple[str, str]:
    """The message and the remedy. `existed` says whether the old release may have accepted it."""
    symbol, change = fault.symbol, fault.claim.change
    upgrade = symbol.upgrade
    if fault.compares_text:
        message = f"this version test compares text, which puts {upgrade.after.spelling} on the wrong side"
        return message, "Compare the results of `packaging.version.parse`."
    if fault.mismatch:
        return _misfit(symbol, fault.mismatch)
    if change is None:
        if symbol.hidden_because:
            return symbol.hidden_because, "Import it on the real release."
        return f"`{symbol.label}` {'is gone' if existed else 'does not exist'}", _replacement(symbol, existed)
    if not fault.claim.needs_change:
        return change.title, change.remedy
    is_past = change.until is not None and upgrade.after.number >= release_of(change.until)
    return (
        change.title_when_gone if is_past else f"not in {upgrade.after.version}: {change.title}",
        change.remedy,
    )


def _misfit(symbol: Symbol, mismatch: SignatureMismatch) -> tuple[str, str]:
    new = symbol.signature(symbol.upgrade.after.snapshots[-1]) or ()
    old = symbol.found.signature or () if symbol.found else ()
    name, parameter = f"`{symbol.label}`", f"`{mismatch.parameter}`"
    takes = f"It takes ({', '.join(map(str, new))})."
    match mismatch.kind:
        case "keyword":
            old_names = [each.name for each in old]
            successor = dict(zip(positions(old), positions(new), strict=False)).get(mismatch.parameter)
            is_renamed = successor is not None and successor not in (mismatch.parameter, *old_names)
            return (
                f"{name} has no keyword {parameter}",
                f"`{successor}` has its place. {takes}" if is_renamed else takes,
            )
        case "moved":
            place = f"argument {mismatch.position + 1} of {name}"
            message = f"{place} was {parameter}, and is now `{mismatch.taken_for}`"
            return message, f"Pass the arguments by name. {takes}"
        case "absorbed":
            return f"{parameter} is no longer a parameter of {name}, and goes to its `**`", takes
        case "surplus":
            return f"{name} takes {mismatch.position} by position at most", takes
        case "twice":
            return f"{name} is given {parameter} by position and by name", takes
    return f"{name} needs {parameter}", takes


@lru_cache(maxsize=4096)
def _replacement(symbol: Symbol, existed: bool) -> str:
    snapshot = symbol.upgrade.after.snapshots[-1]
    notice = symbol.found.deprecated if symbol.found else None
    if existed and symbol.step != "instance" and (paths := _namesakes(snapshot).get(symbol.name)):
        return f"`{paths[0]}` has the same name; check that it is what you need."
    if notice:
        return f"It was deprecated: {notice}"
    holder = symbol.parent.answer(snapshot) if symbol.parent else None
    owners = snapshot.lineage(holder.entry) if isinstance(holder, Found) else []
    members = [name for each in owners for name in each.members]
    close = get_close_matches(symbol.name, members, n=1, cutoff=0.75)
    return f"The nearest name is `{close[0]}`." if close else _NO_REMEDY


@lru_cache(maxsize=2)
def _namesakes(snapshot: Snapshot) -> dict[str, list[str]]:
    """The public paths of a release, by their last parts."""
    paths: dict[str, list[str]] = {}
    for path, _ in snapshot.surface.bindings:
        paths.setdefault(path.rpartition(".")[2], []).append(path)
    return paths


# The comment `# mscompat: ignore`, or `# mscompat: ignore[id, name]` for some findings only.


_COMMENT = re.compile(rb"#[ \t]*mscompat[ \t]*:[ \t]*ignore(?![\w-])(?:[ \t]*\[([^\]#]*)\]?)?", re.IGNORECASE)


def _is_silenced(fault: Fault, verdict: _Outcome, tree: Tree) -> bool:
    """The comment stands on the finding's line, or on the first or last line of its call or import."""
    labels: list[str | None] = [fault.symbol.label, fault.symbol.path, verdict]
    if change := fault.claim.change:
        labels += [change.id, change.split_from]
    for line in {fault.point[0], fault.span.line, fault.span.end_line}:
        for comment in _COMMENT.finditer(tree.source.lines[line - 1]):
            is_meant = comment[1] is None or _names_any(comment[1].decode(), labels)
            if is_meant and not tree.is_in_string(line, comment.start()):
                return True
    return False


def _names_any(brackets: str, labels: list[str | None]) -> bool:
    """A dotted name may be given by its last parts."""
    listed = brackets.lower().replace(",", " ").split()
    return any(f".{label.lower()}".endswith(f".{each}") for label in labels if label for each in listed)
