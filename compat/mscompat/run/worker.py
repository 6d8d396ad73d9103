"""A worker: pytest hands it a plan's cases as test items, and it runs and judges each.

The worker is this process, or a process of pytest-xdist on this machine or another. It is never a target.
"""

import sys
from collections.abc import Callable, Generator
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Protocol

import msgspec
import pytest

from mscompat.base.errors import MscompatError, UsageError, own_fault
from mscompat.base.settings import Settings
from mscompat.cases.model import Case
from mscompat.cases.observer import PLAIN, Conditions, Observer
from mscompat.changes import LATEST
from mscompat.goldens.lookup import GoldenObserver
from mscompat.judge.judging import Judge, not_run
from mscompat.records.observation import Missing, Observation
from mscompat.records.results import CaseResult, TargetInfo
from mscompat.report.summary import case_lines
from mscompat.run.plan import Plan
from mscompat.run.stand_ins import StandIns
from mscompat.targets.machine import WorkerSlot
from mscompat.targets.pool import open_targets
from mscompat.targets.spec import Spec, TargetSpecs, parse_target
from mscompat.targets.target import Target
from mscompat.targets.workspace import Workspace

CASE_WORKER = f"{__name__}:CaseWorker"


class AnyWorker(Protocol):
    """What runs the cases of a plan. It is made in its own process, with the arguments of `CaseWorker`."""

    @property
    def is_interrupted(self) -> bool: ...

    def run(self, case: Case) -> CaseResult: ...

    def close(self) -> None: ...


class CaseSession:
    """A pytest plugin that runs a plan's cases in place of the usual tests."""

    def __init__(
        self,
        plan: Plan,
        slot: WorkerSlot | None = None,
        say: Callable[[str], None] = lambda _: None,
        worker: str = CASE_WORKER,
    ) -> None:
        """`say` tells the user what a long case is doing."""
        self.plan, self._slot, self._say = plan, slot or WorkerSlot(None), say
        self._make_worker: Callable[..., AnyWorker] = resolve_name(worker)
        self._worker: AnyWorker | None = None
        self.selected: list[str] = []

    def run_case(self, case: Case) -> CaseResult:
        # Made late, as xdist's controller and `--collect-only` have this plugin too, and run nothing.
        self._worker = self._worker or self._make_worker(self.plan, self._slot, self._say)
        return self._worker.run(case)

    @property
    def is_interrupted(self) -> bool:
        return bool(self._worker and self._worker.is_interrupted)

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> pytest.CollectReport | None:
        if not isinstance(collector, pytest.Session):
            return None
        items: list[pytest.Item | pytest.Collector] = [
            CaseItem.from_parent(
                collector, name=case.id, nodeid=case.id, path=Path(case.path), case=case, owner=self
            )
            for case in self.plan.cases
        ]
        return pytest.CollectReport(collector.nodeid, "passed", None, items)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.selected = [item.name for item in session.items]

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, pytest.TestReport]:
        report: pytest.TestReport = yield
        if isinstance(item, CaseItem) and report.when == "call":
            # xdist carries a report's attributes to the controller; user properties would land in JUnit.
            vars(report)["mscompat_result"], item.encoded_result = item.encoded_result, ""
        return report

    def pytest_unconfigure(self) -> None:
        if self._worker:
            self._worker.close()


def join_as_worker(config: pytest.Config, worker_input: dict[str, Any]) -> None:
    """In an xdist worker on this machine: take up the plan that `LocalWorkers` sent."""
    plan = msgspec.json.decode(worker_input["mscompat_plan"], type=Plan)
    slot = msgspec.json.decode(worker_input["mscompat_slot"], type=WorkerSlot)
    config.pluginmanager.register(CaseSession(plan, slot, worker=worker_input["mscompat_worker"]))


