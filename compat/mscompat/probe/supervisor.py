"""Run one job in a child process, and enforce its limits from outside.

Limits cannot be enforced from inside: signal handlers do not run while a dataset pipeline waits.
"""

from __future__ import annotations

import json
import os
import select
import signal
import socket
import sys
import time
import traceback
from typing import Any, NoReturn

from mscompat.probe import case_runner, cleanup, inheritance, pytest_runner, script_hooks
from mscompat.probe.report import MAX_OUTPUT_BYTES

LIFELINE = 0
_TAIL_BYTES = 4096
_STDOUT_TAIL_BYTES = 1 << 16
_POLL_SECONDS = 0.005
_CENSUS_SECONDS = 0.5
_PROBE = os.path.dirname(os.path.abspath(__file__))


class Abandoned(Exception):
    """The client or the controller went away while a job was running."""


class _Capture:
    """One of the child's output streams: all of it, or only its tail."""

    def __init__(self, tail_bytes: int | None) -> None:
        self.reader, self.writer = os.pipe()
        self.tail_bytes = tail_bytes
        self.data = bytearray()
        self.ended = False

    def read(self) -> None:
        chunk = os.read(self.reader, 1 << 16)
        self.ended = not chunk
        self.data += chunk
        if self.tail_bytes:
            del self.data[: -self.tail_bytes]

    def finish(self) -> str:
        while not self.ended and select.select([self.reader], [], [], 0)[0]:
            self.read()
        os.close(self.reader)
        return self.data.decode("utf-8", "backslashreplace")


def supervise(job: dict[str, Any], environment: dict[str, str], client: socket.socket) -> dict[str, object]:
    """Run the job to its end, leave nothing of it behind, and say how it ended."""
    is_judged_by_output = job["function"] is None and not job.get("any_output")
    stdout, stderr = _Capture(None if is_judged_by_output else _STDOUT_TAIL_BYTES), _Capture(_TAIL_BYTES)
    if job.get("pytest") and not job["fresh"]:
        pytest_runner.load_pytest()
    started = time.time()
    child = os.fork()
    if child == 0:
        os.dup2(stdout.writer, 1)
        os.dup2(stderr.writer, 2)
        for descriptor in (stdout.reader, stdout.writer, stderr.reader, stderr.writer, client.fileno()):
            os.close(descriptor)
        _become_job(job, environment)
    os.close(stdout.writer)
    os.close(stderr.writer)
    family = {child}
    try:
        ending = _watch(child, family, job, stdout, stderr, client)
    finally:
        family |= cleanup.end_descendants()
        cleanup.remove_ipc(family, started)
    reply = {**ending, "stdout": stdout.finish(), "stderr": stderr.finish()}
    return {"exceeded": "output"} if len(stdout.data) > MAX_OUTPUT_BYTES else reply


def _watch(
    child: int,
    family: set[int],
    job: dict[str, Any],
    stdout: _Capture,
    stderr: _Capture,
    client: socket.socket,
) -> dict[str, object]:
    """Wait for the child to end or pass a limit, adding the processes that it starts to `family`.

    If the job names a `progress` file, its time starts anew whenever that file grows.
    """
    deadline, progress = time.monotonic() + job["timeout"], 0
    next_census = time.monotonic() + _CENSUS_SECONDS
    while len(stdout.data) <= MAX_OUTPUT_BYTES:
        streams = {stream.reader: stream for stream in (stdout, stderr) if not stream.ended}
        for ready in select.select([LIFELINE, client.fileno(), *streams], [], [], _POLL_SECONDS)[0]:
            if ready not in streams:
                raise Abandoned
            streams[ready].read()
        ended, status = os.waitpid(-1, os.WNOHANG)
        if ended == child:
            return {"status": os.waitstatus_to_exitcode(status)}
        now = time.monotonic()
        if now > deadline:
            return {"exceeded": "time"}
        if now > next_census:
            family |= cleanup.descendants()
            next_census = now + _CENSUS_SECONDS
            if job.get("progress") and (size := os.path.getsize(job["progress"])) > progress:
                deadline, progress = now + job["timeout"], size
    return {"exceeded": "output"}


def _become_job(job: dict[str, Any], environment: dict[str, str]) -> NoReturn:
    try:
        os.setsid()
        cleanup.die_with_parent()
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.chdir(job["cwd"])
        if job["cores"]:
            os.sched_setaffinity(0, job["cores"])
        if job["function"] is None:
            variables = script_hooks.hooked_environment({**environment, **job["env"]}, job)
            os.execve(sys.executable, [sys.executable, *job.get("command", ["--", job["path"]])], variables)
        if job["fresh"]:
            command = [sys.executable, os.path.join(_PROBE, "boot.py"), "case", json.dumps(job)]
            os.execve(sys.executable, command, {**environment, **job["env"]})
        os.environ.update(job["env"])
        inheritance.renew()
        case_runner.run_and_exit(job)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)
