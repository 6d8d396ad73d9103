"""A scan's result for other tools: as SARIF 2.1.0, and as annotations for GitHub Actions."""

from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import quote

from mscompat.changes import lookup
from mscompat.features.scan.result import ScanFinding, ScanResult, SourceLocation
from mscompat.features.scan.text import headline, remarks_on, tally
from mscompat.report.terminal import visible

_SARIF_LEVELS = {"breaks": "error", "changes": "warning", "already-broken": "warning", "guarded": "note"}
_RULE_TEXTS = ("shortDescription", "fullDescription", "help")
# For findings that no catalogued change is behind.
_WITHOUT_CHANGE = {
    "breaks": (
        "A name, keyword or position that the new release lacks",
        "The API of the old release has what this line uses, and the API of the new release does not.",
        "Change the line as the message says. `mscompat api` lists all that differs between the two.",
    ),
    "changes": (
        "A version test that the new release misleads",
        "This test of MindSpore's version gives the wrong answer on the new release, and raises no error.",
        "Compare versions as numbers, for example with `packaging.version.Version`.",
    ),
    "guarded": (
        "What the new release lacks, behind a guard",
        "The new release lacks what this line uses, but a test or a `try` keeps the line from failing.",
        "Check that the other branch does what you want, because it is the one that will run.",
    ),
    "already-broken": (
        "A name or call that is invalid in both releases",
        "Neither release has what this line uses, so it fails whenever it is reached.",
        "Mend the line, or delete it if it is never reached.",
    ),
}
_AS_TEXT = str.maketrans({"{": "{{", "}": "}}"})
Table = dict[str, Any]


def sarif_log(result: ScanResult) -> Table:
    rules = {_rule_id(each): _rule(each) for each in result.findings}
    notifications = [
        *({"level": "warning", "message": _message(note)} for note in remarks_on(result)),
        *(
            {"level": "warning", "message": _message(f"{each.path}: {each.reason}")}
            for each in result.unwritten
        ),
        *(
            {"level": level, "message": _message(each.reason), "locations": [_location(each)]}
            for level, remarks in (("warning", result.undecided), ("error", result.unread))
            for each in remarks
        ),
    ]
    run = {
        "tool": {
            "driver": {
                "name": "mscompat",
                "version": metadata.version("mscompat"),
                "rules": [*rules.values()],
            }
        },
        "invocations": [
            {
                "executionSuccessful": bool(result.files) and not result.unread,
                "toolExecutionNotifications": notifications,
            }
        ],
        "columnKind": "unicodeCodePoints",
        "results": [_result(each) for each in result.findings],
        "properties": {"from": result.start, "to": result.end, "partial": result.partial},
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _rule_id(finding: ScanFinding) -> str:
    return finding.change or finding.severity


def _rule(finding: ScanFinding) -> Table:
    change = lookup(finding.change) if finding.change else None
    texts = (change.title, change.seen, change.remedy) if change else _WITHOUT_CHANGE[finding.severity]
    return {
        "id": _rule_id(finding),
        **{key: _message(text) for key, text in zip(_RULE_TEXTS, texts, strict=True)},
    }


def _result(finding: ScanFinding) -> Table:
    return {
        "ruleId": _rule_id(finding),
        "level": _SARIF_LEVELS[finding.severity],
        "message": _message(f"{finding.name}: {headline(finding)}. {finding.remedy}"),
        "locations": [_location(finding)],
        "relatedLocations": [{"id": number, **_location(each)} for number, each in enumerate(finding.also)],
        "properties": {"severity": finding.severity, "name": finding.name, "firstBad": finding.first_bad},
    }


def _message(text: str) -> Table:
    """Braces would be read as placeholders."""
    return {"text": text.translate(_AS_TEXT)}


def _location(place: SourceLocation) -> Table:
    uri = Path(place.file).as_uri() if place.file.startswith("/") else quote(place.file)
    region = {"startLine": place.file_line, **({"startColumn": place.column} if place.cell is None else {})}
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}


# The workflow commands that GitHub Actions shows beside the code.


_GITHUB_LEVELS = _SARIF_LEVELS | {"guarded": "notice"}
_IN_MESSAGES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTIES = _IN_MESSAGES | str.maketrans({":": "%3A", ",": "%2C"})


def github_annotations(result: ScanResult) -> Iterator[str]:
    for each in result.findings:
        more = f"\nAnd on {len(each.also)} more lines." if each.also else ""
        message = f"{headline(each)}\n{each.remedy}{more}"
        yield _command(
            _GITHUB_LEVELS[each.severity], message, title=f"{each.severity}: {each.name}", **_where(each)
        )
    for title, remarks in (("undecided", result.undecided), ("not read", result.unread)):
        yield from (_command("warning", each.reason, title=title, **_where(each)) for each in remarks)
    yield from (
        _command("warning", each.reason, title="not fixed", file=each.path) for each in result.unwritten
    )
    yield from (_command("warning", note, title="mscompat scan") for note in remarks_on(result))
    yield _command("notice", tally(result), title="mscompat scan")


def _where(place: SourceLocation) -> dict[str, str]:
    column = {"col": str(place.column)} if place.cell is None else {}
    return {"file": place.file, "line": str(place.file_line), **column}


def _command(level: str, message: str, **properties: str) -> str:
    listed = ",".join(f"{name}={value.translate(_IN_PROPERTIES)}" for name, value in properties.items())
    return visible(f"::{level} {listed}::{message.translate(_IN_MESSAGES)}")
