"""A worker of pytest-xdist. Each case is a file of orders, and its answer is written beside that."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from mscompat.base.errors import SetupError, own_fault
from mscompat.base.files import write_atomically
from mscompat.cases.model import Case, Options
from mscompat.features.discover.confirming import Confirmed, Confirmer, Suspect
from mscompat.features.discover.outcomes import OutcomeJudge
from mscompat.features.discover.running import CallRunner
from mscompat.features.discover.sweeping import Batch, Sweep, Swept
from mscompat.judge.arrays import tolerance_for
from mscompat.judge.judging import not_run
from mscompat.records.results import CaseResult, Verdict
from mscompat.run.plan import Plan
from mscompat.targets.machine import WorkerSlot
from mscompat.targets.target import Target
from mscompat.targets.workspace import Workspace


class WorkOrders(Struct):
    """Either a batch to sweep, or the suspects of one group to confirm."""

    journals: list[str]  # for each target, how the paths of its journals start
    batch: Batch | None = None
    suspects: list[Suspect] = []


class WorkAnswer(Struct):
    swept: Swept | None = None
    confirmed: Confirmed | None = None


def answer_to(case: Case) -> WorkAnswer | None:
    with suppress(FileNotFoundError):
        return msgspec.json.decode(_answer_path(case).read_bytes(), type=WorkAnswer)
    return None


def _answer_path(case: Case) -> Path:
    return Path(case.path).with_suffix(".answer")


class DiscoveryWorker:
    is_interrupted = False

    def __init__(self, plan: Plan, slot: WorkerSlot, say: Callable[[str], None]) -> None:
        self._workspace = Workspace(Path(plan.scratch), plan.settings)
        self._targets = [Target(each, self._workspace, plan.settings, slot=slot) for each in plan.endpoints]
        devices = (each.device for each in plan.targets)
        self._judge = OutcomeJudge(tolerance_for(Options(), plan.settings, *devices))

    def run(self, case: Case) -> CaseResult:
        orders = msgspec.json.decode(Path(case.path).read_bytes(), type=WorkOrders)
        runners = list(map(CallRunner, self._targets, map(Path, orders.journals)))
        try:
            if orders.batch:
                answer = WorkAnswer(swept=Sweep(orders.batch, runners, self._judge).run())
            else:
                answer = WorkAnswer(confirmed=Confirmer(runners, self._judge).first_of(orders.suspects))
            write_atomically(_answer_path(case), msgspec.json.encode(answer))
        except (SetupError, OSError) as error:
            return not_run(case.id, str(error), len(runners))
        except Exception as error:  # the other cases go on
            return not_run(case.id, own_fault(error), len(runners))
        finally:
            self._workspace.discard()
        result = not_run(case.id, "", len(runners))
        result.verdicts = [Verdict.CHANGED if answer.confirmed else Verdict.SAME]
        return result

    def close(self) -> None:
        for target in self._targets:
            target.close()
