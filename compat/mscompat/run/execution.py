"""Run a plan under a pytest of our own, which the user's pytest settings and plugins do not reach."""

import io
import os
from collections.abc import Sequence
from contextlib import redirect_stderr
from typing import Protocol
from unittest.mock import patch

import pytest

from mscompat.cases.discovery import Source, discover
from mscompat.cases.suites import is_in_suite
from mscompat.compare.judging import not_run
from mscompat.errors import UsageError, did_you_mean
from mscompat.files import PACKAGE
from mscompat.records.results import CaseResult
from mscompat.run.plan import Plan, Planner, Selection
from mscompat.run.session import CaseSession
from mscompat.settings import Settings
from mscompat.targets.fleet import Fleet

MAX_DEFAULT_WORKERS = 8
# These print, or leave files behind.
_UNWANTED_PLUGINS = ("terminal", "cacheprovider", "tmpdir", "capture", "faulthandler", "logging")


class Progress(Protocol):
    def say(self, message: str) -> None: ...

    def begin(self, total: int) -> None: ...

    def advance(self, result: CaseResult) -> None: ...


def select(
    sources: list[Source],
    keyword: str | None,
    only: Sequence[str],
    modelled: bool = False,
    suite: str = "all",
) -> Selection:
    found = discover(sources, modelled)
    cases = [case for case in found if only or is_in_suite(case, suite)]
    if not cases:
        raise UsageError(f"nothing to run: none of these cases is in the {suite} suite")
    outside_suite = frozenset(case.id for case in found) - {case.id for case in cases}
    if only:
        known = {case.id: case for case in cases}
        for case_id in only:
            if case_id not in known:
                raise UsageError(
                    f"nothing to run: no case has the id {case_id!r}.{did_you_mean(case_id, known)}"
                )
        cases = [known[case_id] for case_id in dict.fromkeys(only)]
    if keyword:
        session = CaseSession(lambda: Plan(cases, Settings()))
        with redirect_stderr(io.StringIO()) as complaint:
            status = _pytest(session, "--collect-only", f"-k={keyword}")
        if status == pytest.ExitCode.INTERRUPTED:
            raise KeyboardInterrupt
        if status == pytest.ExitCode.USAGE_ERROR:
            raise UsageError(complaint.getvalue().strip().removeprefix("ERROR: "))
        if not session.selected:
            raise UsageError(f"nothing to run: -k {keyword!r} selects none of the {len(cases)} cases")
        selected = set(session.selected)
        cases = [case for case in cases if case.id in selected]
    return Selection(sources, cases, not (keyword or only), outside_suite)


def execute(
    planner: Planner, workers: int | None, fleet: Fleet, progress: Progress
) -> tuple[list[CaseResult], bool]:
    """A result for every case of the plan, and whether the run was interrupted."""
    finished: dict[str, CaseResult] = {}

    def begin() -> Plan:
        progress.begin(len(planner.plan().cases))
        return planner.plan()

    def keep(result: CaseResult) -> None:
        finished[result.id] = result
        progress.advance(result)

    if not planner.is_live:  # nothing is running, so there is nothing to spread
        workers = 1
    elif workers is None:
        workers = min(len(os.sched_getaffinity(0)), MAX_DEFAULT_WORKERS)
    workers = min(workers, len(planner.selection.cases))
    spread = ["-pxdist.plugin", "-pmscompat.pytest_plugin", f"-n{workers}", "--dist=worksteal"]
    session = CaseSession(begin, keep, fleet.close)
    try:
        interrupted = _pytest(session, *(spread if workers > 1 else [])) == pytest.ExitCode.INTERRUPTED
    except KeyboardInterrupt:
        interrupted = True
    if interrupted and not planner.finished:  # nothing has run, so there is no result to keep
        raise KeyboardInterrupt
    plan = planner.plan()
    fallback = "the run was interrupted" if interrupted else "no worker reported a result"
    results = [
        finished.get(case.id)
        or not_run(case.id, session.failures.get(case.id, fallback), len(plan.endpoints))
        for case in plan.cases
    ]
    return results, interrupted


def _pytest(session: CaseSession, *arguments: str) -> int:
    isolation = [f"--config-file={os.devnull}", f"--rootdir={PACKAGE}", "--noconftest", "--assert=plain"]
    unwanted = [f"-pno:{plugin}" for plugin in _UNWANTED_PLUGINS]
    with patch.dict(os.environ, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", PYTEST_ADDOPTS="", PYTEST_PLUGINS=""):
        return pytest.main([*isolation, *unwanted, *arguments, str(PACKAGE)], plugins=[session])
