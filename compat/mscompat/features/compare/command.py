"""The `compare`, `check` and `record` commands."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option, Typer

from mscompat.base.errors import UsageError, unless_own_fault
from mscompat.features.options import (
    TARGET_HELP,
    BaseRevision,
    RunOptions,
    TakesCommand,
    TargetName,
    command_words,
    with_options,
)
from mscompat.features.output import Destinations, JsonFile, OutFolder

app = Typer()


@app.command(cls=TakesCommand)
@with_options
def compare(
    context: Context,
    targets: Annotated[list[str], Argument(metavar="T1 T2 [T3...] [-- COMMAND]", help=TARGET_HELP)],
    options: RunOptions,
    shims: Annotated[bool, Option("--shims", help="Shim the later targets to be like the first.")] = False,
    base: BaseRevision = None,
    json_file: JsonFile = None,
    out: OutFolder = None,
) -> None:
    """Run a command, or cases, on two or more targets, and compare each target with the one before it.

    After `--` comes a script, -m MODULE, a notebook, a shell script or a program such as msrun, with its
    arguments.
    """
    if len(targets) < 2:
        raise UsageError("compare needs two or more targets; `mscompat check` compares one with its goldens")
    _judge(context, targets, options, Destinations(json_file, out), shims, base)


@app.command(cls=TakesCommand)
@with_options
def check(
    context: Context,
    target: TargetName,
    options: RunOptions,
    json_file: JsonFile = None,
    out: OutFolder = None,
) -> None:
    """Compare a target with the goldens of its release: of cases, or of the command after `--`."""
    _judge(context, [target], options, Destinations(json_file, out))


def _judge(
    context: Context,
    targets: list[str],
    options: RunOptions,
    destinations: Destinations,
    shims: bool = False,
    base: str | None = None,
) -> None:
    from mscompat.features.compare.text import run_lines
    from mscompat.report.progress import TerminalProgress
    from mscompat.run.jobs import compare_targets
    from mscompat.run.plan import Selection

    request = replace(options.request(targets, command_words(context), base), shims=shims)
    selections: list[Selection] = []
    with TerminalProgress() as progress:
        run = compare_targets(request, progress, selections.append)
    if any(detail.origins for case in run.cases for detail in case.details):
        from mscompat.features.compare.scanned import explain_by_scan

        explain_by_scan(run, {case.id: Path(case.root) for each in selections for case in each.cases})
    reasons = (outcome.summary for case in run.cases for outcome in case.outcomes if not outcome.runs)
    destinations.deliver(run, run_lines(run), unless_own_fault(run.exit_code, reasons))


@app.command(cls=TakesCommand)
@with_options
def record(
    context: Context,
    target: TargetName,
    options: RunOptions,
    prune: Annotated[bool, Option("--prune", help="Drop the goldens of cases that no longer exist.")] = False,
    this_machine: Annotated[
        bool, Option("--this-machine", help="Keep goldens that may not hold on other machines.")
    ] = False,
    json_file: JsonFile = None,
    out: OutFolder = None,
) -> None:
    """Run cases, or the command after `--`, on a target, and write goldens (into ./golden by default)."""
    from mscompat.features.compare.text import recording_lines
    from mscompat.report.progress import TerminalProgress
    from mscompat.run.jobs import record_target

    destinations, request = Destinations(json_file, out), options.request([target], command_words(context))
    request.settings.portable &= not this_machine
    with TerminalProgress() as progress:
        recording = record_target(request, progress, prune)
    exit_code = unless_own_fault(recording.exit_code, recording.not_run.values())
    destinations.deliver(recording, recording_lines(recording), exit_code)
