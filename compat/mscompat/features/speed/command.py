"""The `speed` command."""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, Context, Option, Typer

from mscompat.base.errors import UsageError
from mscompat.features.options import (
    BaseRevision,
    ProjectFolder,
    RunOptions,
    TakesCommand,
    TargetOptions,
    Words,
    command_words,
    with_options,
)
from mscompat.features.output import Destinations, JsonFile, OutFolder

Rounds = Annotated[
    int, Option(metavar="N", min=5, max=1000, help="Rounds of timing at most; fewer if the answer is clear.")
]
ROUNDS = 30
_TARGETS_HELP = "Releases, wheels, Pythons, or names from the settings."


app = Typer()


@app.command(cls=TakesCommand)
@with_options
def speed(
    context: Context,
    targets: Annotated[list[str], Argument(metavar="T1 T2 [T3...] [-- COMMAND]", help=_TARGETS_HELP)],
    options: TargetOptions,
    cases: Annotated[Words, Option(metavar="PATH", help="Time these @case functions instead.")] = None,
    scripts: Annotated[Words, Option(metavar="PATH", help="Time these scripts instead.")] = None,
    keyword: Annotated[
        str | None, Option("-k", metavar="EXPR", help="Select by name or id, as pytest does.")
    ] = None,
    project: ProjectFolder = None,
    base: BaseRevision = None,
    timeout: Annotated[
        float | None, Option(metavar="S", help="Seconds for each run of your own code.")
    ] = None,
    rounds: Rounds = ROUNDS,
    json_file: JsonFile = None,
    out: OutFolder = None,
) -> None:
    """Compare time and peak memory with those of the target before.

    It times a pipeline, a training step and the common operators. With a command after `--`, it times that
    instead, and gives a table by layer.

    A regression counts as a difference. If a measurement is inconclusive or was not taken, the run is
    incomplete.
    """
    from mscompat.base.settings import override
    from mscompat.features.speed.comparing import compare_speeds
    from mscompat.features.speed.text import speed_lines
    from mscompat.report.progress import TerminalProgress

    if len(targets) < 2:
        raise UsageError("speed needs two or more targets; `mscompat nightly` sets one against its past")
    words = command_words(context)
    if words and (cases or scripts):
        raise UsageError("speed times either a command, or --cases and --scripts; give one of those")
    destinations, settings = Destinations(json_file, out), override(options.settings(), timeout=timeout)
    specs, own_cases = options.specs(targets, settings, base), []
    if cases or scripts or words:
        selecting = RunOptions(
            **asdict(options), cases=cases, scripts=scripts, keyword=keyword, project=project, timeout=timeout
        )
        own_cases = selecting.request(targets, words, base).selection.cases
    with TerminalProgress() as progress:
        speeds = compare_speeds(specs, own_cases, keyword, settings, rounds, progress.say)
    destinations.deliver(speeds, speed_lines(speeds), speeds.exit_code)
