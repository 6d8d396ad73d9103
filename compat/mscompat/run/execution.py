"""Run a plan under a pytest of our own, and collect the results. pytest-xdist spreads the cases.

These plugins use xdist's public hooks. `scheduler.py` has all that rests on its private parts.
"""

import os
import signal
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, Protocol
from unittest.mock import patch

import msgspec
import pytest

from mscompat.base.files import PACKAGE
from mscompat.judge.judging import not_run
from mscompat.records.results import CaseResult, HostInfo
from mscompat.report.terminal import count
from mscompat.run.plan import Plan, any_works
from mscompat.run.scheduler import CrashSafeScheduler
from mscompat.run.worker import CASE_WORKER, CaseSession
from mscompat.targets import machine
from mscompat.targets.machine import WorkerSlot
from mscompat.targets.pool import TargetPool

MAX_DEFAULT_WORKERS = 8
MAX_TRIES = 3  # of a case whose worker dies
# These print, or leave files behind.
_UNWANTED_PLUGINS = ("terminal", "cacheprovider", "tmpdir", "capture", "faulthandler", "logging")
XDIST_PLUGINS = ("-pxdist.plugin", "-pmscompat.pytest_plugin")
HERE = (f"--rootdir={PACKAGE}", str(PACKAGE))
# With these, the user's pytest settings and plugins do not reach our pytest.
ISOLATING_VARIABLES = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": "", "PYTEST_PLUGINS": ""}


class Progress(Protocol):
    def say(self, message: str) -> None: ...

    def begin(self, total: int) -> None: ...

    def advance(self, result: CaseResult) -> None: ...


def default_workers() -> int:
    return min(machine.usable_cores(), MAX_DEFAULT_WORKERS)


class ResultCollector:
    """A pytest plugin that takes each case's result off its report, wherever the case ran."""

    def __init__(self, plan: Plan, progress: Progress, stop_targets: Callable[[], None]) -> None:
        self._plan, self._progress, self._stop_targets = plan, progress, stop_targets
        self._finished: dict[str, CaseResult] = {}
        self._failures: dict[str, str] = {}  # cases that gave no result, and why
        self.interrupted = False

    def run(self, plugins: Sequence[object], arguments: Sequence[str], why_else: str) -> list[CaseResult]:
        """A result for every case of the plan. One that nobody took up is not run, because of `why_else`."""
        self._progress.begin(len(self._plan.cases))
        try:
            self.interrupted = run_pytest([self, *plugins], arguments) == pytest.ExitCode.INTERRUPTED
        except KeyboardInterrupt:
            self.interrupted = True
        return self.results("the run was interrupted" if self.interrupted else why_else)

    def results(self, why_else: str) -> list[CaseResult]:
        return [
            self._finished.get(case.id)
            or not_run(case.id, self._failures.get(case.id, why_else), len(self._plan.endpoints))
            for case in self._plan.cases
        ]

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if encoded := getattr(report, "mscompat_result", ""):
            result = msgspec.json.decode(encoded, type=CaseResult)
            if result.id not in self._finished:  # a case runs again if its worker dies just after it
                self._finished[result.id] = result
                self._progress.advance(result)
        elif report.failed:
            crash = getattr(report.longrepr, "reprcrash", None)
            self._failures[report.nodeid] = crash.message if crash else report.longreprtext.splitlines()[-1]

    def pytest_keyboard_interrupt(self) -> None:
        self._stop_targets()  # now, or xdist would wait for the cases that its workers are running


@dataclass(frozen=True)
class CollectedResults:
    results: list[CaseResult]  # one for every case of the plan
    interrupted: bool
    hosts: list[HostInfo]


def execute(
    plan: Plan, pool: TargetPool, workers: int | None, progress: Progress, worker: str = CASE_WORKER
) -> CollectedResults:
    """Run the plan on this machine. A single worker is this process. `worker` names an `AnyWorker`."""
    wanted = default_workers() if workers is None else workers
    wanted = max(1, min(wanted, len(plan.cases))) if any_works(plan.endpoints) else 1
    slots = pool.slots(wanted)
    if len(slots) < wanted:
        progress.say(f"{count(len(slots), 'worker')}, as each needs a device of its own")
    local = LocalWorkers(plan, slots, worker)
    plugins: list[object] = [CaseSession(plan, slots[0], progress.say, worker)]
    arguments = [*HERE]
    if len(slots) > 1:
        plugins += [local, Retries()]
        arguments += [*XDIST_PLUGINS, f"-n{len(slots)}", "--dist=worksteal"]
    collector = ResultCollector(plan, progress, pool.close)
    results = collector.run(plugins, arguments, "no worker reported a result")
    host = machine.describe([target for target in plan.targets if target.evidence != "recorded"])
    host.lost_workers = local.lost
    for result in results:
        result.host = host.name
    return CollectedResults(results, collector.interrupted, [host])


def run_pytest(plugins: list[object], arguments: Sequence[str]) -> int:
    isolation = [f"--config-file={os.devnull}", "--noconftest", "--assert=plain"]
    unwanted = [f"-pno:{plugin}" for plugin in _UNWANTED_PLUGINS]
    with patch.dict(os.environ, ISOLATING_VARIABLES):
        return pytest.main([*isolation, *unwanted, *arguments], plugins=plugins)


class LocalWorkers:
    """A plugin that gives each xdist worker the plan and a slot. The workers share our targets' servers."""

    def __init__(self, plan: Plan, slots: Sequence[WorkerSlot], worker: str = CASE_WORKER) -> None:
        self._plan, self._free, self._worker = plan, list(slots), worker
        self._taken: dict[object, WorkerSlot] = {}
        self._starting = ExitStack()
        self.lost = 0

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_setupnodes(self) -> None:
        self._starting.enter_context(_ctrl_c_put_off())

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self) -> None:
        # No sooner: after a Ctrl-C within `pytest_sessionstart`, pytest would not have the workers stopped.
        self._starting.close()

    def pytest_unconfigure(self) -> None:
        self._starting.close()  # if the workers could not be started

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        self._taken[node] = self._free.pop(0)
        node.workerinput["mscompat_slot"] = msgspec.json.encode(self._taken[node])
        node.workerinput["mscompat_plan"] = msgspec.json.encode(self._plan)
        node.workerinput["mscompat_worker"] = self._worker

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any, error: object) -> None:
        if error and node in self._taken:
            self._free.append(self._taken.pop(node))
            self.lost += 1


@contextmanager
def _ctrl_c_put_off() -> Iterator[None]:
    """Until the end of the block. Processes that start in it inherit the mask, and never get a Ctrl-C."""
    pressed = []
    # The mask is not enough: another thread would take the signal, and Python would still raise it here.
    handler = signal.signal(signal.SIGINT, lambda *_: pressed.append(True))
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    if pressed:
        signal.raise_signal(signal.SIGINT)


class Retries:
    """A plugin that has a case run again if its worker dies."""

    def __init__(self) -> None:
        self._tries: Counter[str] = Counter()
        self.last_host: dict[str, str | None] = {}

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_make_scheduler(self, config: pytest.Config, log: Any) -> object:
        return CrashSafeScheduler(config, log)

    @pytest.hookimpl(optionalhook=True)
    def pytest_handlecrashitem(self, crashitem: str, report: Any, sched: Any) -> None:
        self._tries[crashitem] += 1
        self.last_host[crashitem] = report.node.workerinput.get("mscompat_host")
        report.longrepr = f"its worker died, in {self._tries[crashitem]} of {MAX_TRIES} tries"
        if self._tries[crashitem] < MAX_TRIES:
            sched.mark_test_pending(crashitem)