class CaseItem(pytest.Item):
    def __init__(self, *, case: Case, owner: CaseSession, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.case, self.owner = case, owner
        self.encoded_result = ""

    def runtest(self) -> None:
        result = self.owner.run_case(self.case)
        self.encoded_result = msgspec.json.encode(result).decode()
        if self.owner.is_interrupted:  # pytest reports this case first
            self.session.shouldstop = "interrupted"
        if result.exit_code:  # not a skip where nothing ran: a green run must mean "same"
            lines = case_lines(result, self.owner.plan.targets)
            pytest.fail("\n".join(line.plain for line in lines), pytrace=False)

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, self.name


class CaseWorker:
    """Connects to every target of a plan, and gives the judge one case at a time."""

    def __init__(self, plan: Plan, slot: WorkerSlot, say: Callable[[str], None]) -> None:
        self._host = slot.host
        self._workspace = workspace = Workspace(Path(plan.scratch), plan.settings)
        targets = plan.targets
        self._observers: list[Observer] = []
        for at, endpoint in enumerate(plan.endpoints):
            neighbours = targets[max(0, at - 1) : at] + targets[at + 1 : at + 2]
            if endpoint.info.error:
                self._observers.append(_UnusableTarget(endpoint.info, [endpoint.info]))
            elif neighbours and all(each.error for each in neighbours):  # there is nothing to compare with
                self._observers.append(_UnusableTarget(endpoint.info, neighbours))
            elif endpoint.info.evidence == "recorded":
                self._observers.append(GoldenObserver(endpoint.info))
            else:
                self._observers.append(Target(endpoint, workspace, plan.settings, captures=True, slot=slot))
        self._reference = ReferenceRunner(plan.settings, workspace) if plan.may_run_reference else None
        self._stand_ins = StandIns(plan.settings, workspace)
        self.judge = Judge(self._observers, plan.settings, self._reference, self._stand_ins.of, say)
        self._run = self.judge.sample if plan.recording else self.judge.compare

    @property
    def is_interrupted(self) -> bool:
        return self.judge.is_interrupted

    def run(self, case: Case) -> CaseResult:
        try:
            result = self._run(case)
        except (MscompatError, OSError):
            raise
        except Exception as error:  # the other cases go on
            result = not_run(case.id, own_fault(error), len(self._observers))
        finally:
            self._workspace.discard()
        result.host = self._host
        return result

    def close(self) -> None:
        for observer in filter(None, [*self._observers, self._reference]):
            observer.close()
        self._stand_ins.close()


class ReferenceRunner(Observer):
    """The reference, which helps to explain differences. It is started when it is first asked."""

    def __init__(self, settings: Settings, workspace: Workspace) -> None:
        self._settings, self._workspace, self._pools = settings, workspace, ExitStack()

    @cached_property
    def _target(self) -> Target:
        spec = parse_target(f"reference@{LATEST}", self._settings)
        with suppress(UsageError):  # the requirements were given for other targets
            if not (target := self._start(spec)).info.error:
                return target
        # Here any NumPy will do, as an explanation counts only if it gives what both targets gave.
        return self._start(replace(spec, path=Path(sys.executable)))

    def _start(self, spec: Spec) -> Target:
        # Each job imports it anew, as another release, so there is nothing to import ahead.
        pool = self._pools.enter_context(open_targets(TargetSpecs([spec], self._settings), servers=0))
        return pool.connect(pool.start()[0].endpoint, self._workspace, captures=True)

    def observe(self, case: Case, conditions: Conditions = PLAIN) -> Observation:
        if self._target.info.error:  # the difference stands, unexplained
            return Missing("the reference could not be started")
        return self._target.observe(case, conditions)

    def close(self) -> None:
        self._pools.close()


class _UnusableTarget(Observer):
    """Stands in for a target that cannot be used, so that each case says why it did not run."""

    def __init__(self, info: TargetInfo, failed: list[TargetInfo]) -> None:
        self.info = info
        reason = "; ".join(dict.fromkeys(f"{each.name} could not be set up" for each in failed))
        self._missing = Missing(f"{info.name}: {info.error}", True) if info.fell_back else Missing(reason)

    def observe(self, case: Case, conditions: Conditions = PLAIN) -> Observation:
        return self._missing
