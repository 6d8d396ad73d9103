"""The jobs behind `compare`, `check` and `record`."""

import shlex
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

from mscompat.errors import SetupError, UsageError
from mscompat.records.results import EXIT_INTERRUPTED, Recording, Run, Verdict, conclude
from mscompat.run.execution import Progress, execute
from mscompat.run.plan import Planner, Selection
from mscompat.run.recording import open_goldens, record
from mscompat.settings import Settings
from mscompat.targets.fleet import Fleet
from mscompat.targets.spec import Spec


@dataclass(frozen=True)
class Request:
    specs: Sequence[Spec]
    selection: Selection
    settings: Settings
    workers: int | None
    flags: Sequence[str]  # what a command that reruns one case must repeat
    shims: bool = False


def compare_targets(request: Request, progress: Progress) -> Run:
    """Compare the targets in order, or a lone one with its goldens."""
    with closing(Fleet(request.settings, progress.say)) as fleet:
        planner = Planner(request.specs, request.selection, request.settings, fleet, shims=request.shims)
        results, interrupted = execute(planner, request.workers, fleet, progress)
    plan = planner.plan()
    names = [spec.name for spec in request.specs]
    for case, result in zip(plan.cases, results, strict=True):
        for at, verdict in enumerate(result.verdicts):
            if verdict != Verdict.SAME and case.kind != "absent":
                job = ["check", *names] if len(names) == 1 else ["compare", *names[at : at + 2]]
                if request.shims:  # the first target decides how the others behave
                    job[1:1] = names[: min(at, 1)]
                    job.append("--shims")
                result.details[at].rerun = shlex.join(["mscompat", *job, *request.flags, "--only", case.id])
    run = conclude(plan.targets, results, interrupted)
    run.outside_suite = len(request.selection.outside_suite) * request.selection.is_whole
    return run


def record_target(request: Request, progress: Progress, prune: bool) -> Recording:
    if prune and not request.selection.is_whole:
        raise UsageError("--prune needs every case, so it cannot go with -k or --only")
    with closing(Fleet(request.settings, progress.say)) as fleet:
        planner = Planner(request.specs, request.selection, request.settings, fleet, recording=True)
        (info,) = planner.plan().targets
        if info.error:
            raise SetupError(f"{info.name}: {info.error}")
        open_goldens(info, request.settings)  # a corrupt file stops us now, not after the run
        results, interrupted = execute(planner, request.workers, fleet, progress)
    recording = record(info, request.selection, results, request.settings, prune)
    if interrupted:
        recording.exit_code = EXIT_INTERRUPTED
    return recording
