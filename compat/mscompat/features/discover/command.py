"""The `discover` command."""

import shlex
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from mscompat.base.errors import SetupError, UsageError, unless_own_fault
from mscompat.features.options import TargetOptions, Words, Workers, as_typed, with_options, worker_count
from mscompat.features.output import Destinations, JsonFile, OutFolder

_TARGET_HELP = "A release, current, the path of a Python or a wheel, or a name from the settings."

app = Typer()


@app.command()
@with_options
def discover(
    before: Annotated[str, Argument(metavar="T1", help=_TARGET_HELP)],
    after: Annotated[str, Argument(metavar="T2", help="The target to compare with it.")],
    options: TargetOptions,
    used_by: Annotated[
        list[Path] | None, Option(metavar="PATH", help="Try only the names that this code may call.")
    ] = None,
    only: Annotated[
        Words, Option(metavar="NAME", help="Try only this name, such as ops.clamp or 'mint.*'.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="Chooses the random data, and the calls to compile.")] = 0,
    workers: Workers = "auto",
    journal: Annotated[
        Path | None, Option(metavar="DIR", help="Keep what each target gave here, and reuse what is there.")
    ] = None,
    json_file: JsonFile = None,
    out: OutFolder = None,
) -> None:
    """Generate calls of every name in `ops`, `mint`, `nn` and `Tensor`, and group those that differ.

    Each group has a reproducer, which is written under --out, or else into the cache. A run that was
    interrupted goes on from where it stopped.

    A call that gives another result, or that now fails, counts as a difference. One that now runs does not.
    """
    from mscompat.base.cache import cache_home
    from mscompat.features.discover import reproducers, used_names
    from mscompat.features.discover.discovering import DiscoverRequest, discover
    from mscompat.features.discover.text import discovery_lines
    from mscompat.report.progress import TerminalProgress
    from mscompat.targets.spec import TargetSpecs

    destinations, settings = Destinations(json_file, out), options.settings()
    specs = options.specs([before, after], settings)
    for spec in (each for each in specs if not each.is_real):
        raise UsageError(f"discover must run MindSpore itself, so it cannot take {spec.name}; name a release")
    is_used = used_names.used_by(used_by) if used_by else lambda _: True
    patterns = [each.strip().removeprefix("mindspore.") for each in only or ["*"]]
    request = DiscoverRequest(
        TargetSpecs(specs, settings),
        lambda path: any(fnmatchcase(path, each) for each in patterns) and is_used(path),
        shlex.join(as_typed({"--used-by": used_by, "--only": only})),
        seed,
        worker_count(workers),
        journal and journal.absolute(),
    )
    try:
        with TerminalProgress() as progress:
            result = discover(request, progress)
        reproducers.save(result.groups, (out or cache_home() / "discover") / "reproducers")
    except OSError as error:
        raise SetupError(f"cannot write {error.filename}: {error.strerror}") from None
    destinations.deliver(result, discovery_lines(result), unless_own_fault(result.exit_code, result.not_run))
