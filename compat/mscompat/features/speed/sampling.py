"""Take one round of samples: the targets and the calibration run short laps in turn, on one core.

The speed of a shared core can double within a tenth of a second, so only such short turns are fair.
"""

import json
import os
import signal
import socket
import struct
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from mscompat.base.files import TASKS, short_alias
from mscompat.cases.model import Case, Options
from mscompat.features.speed.calibration import Calibration
from mscompat.features.speed.result import Sample
from mscompat.records.observation import Returned, ran, summarize
from mscompat.targets.identity import CHECK_SECONDS
from mscompat.targets.observations import real_cause
from mscompat.targets.target import Target

WORKLOADS_FILE = TASKS / "workloads.py"
OPERATORS_FILE = TASKS / "operators.py"
LAPS = 10
OPERATOR_LAPS = 3  # of each
_OPTIONS = Options(timeout=CHECK_SECONDS)  # with the time spent waiting for the others' laps

Samples = dict[str, Sample | str]  # for each metric, a sample or the reason that there is none


class _WorkloadProcess:
    """A workload in a process of its own. It is stopped between its laps, as idle threads may spin."""

    def __init__(self, target: Target, workload: str, job: Mapping[str, object], address: Path) -> None:
        self._held = ExitStack()
        self._listener = self._held.enter_context(socket.socket(socket.AF_UNIX))
        alias = self._held.enter_context(short_alias(address))
        self._listener.bind(alias)
        self._held.callback(address.unlink, missing_ok=True)
        self._listener.listen()
        self._connection: socket.socket | None = None
        self._pid = 0
        self._walls: list[float] = []  # of its laps
        row = json.dumps({**job, "address": alias})
        path = OPERATORS_FILE if workload == "operators" else WORKLOADS_FILE
        case = Case(workload, "function", str(path), function=workload, row=row, options=_OPTIONS)
        # `observe` blocks until the workload ends. If it ends early, `accept` must not wait for ever.
        waiter = ThreadPoolExecutor(1)
        self._observation = waiter.submit(target.observe, case)
        self._observation.add_done_callback(lambda _: self._stop_listening())
        waiter.shutdown(wait=False)

    def await_warm_up(self) -> None:
        with suppress(OSError):  # it has failed, and its observation says how
            self._connection = self._held.enter_context(self._listener.accept()[0])
            # The kernel names the process behind the socket, which is the one to stop and resume.
            credentials = self._connection.getsockopt(
                socket.SOL_SOCKET, socket.SO_PEERCRED, struct.calcsize("iII")
            )
            self._pid = struct.unpack("iII", credentials)[0]
            self._await_lap()

    def run_lap(self) -> None:
        began = time.perf_counter()
        self.resume()
        self._await_lap()
        self._walls.append(time.perf_counter() - began)

    def resume(self) -> None:
        if self._connection:
            with suppress(OSError):
                self._connection.sendall(b".")
                os.kill(self._pid, signal.SIGCONT)

    def sample(self, calibration: Calibration) -> Sample | str:
        report = self._report()
        if isinstance(report, str):
            return report
        return Sample(
            wall=sum(self._walls) / report["units"],
            cpu=report["cpu"] / report["units"],
            megabytes=report["kilobytes"] * 1024 / 1e6,
            calibration=calibration.cpu / calibration.laps,
            share=calibration.cpu / calibration.wall,
        )

    def samples(self, parts: Sequence[str], calibration: Calibration) -> Samples:
        """Of a workload whose laps go round its `parts`. The best lap of each counts."""
        report = self._report()
        if isinstance(report, str):
            return dict.fromkeys(parts, report)
        share = calibration.cpu / calibration.wall
        return {
            part: real_cause(report["failures"].get(part, ""))
            or Sample(min(self._walls[at :: len(parts)]), min(report["cpu"][at :: len(parts)]), share=share)
            for at, part in enumerate(parts)
        }

    def close(self) -> None:
        self.resume()
        self._held.close()

    def _report(self) -> dict[str, Any] | str:
        observation = self._observation.result()
        self._connection = None
        return json.loads(observation.value) if isinstance(observation, Returned) else summarize(observation)

    def _await_lap(self) -> None:
        connection, self._connection = self._connection, None
        with suppress(OSError):
            if connection and connection.recv(1):
                os.kill(self._pid, signal.SIGSTOP)
                self._connection = connection

    def _stop_listening(self) -> None:
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)


def sample_workload(
    workload: str, scratch: Path, targets: Sequence[Target], number: int
) -> list[Sample | str]:
    """Round `number`, in new processes: for each target, a sample or the reason that there is none."""
    with _taking_turns(workload, scratch, targets, number, {"laps": LAPS}) as (processes, calibration):
        return [process.sample(calibration) for process in processes]


def sample_operators(
    scratch: Path, targets: Sequence[Target], number: int, parts: Sequence[str]
) -> list[Samples]:
    """Like `sample_workload`. The results are checked in the first round only, as that takes seconds."""
    job = {"laps": OPERATOR_LAPS * len(parts), "parts": parts, "is_first": number == 0}
    with _taking_turns("operators", scratch, targets, number, job) as (processes, calibration):
        return [process.samples(parts, calibration) for process in processes]


@contextmanager
def _taking_turns(
    workload: str, scratch: Path, targets: Sequence[Target], number: int, job: Mapping[str, Any]
) -> Iterator[tuple[list[_WorkloadProcess], Calibration]]:
    """Gives the processes once they have run their laps."""
    cores = sorted(os.sched_getaffinity(0))
    core, calibration = cores[number % len(cores)], Calibration()
    with ExitStack() as held:
        processes = []
        for at, target in enumerate(targets):
            own = {**job, "core": core, "warm_up_core": cores[(number + at) % len(cores)]}
            process = _WorkloadProcess(target, workload, own, scratch / f"turns{at}.sock")
            processes.append(held.enter_context(closing(process)))
        for process in processes:
            process.await_warm_up()
        with _on_core(core):
            for lap in range(job["laps"]):
                # The order alternates, so that no target always follows the same one.
                for process in reversed(processes) if (lap + number) % 2 else processes:
                    process.run_lap()
                if lap % max(1, job["laps"] // LAPS) == 0:
                    calibration.run_lap()
        for process in processes:
            process.resume()
        yield processes, calibration


def sample_case(case: Case, targets: Sequence[Target], number: int) -> list[Sample | str]:
    """Like `sample_workload`, for a user's case. It has no laps, so its whole run is timed from outside."""
    samples: list[Sample | str] = []
    direction = -1 if number % 2 else 1
    for target in targets[::direction]:
        if number == 0:  # to warm up
            target.observe(case)
        began = time.perf_counter()
        observation = target.observe(case)
        seconds = time.perf_counter() - began
        samples.append(Sample(seconds) if ran(observation) else summarize(observation))
    return samples[::direction]


@contextmanager
def _on_core(core: int) -> Iterator[None]:
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [core])
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)
