"""The `scan` command."""

import io
import sys
from contextlib import redirect_stdout
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
from typer import Argument, Option

from mscompat.cli.options import Words
from mscompat.cli.output import Destinations, JsonFile, OutFolder
from mscompat.errors import UsageError

if TYPE_CHECKING:
    from mscompat.scan.records import ScanResult


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    SARIF = "sarif"
    GITHUB = "github"


def scan(
    paths: Annotated[
        list[Path], Argument(metavar="PATH...", help="Python files, notebooks, or folders of them.")
    ],
    start: Annotated[str, Option("--from", metavar="V", help="The release that the code runs on.")],
    end: Annotated[str, Option("--to", metavar="V", help="The release that it is to run on.")],
    fix: Annotated[bool, Option("--fix", help="Rewrite what is mechanical.")] = False,
    diff: Annotated[bool, Option("--diff", help="Print what --fix would do, and write nothing.")] = False,
    form: Annotated[Format, Option("--format", case_sensitive=False, help="What to print.")] = Format.TEXT,
    exclude: Annotated[Words, Option(metavar="PATTERN", help="Skip these too, as .gitignore would.")] = None,
    json_file: JsonFile = None,
    out: OutFolder = None,
) -> None:
    """Find the lines of a project that an upgrade touches, without running it.

    Exit codes: 0 nothing breaks, 1 something does, 2 wrong usage, 3 a file or a use could not be judged.
    """
    from mscompat.scan import fixing, scanning
    from mscompat.scan.output.text import scan_lines
    from mscompat.scan.reading.discovery import select
    from mscompat.scan.releases import Upgrade

    if diff and form != Format.TEXT:
        raise UsageError("--diff and --format both print; use --json FILE beside --diff")
    destinations, upgrade = Destinations(json_file, out), Upgrade(start, end)
    selection = select(paths, exclude or [])
    first = scanning.scan(selection, upgrade, {})
    planned = fixing.plan(first, selection, upgrade) if fix or diff else None
    result = fixing.apply(planned, selection, upgrade) if planned and not diff else first.result
    printed = b"".join(fixing.patch(planned)) if planned and diff else _rendered(result, form)
    stdout = sys.stdout
    try:
        with redirect_stdout(sys.stderr if diff else stdout if form == Format.TEXT else io.StringIO()):
            destinations.deliver(result, scan_lines(result), result.exit_code)
    finally:  # `deliver` ends the command
        stdout.buffer.write(printed)
        stdout.flush()


def _rendered(result: "ScanResult", form: Format) -> bytes:
    from mscompat.scan.output import github, sarif

    if form == Format.GITHUB:
        return "".join(f"{each}\n" for each in github.annotations(result)).encode()
    if form == Format.TEXT:
        return b""
    return (
        msgspec.json.format(msgspec.json.encode(sarif.log_of(result) if form == Format.SARIF else result))
        + b"\n"
    )
