"""Progress on stderr: a live bar on a terminal, occasional lines elsewhere."""

import threading
import time
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from mscompat.base.redaction import Redactor
from mscompat.records.results import CaseResult
from mscompat.report.terminal import count, line, visible
from mscompat.targets.activity import now_running

_QUIET_SECONDS = 10
SILENT_SECONDS = 30  # at most


class TerminalProgress:
    def __init__(self) -> None:
        self._console = Console(stderr=True, soft_wrap=True)
        self._bar = Progress(
            SpinnerColumn(),
            TextColumn("{task.description}", markup=False),
            TextColumn("{task.fields[running]}", style="dim", markup=False),
            BarColumn(),
            TimeElapsedColumn(),
            console=self._console,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
            disable=not self._console.is_interactive,
        )
        self._task = self._bar.add_task("preparing", total=None, running="")
        self._total = self._done = self._notable = 0
        self._began = self._last_said = time.monotonic()
        self._stage, self._hide = "preparing", Redactor().without_secrets
        self._has_ended = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Self:
        self._bar.start()
        self._watcher.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._has_ended.set()
        self._watcher.join()
        if self._console.is_interactive:
            self._bar.stop()

    def say(self, message: str) -> None:
        self._print(message)
        # The bar has one line, so it leaves out the path in "installing X into PATH".
        self._show_stage(message.partition(" into ")[0])

    def begin(self, total: int) -> None:
        self._total, self._done, self._notable = total, 0, 0
        self._bar.update(self._task, total=total, completed=0)
        self.say(f"running {count(total, 'case')}")

    def advance(self, result: CaseResult) -> None:
        self._done += 1
        self._notable += bool(result.exit_code)
        status = f"{self._done}/{self._total} done"
        if self._notable:
            status += f", {self._notable} to look at"
        self._bar.advance(self._task)
        self._show_stage(status)
        is_due = self._done == 1 or time.monotonic() > self._last_said + _QUIET_SECONDS
        if is_due and not self._console.is_interactive:
            self.say(status)

    def _print(self, message: str) -> None:
        self._console.print(line((self._hide(message), "dim")))
        self._last_said = time.monotonic()

    def _show_stage(self, stage: str) -> None:
        self._stage = stage
        self._bar.update(self._task, description=visible(self._hide(stage)))

    def _watch(self) -> None:
        """One run may take many minutes, and a silent log looks like a hang."""
        while not self._has_ended.wait(1):
            running = now_running()
            self._bar.update(self._task, running=visible(self._hide(running)))
            if not self._console.is_interactive and time.monotonic() > self._last_said + SILENT_SECONDS:
                minutes, seconds = divmod(int(time.monotonic() - self._began), 60)
                self._print(
                    "; ".join(filter(None, [self._stage, running, f"{minutes}:{seconds:02} elapsed"]))
                )
