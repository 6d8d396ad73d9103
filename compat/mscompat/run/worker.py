"""Carry out a plan's cases in this process."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from mscompat.cases.model import Case
from mscompat.compare.attribution import Aids
from mscompat.compare.judging import Judge, Observer
from mscompat.records.observation import Missing, Observation
from mscompat.records.results import CaseResult, TargetInfo
from mscompat.run.plan import Plan
from mscompat.targets.goldens import GoldenObserver, bundled_observation
from mscompat.targets.live import LiveObserver
from mscompat.targets.workspace import Workspace


def share_of_cores(index: int, workers: int) -> list[int]:
    """The cores of one worker among several; none if there are too few to share out.

    MindSpore's idle threads spin, so cases that run side by side on the same cores slow each other.
    """
    cores = sorted(os.sched_getaffinity(0)) if sys.platform == "linux" else []
    return cores[index % workers :: workers] if workers <= len(cores) else []


class _Unavailable:
    def __init__(self, info: TargetInfo, failed: list[TargetInfo]) -> None:
        self.info = info
        reason = "; ".join(dict.fromkeys(f"{each.name} could not be set up" for each in failed))
        self._missing = Missing(f"{info.name}: {info.error}", True) if info.fell_back else Missing(reason)

    def observe(self, case: Case, attempt: int) -> Observation:
        return self._missing


class Worker:
    def __init__(self, plan: Plan, cores: Sequence[int]) -> None:
        workspace = Workspace(Path(plan.scratch), plan.settings.link)
        targets = plan.targets
        self._observers: list[Observer] = []
        for at, endpoint in enumerate(plan.endpoints):
            neighbours = targets[max(0, at - 1) : at] + targets[at + 1 : at + 2]
            if endpoint.info.error:
                self._observers.append(_Unavailable(endpoint.info, [endpoint.info]))
            elif neighbours and all(each.error for each in neighbours):  # there is nothing to compare with
                self._observers.append(_Unavailable(endpoint.info, neighbours))
            elif endpoint.info.evidence == "recorded":
                self._observers.append(GoldenObserver(endpoint.info))
            else:
                self._observers.append(LiveObserver(endpoint, workspace, plan.settings.timeout, cores))
        self._adviser = plan.adviser and LiveObserver(plan.adviser, workspace, plan.settings.timeout)
        aids = Aids(bundled_observation, self._adviser.observe_as if self._adviser else None)
        judge = Judge(self._observers, plan.settings, aids)
        self._run = judge.sample if plan.recording else judge.compare

    def run(self, case: Case) -> CaseResult:
        return self._run(case)

    def close(self) -> None:
        for observer in (*self._observers, self._adviser):
            if isinstance(observer, LiveObserver):
                observer.close()
