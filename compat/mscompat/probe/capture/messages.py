"""Capture what the user's code prints to stderr, logs and warns, and failures that do not end the program.

Libraries' logs, warnings and progress bars are left out: they differ between releases that compute alike.
"""

from __future__ import annotations

import faulthandler
import os
import re
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from itertools import islice
from types import FrameType, ModuleType
from typing import Any, TextIO

from mscompat.probe.capture.sites import Sites, caller, frames, package_of, raised_at
from mscompat.probe.importing import after_import, wrap
from mscompat.protocol.events import MAX_OUTPUT_BYTES, describe_error, emit, printable
from mscompat.protocol.job import OUTPUT_OF, Job
from mscompat.protocol.ranks import rank_name, rank_of

Original = Callable[..., Any]
_ADVICE = re.compile(r"(Deprecation|Future|Resource)Warning: ")  # of no bearing on today's results
# What these write, they write for their caller.
_PRINTERS = (
    "mindspore.log",
    "loguru",
    "absl",
    "structlog",
    "colorlog",
    "rich",
    "click",
    "typer",
    "termcolor",
)
_LOG_HEAD = re.compile(r"^(\[[A-Z]+\]) ME\(.*?\):\S+ \[.*?\]")  # MindSpore's: process, time and line
_WAITS = ("wait", "waitpid", "wait3", "wait4")
_CRASHES = ("SIGSEGV", "SIGABRT", "SIGBUS", "SIGFPE", "SIGILL", "SIGKILL")


