"""Measure the time and the peak memory of one process, less its start-up. This must not import NumPy.

Start-up is the import of installed packages, and the first seconds of compilation. Releases differ in both,
and neither grows with a program's work.
"""

from __future__ import annotations

import importlib
import os
import sys
from collections.abc import Callable
from time import monotonic, process_time
from typing import Any, NamedTuple

from mscompat.probe.capture.sites import Sites, frames
from mscompat.probe.importing import wrap
from mscompat.probe.modelling import RELEASE_VARIABLE
from mscompat.protocol.events import emit

COMPILING_SECONDS = 5.0  # that count as start-up. A program that compiles again and again pays for the rest
_LEAST_SECONDS = 0.005  # between two readings in one import, which may load thousands of modules


class Clocks(NamedTuple):
    cpu: float = 0.0  # of all threads
    wall: float = 0.0
    queued: float = 0.0  # for so long the main thread was ready to run, and had no core

    @classmethod
    def now(cls) -> Clocks:
        return cls(process_time(), monotonic(), queued_seconds())

    def plus(self, later: Clocks, earlier: Clocks) -> Clocks:
        """With the time between two readings added."""
        return Clocks(*(own + new - old for own, new, old in zip(self, later, earlier)))


class Meter:
    """It is on `sys.meta_path` only to learn of imports, and finds no module."""

    def __init__(self, report: str, sites: Sites, own_seconds: Callable[[], float]) -> None:
        """`own_seconds` gives the CPU time that the capture has taken so far."""
        self._report, self._sites, self._own_seconds = report, sites, own_seconds
        self._begin()
        sys.meta_path.insert(0, self)
        os.register_at_fork(after_in_child=self._begin)

    def _begin(self) -> None:
        # Some releases kill their data workers, and others let them end. Only the wait for them is counted.
        self._is_running = not self._sites.is_inside_pipeline()
        self._began = self._mark = Clocks.now()
        self.start_up, self._compiling_left = Clocks(), COMPILING_SECONDS
        self._base_bytes, self._own_before = peak_bytes(), self._own_seconds()

    def find_spec(self, *_: object) -> None:
        """To wrap the import itself would add a frame to tracebacks, and move the place of warnings."""
        if not any(map(self._is_importing_a_package, frames())):
            self._mark = Clocks.now()
        elif monotonic() > self._mark.wall + _LEAST_SECONDS:
            self._count_as_start_up()

    def watch(self, mindspore: Any) -> None:
        """Call it at the end of MindSpore's import."""
        self._count_as_start_up()
        self._base_bytes = peak_bytes()
        if RELEASE_VARIABLE not in os.environ:
            hooks = importlib.import_module(f"{__package__}.hooks")  # only now, as it needs NumPy
            for compiler in (hooks.jit_executor(mindspore), mindspore.nn.Cell):
                wrap(compiler, "compile")(self._compile)
        self._count_as_start_up()

    def finish(self) -> None:
        if not self._is_running:
            return
        self._is_running = False
        spent, start_up = Clocks().plus(Clocks.now(), self._began), self.start_up
        own = self._own_seconds() - self._own_before
        usage = {
            "began": self._began.wall,
            "ended": self._began.wall + spent.wall,
            "start_up": start_up.wall,
            "own": own,
            "cpu": spent.cpu - start_up.cpu - own,
            "queued": spent.queued - start_up.queued,
            "cores": len(os.sched_getaffinity(0)),
            "megabytes": (peak_bytes() - self._base_bytes) / 1e6,
        }
        emit(self._report, usage=usage)

    def _count_as_start_up(self) -> None:
        """All since the last mark."""
        now = Clocks.now()
        self.start_up, self._mark = self.start_up.plus(now, self._mark), now

    def _is_importing_a_package(self, frame: Any) -> bool:
        is_loading = frame.f_code.co_name == "<module>" and getattr(
            frame.f_globals.get("__spec__"), "_initializing", False
        )
        return bool(is_loading) and not self._sites.is_own(frame)

    def _compile(self, original: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
        """MindSpore calls this before each run of a graph, and mostly finds that it has the graph already."""
        if self._compiling_left <= 0:
            return original(*arguments, **keywords)
        began, before = Clocks.now(), self.start_up
        try:
            return original(*arguments, **keywords)
        finally:
            spent = Clocks().plus(Clocks.now(), began)
            # By the time that it had a core, or a busy machine would use the allowance up sooner.
            seconds = max(spent.wall - spent.queued, 1e-9)
            share = max(0.0, min(1.0, self._compiling_left / seconds))
            self.start_up = Clocks(*(old + share * new for old, new in zip(before, spent)))
            self._compiling_left -= seconds


def unhindered(wall: float, queued: float, cpu: float, cores: int) -> float:
    """About how long something would have taken on an idle machine.

    The main thread also queues while it yields to MindSpore's own threads, so their work sets a floor.
    """
    return max(wall - queued, min(wall, cpu / cores))


def queued_seconds() -> float:
    statistics = _read("/proc/self/schedstat").split()
    return int(statistics[1]) / 1e9 if statistics else 0.0


def peak_bytes() -> int:
    """Unlike ru_maxrss, VmHWM starts anew in a fork. Pages of files only follow the page cache."""
    sizes = {
        words[0]: words[1] for words in map(bytes.split, _read("/proc/self/status").splitlines()) if words[1:]
    }
    return 1024 * (int(sizes.get(b"VmHWM:", 0)) - int(sizes.get(b"RssFile:", 0)))


def _read(path: str) -> bytes:
    """Not by `open`, which a test may have replaced. Some kernels lack these files."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except OSError:
        return b""
    try:
        return os.read(descriptor, 1 << 14)
    finally:
        os.close(descriptor)
