"""Deliver a result: to the terminal, to `--json` and to `--out`."""

import argparse
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import msgspec
import typer
from rich.text import Text

from mscompat.base.errors import EXIT_INCOMPLETE, UsageError
from mscompat.base.files import RETIRED_SUFFIX, write_atomically
from mscompat.base.redaction import Redactor
from mscompat.features.registry import COMMANDS, REPORTABLE, is_instance, load
from mscompat.features.stamping import stamp
from mscompat.report.terminal import line, show

if TYPE_CHECKING:
    from mscompat.report.report import Report

JsonFile = Annotated[Path | None, typer.Option("--json", metavar="FILE", help="Write the result as JSON.")]
OutFolder = Annotated[
    Path | None,
    typer.Option(
        "--out",
        metavar="DIR",
        help="Write result.json and summary.txt; for a verdict, also report.html, summary.md and junit.xml.",
    ),
]
_RESULT, _SUMMARY, _PAGE, _MARKDOWN, _JUNIT = RESULT_NAMES = (
    "result.json",
    "summary.txt",
    "report.html",
    "summary.md",
    "junit.xml",
)


def retire_old_results(arguments: Sequence[str]) -> None:
    """Rename what an earlier command left at `--out` and `--json`, so that a failed one leaves no pass there.

    This comes before the command line is checked, as a slip in it fails the command too.
    """
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    for option in ("--out", "--json"):
        parser.add_argument(option, type=Path, nargs="?")
    given, others = parser.parse_known_args(list(takewhile(lambda word: word != "--", arguments)))
    reads_results = bool(others) and others[0] in COMMANDS and COMMANDS[others[0]].reads_results
    inputs = {Path(word).resolve() for word in others[1:] if word} if reads_results else set()
    for main, names in ((given.json, ()), (given.out and given.out / _RESULT, RESULT_NAMES)):
        if not main or "--help" in others or inputs & {main.resolve(), main.resolve().parent}:
            continue
        with suppress(OSError):
            if _is_a_result(main):
                for path in filter(Path.is_file, [main.with_name(name) for name in names] or [main]):
                    path.resolve().replace(_retired(path))


def _is_a_result(path: Path) -> bool:
    """Whether it starts as every result does. A file of the user's own is left alone."""
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.read(14) == b'{\n  "format": '


def _retired(path: Path) -> Path:
    return Path(f"{path.resolve()}{RETIRED_SUFFIX}")


class Several(msgspec.Struct):
    """A result that holds others, in one list for each `InReport.key`."""

    @property
    def results(self) -> list[Any]:
        return [result for row in REPORTABLE.values() for result in getattr(self, row.key)]


@dataclass(frozen=True)
class Destinations:
    json_file: Path | None
    folder: Path | None

    def __post_init__(self) -> None:
        """Refuse a path that cannot be written now, not after the run."""
        in_folder = [self.folder / name for name in RESULT_NAMES] if self.folder else []
        if self.json_file and self.json_file.resolve() in [path.resolve() for path in in_folder[1:]]:
            raise UsageError(f"--out would overwrite the --json file {self.json_file}")
        for path in filter(None, [self.json_file, *in_folder]):
            nearest = next(
                each for each in (path.absolute(), *path.absolute().parents) if os.path.exists(each)
            )
            if path.is_dir():
                raise UsageError(f"cannot write {path}: it is a folder")
            if nearest != path.absolute() and not nearest.is_dir():
                raise UsageError(f"cannot write {path}: {nearest} is not a folder")
            if not os.access(nearest, os.W_OK):
                raise UsageError(f"cannot write {path}: no permission")

    def deliver(
        self, result: msgspec.Struct, summary: Iterable[Text], exit_code: int, is_stored: bool = False
    ) -> NoReturn:
        """Write the files, print the summary and end the command. A stored result keeps its own stamp."""
        if hasattr(result, "stamp") and not is_stored:
            result.stamp = stamp()
        redactor, lines = Redactor(), list(summary)
        if redactor.finds_secret(msgspec.json.encode(result).decode()):
            result = redactor.record(result)
        lines = [
            line(hidden) if (hidden := redactor.without_secrets(each.plain)) != each.plain else each
            for each in lines
        ]
        complaints, written = [], []
        # Files first: they must be written even if whoever reads our output has gone.
        for path, data in self._files(result, lines, exit_code):
            try:
                write_atomically(path, data)
                written.append(path)
                if path.is_file():
                    _retired(path).unlink(missing_ok=True)
            except OSError as error:
                complaints.append(line(("error: ", "bold red"), f"cannot write {path}: {error.strerror}"))
        show(lines)
        hints = [line((f"The report is {path}", "dim")) for path in written if path.name == _PAGE]
        show([*hints, *complaints], stderr=True)
        raise typer.Exit(exit_code or (EXIT_INCOMPLETE if complaints else 0))

    def _files(
        self, result: msgspec.Struct, lines: list[Text], exit_code: int
    ) -> Iterator[tuple[Path, bytes]]:
        """One at a time, so that the result is safe before anything is drawn from it."""
        as_json = msgspec.json.format(msgspec.json.encode(result)) + b"\n"
        if self.json_file:
            yield self.json_file, as_json
        if self.folder:
            yield self.folder / _RESULT, as_json
            yield self.folder / _SUMMARY, "".join(f"{each.plain}\n" for each in lines).encode()
            if (report := report_of([result])).sections:
                from mscompat.report.junit import junit_xml
                from mscompat.report.markdown import markdown
                from mscompat.report.page import page

                yield self.folder / _JUNIT, junit_xml(report)
                yield self.folder / _MARKDOWN, markdown(report, exit_code).encode()
                yield self.folder / _PAGE, page(report, exit_code).encode()


def report_of(results: Sequence[msgspec.Struct]) -> "Report":
    """A result that is no verdict on an upgrade gets no section."""
    from mscompat.report.report import Report

    results = [part for each in results for part in (each.results if isinstance(each, Several) else [each])]
    sections: list[Any] = []
    panels = []
    for record, row in REPORTABLE.items():
        if found := [result for result in results if is_instance(result, record)]:
            sections += map(load(row.section), found)
            if row.panel and (panel := load(row.panel)(found)):
                panels.append(panel)
    return Report(sections, panels)