class Messages:
    def __init__(self, job: Job, sites: Sites, name: Callable[[], str]) -> None:
        self._report, self._root, self._folder = job.report, job.root + os.sep, job.capture.folder
        self._sites, self._name = sites, name
        self._written, self._is_quiet = 0, False
        self._killed: set[int] = set()  # by the program itself, so their end is no failure

    def copy_own(self, stream: TextIO) -> None:
        """Keep a copy of what the user's own code writes to this stream."""
        write = stream.write

        def write_and_copy(text: str) -> int:
            written = write(text)
            if writer := self._own_writer():
                self.say(_LOG_HEAD.sub(r"\1", text), self._is_plain(writer) and stream is sys.__stderr__)
            return written

        if "write" not in vars(stream):
            stream.write = write_and_copy  # type: ignore[method-assign]

    def copy_output_of_rank(self) -> None:
        """msrun sends it to a log, where it mixes with what libraries say."""
        write = sys.stdout.write

        def write_and_copy(text: str) -> int:
            written = write(text)
            if self._sites.is_of_the_program():
                self.say(text, is_plain=True)
            return written

        sys.stdout.write = write_and_copy  # type: ignore[method-assign]

    def copy_own_bytes(self) -> None:
        """Keep a copy of the bytes that the user's code writes to the buffer or descriptor of stderr."""

        def copy(data: bytes) -> None:
            if self._own_writer():
                self.say(bytes(data).decode("utf-8", "backslashreplace"))

        @wrap(os, "write")
        def write_to_descriptor(original: Original, descriptor: int, data: bytes) -> Any:
            if descriptor == 2:
                copy(data)
            return original(descriptor, data)

        @wrap(sys.stderr.buffer, "write")
        def write_to_buffer(original: Original, data: bytes) -> Any:
            # Text reaches the buffer too, and `copy_own` has copied that.
            is_copied_as_text = any(each.f_code.co_name == "write_and_copy" for each in islice(frames(), 5))
            if not is_copied_as_text:
                copy(data)
            return original(data)

    def say(self, text: str, is_plain: bool = False) -> None:
        if not is_plain and _ADVICE.search(text):
            return
        self._written += len(text)
        if self._written > MAX_OUTPUT_BYTES:
            emit(self._report, flooded=True)
            os._exit(1)
        # Ranks run side by side, so in one file their lines would come in any order.
        rank = rank_of(self._name())
        name = OUTPUT_OF + rank_name(rank) if rank is not None else "stderr" if is_plain else "messages"
        with open(os.path.join(self._folder, name), "ab") as file:
            file.write(printable(text).encode())

    def fail(self, what: str, error: BaseException | None = None) -> None:
        failure = {"what": what, **(describe_error(error) if error else {})}
        emit(self._report, failure=failure, raised_at=error and raised_at(error))

    def watch_failures(self) -> None:
        @wrap(traceback.TracebackException, "__init__")
        def note_traceback(original: Original, *given: Any, **named: Any) -> None:
            original(*given, **named)
            error = given[2] if given[2:] else named.get("exc_value")
            asker = caller()
            is_inner = named.get("_seen") is not None  # the cause of one that is being formatted
            # MindSpore formats a data worker's error in order to raise it again.
            is_of_a_tool = asker is not None and package_of(asker) in ("mindspore", "_pytest")
            if not (is_inner or is_of_a_tool) and self.is_own(error):
                self.fail("printed a traceback", error)

        @wrap(threading, "excepthook")
        def note_thread(original: Original, ending: Any) -> None:
            if ending.exc_type is not SystemExit and self.is_own(ending.exc_value):
                self.fail("a thread died", ending.exc_value)
            original(ending)

        def watch_futures(futures: ModuleType) -> None:
            @wrap(futures.Future, "set_exception")
            def note_task(original: Original, future: Any, error: BaseException | None) -> None:
                """Python says nothing unless the program asks for the result, and then it may expect this."""
                if self.is_own(error):
                    self.say(f"a task of a pool raised {type(error).__name__}\n")
                original(future, error)

        after_import("concurrent.futures._base", watch_futures)

        @wrap(sys, "unraisablehook")
        def keep_quiet(original: Original, ignored: Any) -> None:
            """An error in a library's `__del__` is printed from wherever the collector happens to run."""
            self._is_quiet = not self.is_own(ignored.exc_value)
            try:
                original(ignored)
            finally:
                self._is_quiet = False

    def watch_children(self) -> None:
        @wrap(os, "kill")
        def note_kill(original: Original, pid: int, number: int) -> None:
            self._killed.update([pid] if number else [])
            original(pid, number)

        def note_end(original: Original, *given: int, **named: int) -> Any:
            answer = ended, status, *_ = original(*given, **named)
            if ended and ended not in self._killed:
                self._child_ended(status)
            return answer

        for name in _WAITS:
            wrap(os, name)(note_end)

        @wrap(os, "system")
        def note_command(original: Original, command: str) -> int:
            status: int = original(command)
            self._child_ended(status)
            return status

        # Pickle looks for them where they were defined, as for `pool.map(os.system, commands)`.
        vars(sys.modules["posix"]).update({name: getattr(os, name) for name in ("kill", "system", *_WAITS)})

        def use_watched_waitpid(subprocess: ModuleType) -> None:
            """`poll` keeps its own reference, as a default argument or in a namespace."""
            poll = subprocess.Popen._internal_poll
            defaults = poll.__defaults__ or ()
            poll.__defaults__ = tuple(os.waitpid if "waitpid" in repr(each) else each for each in defaults)
            if hasattr(subprocess, "_del_safe"):
                subprocess._del_safe.waitpid = os.waitpid

        after_import("subprocess", use_watched_waitpid)

    def watch_for_crash(self) -> None:
        """Leave a dump if this child crashes: its parent may be a shell that tells us nothing."""
        path = os.path.join(self._folder, f"{os.getpid()}.crash")
        faulthandler.enable(os.open(path, os.O_WRONLY | os.O_CREAT), all_threads=False)

    def is_own(self, error: BaseException | None) -> bool:
        """Whether the error passed through the user's code."""
        steps = traceback.walk_tb(error.__traceback__) if error else ()
        return any(self._sites.is_own(frame) for frame, _ in steps)

    def _own_writer(self) -> FrameType | None:
        writer = caller(*_PRINTERS)
        return writer if writer and self._sites.is_own(writer) and not self._is_quiet else None

    def _child_ended(self, status: int) -> None:
        asker = caller()
        if status < 0 or (asker and not self._sites.is_own(asker)):  # libraries probe the machine
            return
        if os.WIFSIGNALED(status) and os.WTERMSIG(status) in (getattr(signal, name) for name in _CRASHES):
            self.fail(f"a child was killed by {signal.Signals(os.WTERMSIG(status)).name}")
        elif os.WIFEXITED(status) and os.WEXITSTATUS(status):  # often an answer, as from grep
            self.say(f"a child exited with status {os.WEXITSTATUS(status)}\n")

    def _is_plain(self, writer: FrameType) -> bool:
        """Whether the main script, or a file beside it, prints or logs this.

        Such text is kept apart as `stderr`, since stored goldens and fingerprints hold it under that name.
        """
        if self._name() or not writer.f_code.co_filename.startswith(self._root):
            return False
        for frame in frames():
            if frame is writer:
                return True
            if frame.f_globals.get("__name__") not in ("logging", "pprint", __name__, caller.__module__):
                return False
        return False
