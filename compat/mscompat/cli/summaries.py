"""What `report` prints: each result as its own command showed it, and then the decision on them all."""

from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace
from rich.text import Text

from mscompat.api.records import ApiDiff
from mscompat.api.summary import diff_lines
from mscompat.changes import catalogue
from mscompat.nightly.records import Night, Speeds
from mscompat.nightly.summary import night_lines, speed_lines
from mscompat.records.results import Run
from mscompat.report.dossier.whole import Dossier
from mscompat.scan.output.text import scan_lines
from mscompat.scan.records import ScanResult
from mscompat.stored.results import Survey
from mscompat.stored.summary import survey_lines
from mscompat.terminal.summary import run_lines
from mscompat.terminal.text import line
from mscompat.trace.results import Trace
from mscompat.trace.summary import trace_lines

_STYLES = {"safe": "bold green", "unsafe": "bold red", "incomplete": "bold yellow"}


def dossier_lines(dossier: Dossier) -> Iterator[Text]:
    only, *others = dossier.parts
    if not others and only.exit_code == only.stored_exit_code:
        yield from _own_lines(only.result)
        return
    for part in dossier.parts:
        yield from (line((f"== {part.title}: {part.scope}", "bold")), *_own_lines(part.result), line())
    for part in dossier.parts:
        yield line(
            (f"{part.decision:<12}", _STYLES[part.decision]), f"{part.title}, {part.scope}: {part.why}"
        )
    yield from (line(), *map(line, dossier.caveats))
    yield line((f"{dossier.headline}.", _STYLES[dossier.decision]), f" {dossier.why}")


def _own_lines(result: Struct) -> Iterable[Text]:
    match result:
        case Run():
            return run_lines(result)
        case Night():
            return night_lines(result)
        case Trace():
            return trace_lines(_with_known_changes(result))
        case Survey():
            return survey_lines(result)
        case Speeds():
            return speed_lines(result)
        case ScanResult():
            return scan_lines(result)
        case ApiDiff():
            return diff_lines(result, everything=False)
    return []


def _with_known_changes(trace: Trace) -> Trace:
    """Another mscompat may have stored it, with causes that this catalogue lacks."""
    found = trace.first_divergence
    if not found or all(each in catalogue() for each in found.changes):
        return trace
    note = f"its confirmed cause is not in this mscompat's catalogue: {', '.join(found.changes)}"
    return replace(trace, first_divergence=replace(found, changes=[]), notes=[*trace.notes, note])
