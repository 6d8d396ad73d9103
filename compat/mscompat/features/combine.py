"""`report`: read stored results of any kind, and give one decision on them all."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from types import GenericAlias
from typing import Annotated, Any

import msgspec
from rich.text import Text
from typer import Argument, Typer

from mscompat.base.errors import EXIT_DIFFERENT, EXIT_INCOMPLETE, EXIT_INTERRUPTED, SetupError, UsageError
from mscompat.base.files import RETIRED_SUFFIX
from mscompat.features.output import Destinations, JsonFile, OutFolder, Several, report_of
from mscompat.features.registry import JSON_FORMATS, REPORTABLE, is_instance, load
from mscompat.records.results import FORMAT
from mscompat.report.report import Report
from mscompat.report.section import Decision
from mscompat.report.terminal import line

MAX_RESULT_BYTES = 512 << 20
_FIRST, *_OTHERS, _LAST = (each.written_by for each in JSON_FORMATS if each.in_report)
_REST = f"{', '.join(_OTHERS)} or {_LAST}"
_STYLES = {"safe": "bold green", "unsafe": "bold red", "incomplete": "bold yellow"}
_HELP = f"""Give one decision on stored results of {_FIRST}, and of {_REST}.

The decision is safe, unsafe (there are differences) or incomplete. The shards of a run are merged, and
it is incomplete if one is missing. Add --out for a page to read and to pass on.
"""

CombinedResults: Any = msgspec.defstruct(
    "CombinedResults",
    [
        ("format", int),
        ("decision", Decision),
        ("exit_code", int),
        *((row.key, GenericAlias(list, load(record)), []) for record, row in REPORTABLE.items()),
        ("ranges", dict[str, Decision], {}),
    ],
    bases=(Several,),
    module=__name__,
    namespace={
        "__doc__": "Several results. Of one, or of the shards of one run, `report` writes that result."
    },
)

app = Typer()


@app.command(help=_HELP)
def report(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="Files from --json, or folders from --out.")],
    json_file: JsonFile = None,
    out: OutFolder = None,
) -> None:
    destinations = Destinations(json_file, out)
    stored = [(path, result) for path in runs for result in _read_results(path)]
    combined = report_of(_merged(stored))
    destinations.deliver(
        _as_one_result(combined), _report_lines(combined), combined.exit_code, is_stored=True
    )


def _read_results(given: Path) -> list[Any]:
    """The results in a `--json` file or an `--out` folder. Only `report` writes more than one."""
    path = given / "result.json" if given.is_dir() else given
    if not path.exists() and Path(f"{path}{RETIRED_SUFFIX}").exists():
        raise SetupError(f"the last command that was to write {path} did not finish; run it again")
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_RESULT_BYTES + 1) if path.stat().st_size <= MAX_RESULT_BYTES else None
        if data is None or len(data) > MAX_RESULT_BYTES:
            raise UsageError(f"{path}: a result may be {MAX_RESULT_BYTES >> 20} MiB at most")
        # PowerShell writes UTF-16, and some editors add a byte order mark.
        text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
        document = msgspec.json.decode(text, type=dict[str, Any])
        if isinstance(found := document.get("format"), int) and found != FORMAT:
            raise UsageError(f"{path} has format {found}; this mscompat reads format {FORMAT}")
        results = _converted(document)
        for result in results:
            _validate(result)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not a whole result of {_FIRST}, nor of {_REST}: {error}") from None
    return results


def _converted(document: dict[str, Any]) -> list[Any]:
    # Several results come first, as the keys of their lists may be another kind's marks too.
    if {"format", "decision", "runs"} <= document.keys():
        results: list[Any] = msgspec.convert(document, CombinedResults).results
        if not results:
            raise ValueError("it is empty")
        return results
    for record, row in REPORTABLE.items():
        if {"format", *row.marks} <= document.keys():
            return [msgspec.convert(document, load(record))]
    raise ValueError("it lacks their keys")


def _validate(result: Any) -> None:
    if result.format != FORMAT:
        raise ValueError(f"a part of it has format {result.format}")
    if result.exit_code not in (0, EXIT_DIFFERENT, EXIT_INCOMPLETE, EXIT_INTERRUPTED):
        raise ValueError(f"{result.exit_code} is not an exit code of theirs")
    if hasattr(result, "validate"):
        result.validate()


def _merged(stored: list[tuple[Path, Any]]) -> list[Any]:
    """Whole results, each of them once."""
    wholes: list[Any] = []
    for record, row in REPORTABLE.items():
        found = [(path, result) for path, result in stored if is_instance(result, record)]
        wholes += load(row.merge)(found) if row.merge else [result for _, result in found]
    return list({msgspec.json.encode(result): result for result in wholes}.values())


def _as_one_result(report: Report) -> Any:
    results = [section.result for section in report.sections]
    if len(results) == 1:
        return results[0]
    lists = {
        row.key: [each for each in results if is_instance(each, record)] for record, row in REPORTABLE.items()
    }
    ranges = {each.name: each.decision for each in report.ranges}
    return CombinedResults(FORMAT, report.decision, report.exit_code, ranges=ranges, **lists)


def _report_lines(report: Report) -> Iterator[Text]:
    """Each result as its own command showed it, and then the decision on them all."""
    only, *others = report.sections
    if not others and only.exit_code == only.stored_exit_code:
        yield from _own_lines(only.result)
        return
    for section in report.sections:
        yield from (
            line((f"== {section.title}: {section.scope}", "bold")),
            *_own_lines(section.result),
            line(),
        )
    for section in report.sections:
        yield line(
            (f"{section.decision:<12}", _STYLES[section.decision]),
            f"{section.title}, {section.scope}: {section.why}",
        )
    if report.ranges[1:]:
        yield line()
        for each in report.ranges:
            yield line((f"{each.decision:<12}", _STYLES[each.decision]), f"{each.name}: {each.grounds}")
    yield from (line(), *map(line, report.caveats))
    yield line((f"{report.headline}.", _STYLES[report.decision]), f" {report.why}")


def _own_lines(result: msgspec.Struct) -> Iterable[Text]:
    row = next(row for record, row in REPORTABLE.items() if is_instance(result, record))
    lines: Iterable[Text] = load(row.text)(result)
    return lines
