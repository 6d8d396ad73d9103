"""The `trace` command."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option, Typer

from mscompat.base.errors import UsageError, unless_own_fault
from mscompat.features.options import (
    BaseRevision,
    NoOrigins,
    ProjectFolder,
    TakesCommand,
    TargetOptions,
    Words,
    as_typed,
    chosen_words,
    command_words,
    with_options,
)
from mscompat.features.output import Destinations, JsonFile, OutFolder

_DEFAULT_SEED, _MAX_SEED = 1, 2**31 - 1
_DEFAULT_DISK_GIB, _MAX_DISK_GIB = 16, 1 << 20
_TARGETS_HELP = "Two of: a release, current, the path of a Python or a wheel, a name from the settings."


class TraceCommand(TakesCommand):
    """Lets `--seed` stand without a number."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        args, end = list(args), args.index("--") if "--" in args else len(args)
        for at, (word, following) in enumerate(zip(args[:end], [*args[1:], ""], strict=False)):
            if word == "--seed" and not following.removeprefix("-").isdecimal():
                args[at] = f"--seed={_DEFAULT_SEED}"
        return super().parse_args(ctx, args)


app = Typer()


@app.command(cls=TraceCommand)
@with_options
def trace(
    context: typer.Context,
    targets: Annotated[list[str], Argument(metavar="T1 T2 -- COMMAND [ARGS]", help=_TARGETS_HELP)],
    options: TargetOptions,
    steps: Annotated[int | None, Option(metavar="N", min=1, help="Stop after this many steps.")] = None,
    replay: Annotated[
        Words, Option(metavar="data,init", help="Give the second run the first one's batches or weights.")
    ] = None,
    seed: Annotated[
        int | None, Option(metavar="[N]", min=0, max=_MAX_SEED, help="Seed the script from outside.")
    ] = None,
    shims: Annotated[bool, Option("--shims", help="Shim the second target to be like the first.")] = False,
    no_dropout: Annotated[bool, Option("--no-dropout", help="Turn Dropout layers off in every run.")] = False,
    no_trials: Annotated[
        bool, Option("--no-trials", help="Do not rerun with shims to find the cause.")
    ] = False,
    no_origins: NoOrigins = False,
    project: ProjectFolder = None,
    base: BaseRevision = None,
    link: Annotated[Words, Option(metavar="PATH", help="Link this into the copy, as for large data.")] = None,
    timeout: Annotated[float | None, Option(metavar="S", help="Seconds for each run of the script.")] = None,
    disk: Annotated[
        float, Option(metavar="GIB", help="The cap on all traces and kept values.")
    ] = _DEFAULT_DISK_GIB,
    json_file: JsonFile = None,
    out: OutFolder = None,
) -> None:
    """Find where a training command first diverges between two targets.

    Each run is in a scratch copy of the project. Rounding that grows is reported as drift.

    A divergence, or a failure on one side, counts as a difference. If the script does not repeat itself,
    the trace is incomplete.
    """
    from mscompat.base.redaction import Redactor
    from mscompat.base.settings import override
    from mscompat.cases.command import parse_command
    from mscompat.features.trace import tracing
    from mscompat.features.trace.result import REPLAYABLE
    from mscompat.features.trace.runs import TraceRequest
    from mscompat.features.trace.text import trace_lines
    from mscompat.protocol.events import printable
    from mscompat.report.progress import TerminalProgress

    words = command_words(context)
    if not words:
        targets, words = targets[:2], targets[2:]
    if len(targets) != 2:
        raise UsageError("trace takes two targets and a script, as in `trace 2.7.0 2.10.0 -- train.py`")
    if not 0 < disk <= _MAX_DISK_GIB:
        raise UsageError(f"--disk takes a number of GiB above 0 and up to {_MAX_DISK_GIB}, not {disk}")
    destinations, settings = Destinations(json_file, out), options.settings()
    settings = override(settings, timeout=timeout, link=[*settings.link, *_existing(link or [])])
    settings.trials &= not no_trials
    settings.origins &= not no_origins
    request = TraceRequest(
        options.specs(targets, settings, base),
        settings,
        parse_command(words, project),
        steps,
        timeout,
        int(disk * 2**30),
        tuple(chosen_words(replay or [], REPLAYABLE, "--replay takes data, init or both")),
        seed,
        shims,
        no_dropout,
    )
    with TerminalProgress() as progress:
        result = tracing.trace(request, progress.say)
    repeated: dict[str, object] = {"--steps": steps, "--replay": replay, "--seed": seed, "--shims": shims}
    repeated |= {"--no-dropout": no_dropout, "--project": project, "--link": link, "--timeout": timeout}
    repeated |= {"--no-trials": no_trials, "--no-origins": no_origins, "--base": base}
    repeated |= {"--disk": None if disk == _DEFAULT_DISK_GIB else f"{disk:g}"}
    again = ["mscompat", "trace", *targets, *options.rerun_flags(), *as_typed(repeated), "--", *words]
    result.rerun = Redactor(settings).without_secrets(printable(shlex.join(again)))
    exit_code = unless_own_fault(result.exit_code, [result.incomplete or ""])
    destinations.deliver(result, trace_lines(result), exit_code)


def _existing(paths: list[str]) -> list[str]:
    for path in paths:
        if not Path(path).exists():
            raise UsageError(f"there is no {path} to link")
    return paths
