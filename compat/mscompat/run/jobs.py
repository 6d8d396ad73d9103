"""`compare`, `check` and `record`, from the request to the result."""

import shlex
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass

from mscompat.base.errors import EXIT_INTERRUPTED, SetupError, UsageError
from mscompat.base.redaction import Redactor
from mscompat.base.settings import Settings
from mscompat.protocol.events import printable
from mscompat.records.results import CaseResult, Recording, Run, Verdict, conclude
from mscompat.run import shards
from mscompat.run.execution import CollectedResults, Progress, execute
from mscompat.run.hosts.connection import Address
from mscompat.run.hosts.pool import HostPool
from mscompat.run.plan import Plan, Selection, golden_files, make_plan, refuse_uncopyable, with_goldens
from mscompat.run.recording import open_goldens, record
from mscompat.run.search import CaseSearch
from mscompat.targets.pool import TargetPool, open_targets
from mscompat.targets.pytest_suites import supply_pytest
from mscompat.targets.spec import Spec, TargetSpecs


@dataclass(frozen=True)
class RunRequest:
    specs: Sequence[Spec]
    search: CaseSearch
    settings: Settings
    workers: int | None
    flags: Sequence[str]  # what a command that reruns one case must repeat
    command: Sequence[str] = ()  # as it was typed
    shims: bool = False
    hosts: Sequence[Address] = ()  # none for this machine
    shard: shards.Shard | None = None

    @property
    def selection(self) -> Selection:
        """For a job that needs its cases before any target has started."""
        if self.search.pytest_suites:
            raise UsageError("only compare, check, record and nightly run pytest suites; give --cases")
        return self.search.selection


def compare_targets(
    request: RunRequest, progress: Progress, on_selected: Callable[[Selection], None] = lambda selection: None
) -> Run:
    """Compare the targets in order, or a lone one with its goldens."""
    specs, shard = TargetSpecs(request.specs, request.settings, request.shims), request.shard or shards.WHOLE
    selection, has_tests = request.search.selection, bool(request.search.pytest_suites)
    # A run with more shards than cases is no fault. An empty one starts nothing; `report` gives the verdict.
    run = conclude(list(map(Spec.unstarted, request.specs)), [], interrupted=False)
    run.exit_code = 0
    if shard.share(selection.cases) or has_tests:
        with _open_pool(request, specs, progress) as pool:
            selection, plan = _prepare(request, specs, pool, progress)
            on_selected(selection)
            if shard.share(selection.cases):
                done = _execute(request, plan, pool, progress)
                _add_reruns(request, plan, done.results)
                run = conclude(plan.targets, done.results, done.interrupted, done.hosts)
    if has_tests and not specs.live:
        run.targets[-1].notes.append("no target collected the tests, so any that no golden holds is left out")
    run.outside_suite = len(selection.outside_suite) if selection.is_whole else 0
    run.left_out = selection.left_out
    run.shard = request.shard and shards.describe(request.shard, selection.cases, specs, run.targets)
    return run


def record_target(request: RunRequest, progress: Progress, prune: bool) -> Recording:
    if prune and (request.search.keyword or request.search.only):
        raise UsageError("--prune needs every case, so it cannot go with -k or --only")
    if request.shard:
        raise UsageError("record writes one folder of goldens, so it takes no --shard; --tx spreads it")
    specs = TargetSpecs(request.specs, request.settings, is_recording=True)
    with _open_pool(request, specs, progress) as pool:
        selection, plan = _prepare(request, specs, pool, progress)
        (info,) = plan.targets
        if info.error:
            raise SetupError(f"{info.name}: {info.error}")
        open_goldens(info, request.settings)  # a corrupt file stops us now, not after the run
        done = _execute(request, plan, pool, progress)
    recording = record(info, selection, done.results, request.settings, prune)
    recording.hosts = done.hosts
    for host in done.hosts:
        recording.exit_code = recording.exit_code or host.exit_code
        if host.error:
            info.notes.append(f"the host {host.name} failed: {host.error}")
    if done.interrupted:
        recording.exit_code = EXIT_INTERRUPTED
    return recording


def _open_pool(
    request: RunRequest, specs: TargetSpecs, progress: Progress
) -> AbstractContextManager[TargetPool | HostPool]:
    """Where the live targets run. Nothing starts yet, so that wrong usage costs no installation."""
    cases = (request.shard or shards.WHOLE).share(request.search.selection.cases)
    if specs.live:
        refuse_uncopyable(cases, request.settings.link)
    if request.hosts and specs.live:
        return closing(HostPool(request.hosts, specs, cases, progress.say))
    if request.hosts:
        progress.say("goldens need nothing run, so no host is used")
    return open_targets(specs, progress.say)


def _prepare(
    request: RunRequest, specs: TargetSpecs, pool: TargetPool | HostPool, progress: Progress
) -> tuple[Selection, Plan]:
    """Start the targets, have them list the tests of pytest suites, and make the plan."""
    selection, shard = request.search.selection, request.shard or shards.WHOLE
    live = pool.confirm()
    if isinstance(pool, HostPool):
        return selection, make_plan(specs, selection, live, "", shard)
    if request.search.pytest_suites:
        supply_pytest(pool, progress.say)  # first: a target that fails here has no goldens looked up
        goldens = golden_files(with_goldens(specs, selection, live))
        selection = request.search.with_tests(pool, goldens, progress.say)
        if live:
            refuse_uncopyable(shard.share(selection.cases), request.settings.link)
    return selection, make_plan(specs, selection, live, str(pool.scratch) if pool.is_live else "", shard)


def _execute(
    request: RunRequest, plan: Plan, pool: TargetPool | HostPool, progress: Progress
) -> CollectedResults:
    if isinstance(pool, HostPool):
        return pool.execute(plan, progress)
    return execute(plan, pool, request.workers, progress)


def _add_reruns(request: RunRequest, plan: Plan, results: list[CaseResult]) -> None:
    """Give each difference the command that runs that case alone, on that pair of targets."""
    names, hide = [spec.name for spec in request.specs], Redactor(request.settings).without_secrets
    for case, result in zip(plan.cases, results, strict=True):
        for at, verdict in enumerate(result.verdicts):
            if (verdict != Verdict.SAME or result.details[at].cost) and case.kind != "absent":
                job = ["check", *names] if len(names) == 1 else ["compare", *names[at : at + 2]]
                if request.shims:  # the first target decides how the others behave
                    job[1:1] = names[: min(at, 1)]
                    job.append("--shims")
                if (base := request.specs[0].base) and (at == 0 or request.shims):
                    job += ["--base", base.name]
                choice = ["--", *request.command] if case.command else ["--only", case.id]
                words = ["mscompat", *job, *request.flags, *choice]
                result.details[at].rerun = hide(printable(shlex.join(words)))
