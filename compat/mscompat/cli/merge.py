"""`report`: show a stored result again, or merge the shards of a run."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from mscompat.cli.output import Destinations, JsonFile, OutFolder


def report(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="Files from --json, or folders from --out.")],
    json_file: JsonFile = None,
    out: OutFolder = None,
) -> None:
    """Merge the shards of a run, or show a stored result again. The exit code is the run's."""
    from mscompat.report.summary import run_lines
    from mscompat.run.merging import merge

    destinations, run = Destinations(json_file, out), merge(runs)
    destinations.deliver(run, run_lines(run), run.exit_code)
