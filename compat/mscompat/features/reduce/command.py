"""The `reduce` command."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, get_args

from typer import Argument, Context, Option, Typer

from mscompat.base.errors import UsageError, did_you_mean, unless_own_fault
from mscompat.features.options import (
    BaseRevision,
    CasePaths,
    ProjectFolder,
    RunOptions,
    TakesCommand,
    TargetOptions,
    Words,
    command_words,
    with_options,
)
from mscompat.features.output import Destinations, JsonFile

_TARGETS_HELP = "Two of: a release, current, the path of a Python or a wheel, a name from the settings."
_OUT_HELP = "Write the reproducers and their bug reports here, with result.json and report.html."
_BISECT_HELP = (
    "The other releases to try: all that are later than the earlier target, which shows a revert; "
    "the fewest that find the first; only those that are cached; or none."
)
_MAX_SECONDS = 24 * 3600

app = Typer()


@app.command(cls=TakesCommand)
@with_options
def reduce(
    context: Context,
    targets: Annotated[list[str], Argument(metavar="T1 T2 [-- COMMAND]", help=_TARGETS_HELP)],
    options: TargetOptions,
    out: Annotated[Path, Option(metavar="DIR", help=_OUT_HELP)],
    only: Annotated[str | None, Option(metavar="ID", help="Reduce the case with exactly this id.")] = None,
    cases: CasePaths = None,
    scripts: Annotated[Words, Option(metavar="PATH", help="A script, or a folder of them.")] = None,
    pytest: Annotated[Words, Option(metavar="PATH", help="A file or folder of pytest tests.")] = None,
    project: ProjectFolder = None,
    base: BaseRevision = None,
    bisect: Annotated[str, Option(metavar="all|fewest|cached|none", help=_BISECT_HELP)] = "all",
    shrink_seconds: Annotated[
        int, Option(metavar="S", min=0, max=_MAX_SECONDS, help="The time for making one reproducer smaller.")
    ] = 300,
    timeout: Annotated[float | None, Option(metavar="S", help="Seconds for each run of the case.")] = None,
    json_file: JsonFile = None,
) -> None:
    """Turn a difference into a short script that needs only MindSpore and NumPy, and a bug report.

    Name a command after `--`, or a case with --only. Each script is run on both targets before it is
    offered, and then on other releases, to find the first that differs. Those are installed if need be.

    A reproducer counts as a difference. If the targets differ and no script shows it, the run is incomplete.
    """
    from mscompat.base.redaction import Redactor
    from mscompat.features.reduce.bisecting import Extent
    from mscompat.features.reduce.reducing import ReduceRequest, reduce_case
    from mscompat.features.reduce.saving import ReproducerFolder
    from mscompat.features.reduce.text import reduction_lines
    from mscompat.report.progress import TerminalProgress

    words, extents = command_words(context), get_args(Extent)
    if len(targets) != 2 or not (words or only or cases or scripts or pytest):
        raise UsageError(
            "reduce takes two targets and a command or a case: `reduce 2.7.0 2.10.0 --out DIR -- train.py`"
        )
    extent: Any = bisect.lower()
    if extent not in extents:
        raise UsageError(
            f"--bisect takes one of {', '.join(extents)}; not {bisect!r}.{did_you_mean(bisect, extents)}"
        )
    destinations = Destinations(json_file, out)
    selection: dict[str, Any] = {
        "cases": cases,
        "scripts": scripts,
        "pytest": pytest,
        "only": only and [only],
    }
    run = RunOptions(**asdict(options), **selection, project=project, timeout=timeout).request(
        targets, words, base
    )
    for spec in (each for each in run.specs if not each.is_real):
        raise UsageError(f"reduce must run MindSpore itself, so it cannot take {spec.name}; name a release")
    folder = ReproducerFolder(out, [each.path for each in run.search.selection.cases], Redactor(run.settings))
    with TerminalProgress() as progress:
        result = reduce_case(ReduceRequest(run, folder, extent, shrink_seconds), progress.say)
    exit_code = unless_own_fault(result.exit_code, [result.reason, *result.notes])
    destinations.deliver(result, reduction_lines(result), exit_code)
