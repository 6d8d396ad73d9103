"""Set a process up as its options say, before the program begins. This must not import NumPy."""

from __future__ import annotations

import atexit
import importlib
import os
import re
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any, NoReturn

from mscompat.probe import context
from mscompat.probe.capture import disturbing
from mscompat.probe.capture.messages import Messages
from mscompat.probe.capture.meter import Meter
from mscompat.probe.capture.sites import Sites
from mscompat.probe.importing import after_import
from mscompat.probe.modelling import RELEASE_VARIABLE
from mscompat.protocol.job import Job
from mscompat.protocol.ranks import rank_name

_MAX_NAME_CHARS = 80


class Capturing:
    """The capture in this process, and in its forks."""

    def __init__(self, job: Job) -> None:
        self._job, self._options = job, job.capture
        self._process = os.getpid()
        self.sites = Sites(self._options.folders)
        self.messages = Messages(job, self.sites, self.process_name)
        self._streams: Any = None
        self.followers: Any = None
        self._measurers: list[Any] = []  # a meter, and perhaps a profiler

    @property
    def is_main(self) -> bool:
        return os.getpid() == self._job.pid

    def disturb(self) -> None:
        options = self._options
        if options.seed is not None:
            disturbing.seed_everything(options.seed)
        if options.clock_rate:
            disturbing.disturb_clock(options.clock_rate)
        if options.no_dropout:
            after_import("mindspore", _bypass_dropout)
        if options.nudge and RELEASE_VARIABLE not in os.environ:
            after_import("mindspore", lambda mindspore: _load("steering").nudge_inputs(mindspore, options))

    def watch(self) -> None:
        self.messages.watch_failures()
        self.messages.watch_children()
        if self._options.max_bytes:
            # The capture needs NumPy, but to import it ahead of the program could change what that does.
            after_import("numpy", lambda _: self._begin_streams())
            if RELEASE_VARIABLE not in os.environ:  # the reference has none of MindSpore's insides
                after_import("mindspore", lambda mindspore: _load("hooks").install(mindspore, self._streams))
            for name in ("tensorboardX.writer", "torch.utils.tensorboard.writer"):
                after_import(name, lambda module: _load("hooks").watch_tensorboard(module, self._streams))
        if self._options.max_bytes or self._options.following or self._options.timing:
            os._exit = self._finishing(os._exit)  # type: ignore[assignment]

    def measure(self) -> None:
        """Call it last: what else is done at MindSpore's import then counts as start-up."""
        timing, report = self._options.timing, self._job.report
        if not timing:
            return
        meter = Meter(report, self.sites, lambda: _load("writer").Writer.seconds if self._streams else 0.0)
        self._measurers.append(meter)

        def start(mindspore: ModuleType) -> None:
            meter.watch(mindspore)
            if timing in ("layers", "uncompiled"):
                profiler = importlib.import_module("mscompat.probe.calls.profiler").Profiler
                self._measurers.append(profiler(mindspore, report, self.sites, meter, timing == "uncompiled"))
            atexit.register(self.finish)  # after MindSpore's own handlers, so it runs before them

        after_import("mindspore", start)

    def end_step(self) -> None:
        if self._streams:
            self._streams.end_step()

    def finish(self) -> None:
        for each in self._measurers:
            each.finish()
        if self._streams:
            self._streams.finish()
        if self.followers:
            self.followers.finish()

    def process_name(self) -> str:
        """A name that this process has in every run, so with no process id. Empty for the main one."""
        if self.is_main:
            return ""
        rank = rank_name(os.environ["RANK_ID"]) if "RANK_ID" in os.environ else ""
        role = "scheduler" if os.environ.get("MS_ROLE") == "MS_SCHED" else rank
        processes = sys.modules.get("multiprocessing.process")
        if processes and processes.parent_process():
            return f"{role} {processes.current_process().name}".strip()
        if os.getpid() != self._process:
            return f"{role} fork".strip()
        words = (re.sub(r"\d{4,}|\btmp\w{8}\b", "*", os.path.basename(word)) for word in sys.argv)
        return role or " ".join(words)[:_MAX_NAME_CHARS] or "python"

    def _begin_streams(self) -> None:
        self._streams = _load("recorder").Streams(
            self._options, self.sites, self.process_name, lambda: context.conclude(self._job)
        )
        _load("hooks").watch_printed_arrays(self._streams)
        _load("tensors").remember_formats()

    def _finishing(self, leave: Callable[[int], NoReturn]) -> Callable[[int], NoReturn]:
        """Forks end by `os._exit`, which runs no exit handlers and drops a line that has not ended."""

        def finish_and_leave(status: int) -> NoReturn:
            try:
                if not sys._getframe(1).f_globals["__name__"].startswith(__package__):
                    self.finish()
                sys.__stdout__.flush()  # type: ignore[union-attr]
            finally:
                leave(status)

        return finish_and_leave


def _load(name: str) -> ModuleType:
    """A part of the capture that needs NumPy."""
    return importlib.import_module(f"{__package__}.{name}")


def _bypass_dropout(mindspore: ModuleType) -> None:
    for name, layer in vars(mindspore.nn.layer.basic).items():
        if name.startswith("Dropout") and isinstance(layer, type):
            setattr(layer, "construct", _unchanged)  # noqa: B010


def _unchanged(self: Any, x: Any) -> Any:
    return x
