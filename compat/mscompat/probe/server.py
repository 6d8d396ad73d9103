"""A target's fork server: import MindSpore once, fork a supervisor for each client, and a child for each job.

The server must never execute an operator, because a fork after one hangs. Its standard input is a
lifeline: when that closes, the controller is gone, and everything here cleans up and ends.

A supervisor enforces limits from outside, because signal handlers do not run while a pipeline waits.
"""

from __future__ import annotations

import gc
import importlib
import json
import os
import select
import signal
import socket
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from dataclasses import replace
from typing import Any, NoReturn

from mscompat.probe import case_runner, cleanup, isolation, modelling, pytest_runner, script_hooks
from mscompat.probe.launched_ranks import LaunchedRanks
from mscompat.protocol.events import MAX_OUTPUT_BYTES, describe_error, emit
from mscompat.protocol.job import Job

# Module globals that hold a path under the server's folders: (namespace, name, role, rest of the path).
_remembered_paths: list[tuple[dict[str, Any], str, str, str]] = []
LIFELINE = 0
_TAIL_BYTES = 4096
# A job that ends closes its streams, which wakes us. Until then, frequent polls would only stall its threads.
_POLL_SECONDS, _SLOW_POLL_SECONDS = 0.005, 0.1
_CENSUS_SECONDS = 0.5
_BOOT = os.path.join(os.path.dirname(os.path.abspath(__file__)), "boot.py")


def enter_private_folders(scratch: str) -> None:
    """Give the server a working directory and a TMPDIR that no other path starts with."""
    os.chdir(tempfile.mkdtemp(dir=scratch))
    os.environ["TMPDIR"] = tempfile.tempdir = tempfile.mkdtemp(dir=scratch)


def find_remembered_paths() -> None:
    """Modules note these folders at import: ModelCheckpoint's default directory is one such note."""
    folders = {"cwd": os.getcwd(), "tmp": os.environ["TMPDIR"]}
    for module in list(sys.modules.values()):
        namespace = getattr(module, "__dict__", {})
        for name, value in namespace.items():
            for role, folder in folders.items():
                if type(value) is str and value.startswith(folder):
                    _remembered_paths.append((namespace, name, role, value[len(folder) :]))


def _reset_inherited_state() -> None:
    """Make a fork like a new process. Call it once the fork has its own working directory and TMPDIR."""
    folders = {"cwd": os.getcwd(), "tmp": os.environ["TMPDIR"]}
    tempfile.tempdir = None
    for namespace, name, role, rest in _remembered_paths:
        namespace[name] = folders[role] + rest
    if "numpy.random" in sys.modules:  # or unseeded code would look deterministic
        sys.modules["numpy.random"].seed()


class Abandoned(Exception):
    """The client or the controller went away while a job was running."""


class _Output:
    """One of the child's output streams. Its tail is kept, and it goes to these files up to the limit."""

    def __init__(self, *paths: str) -> None:
        self.reader, self.writer = os.pipe()
        self._paths, self._tail = paths, b""
        self.size = 0
        self.ended = False

    def read(self) -> None:
        chunk = os.read(self.reader, 1 << 16)
        self.ended = not chunk
        self._tail = (self._tail + chunk)[-_TAIL_BYTES:]
        for path in self._paths if self.size <= MAX_OUTPUT_BYTES else ():
            with suppress(OSError), open(path, "ab") as file:  # the controller looks for a full disk
                file.write(chunk)
        self.size += len(chunk)

    def finish(self) -> str:
        while not self.ended and select.select([self.reader], [], [], 0)[0]:
            self.read()
        os.close(self.reader)
        return self._tail.decode("utf-8", "backslashreplace")


def supervise(job: Job, environment: dict[str, str], client: socket.socket) -> dict[str, object]:
    """Run the job to its end, leave nothing of it behind, and say how it ended."""
    stdout = _Output(job.log, *([os.path.join(job.capture.folder, "stdout")] if job.command else []))
    stderr = _Output(job.log)
    if job.suite and not job.is_fresh:
        # Imported here once, and so not again in each fork.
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
    stdout.finish()
    reply = {**ending, "stderr": stderr.finish()}
    return {"exceeded": "output"} if job.command and stdout.size > MAX_OUTPUT_BYTES else reply


def _watch(
    child: int,
    family: set[int],
    job: Job,
    stdout: _Output,
    stderr: _Output,
    client: socket.socket,
) -> dict[str, object]:
    """Wait for the child to end or pass a limit, adding the processes that it starts to `family`.

    If the job names a `progress` file or folder, its time starts anew whenever that grows.
    """
    began = time.monotonic()
    deadline, next_census, progress = began + job.timeout, began + _CENSUS_SECONDS, 0
    ranks = None
    while not job.command or stdout.size <= MAX_OUTPUT_BYTES:
        streams = {stream.reader: stream for stream in (stdout, stderr) if not stream.ended}
        is_young = time.monotonic() < began + 1  # its own children may hold the streams open when it ends
        patience = _SLOW_POLL_SECONDS if streams and not is_young else _POLL_SECONDS
        for ready in select.select([LIFELINE, client.fileno(), *streams], [], [], patience)[0]:
            if ready not in streams:
                raise Abandoned
            streams[ready].read()
        now = time.monotonic()
        if not ranks:
            ended, status = os.waitpid(-1, os.WNOHANG)
            if ended == child and (status or not job.command):
                return {"status": os.waitstatus_to_exitcode(status)}
            ranks = LaunchedRanks() if ended == child else None
        if ranks:
            if (exit_status := ranks.exit_status()) is not None:
                return {"status": exit_status}
            time.sleep(_SLOW_POLL_SECONDS)
        if now > deadline:
            return {"exceeded": "time"}
        if now > next_census:
            # Workers that end before the job does may still leave IPC objects, so their ids are noted now.
            family |= cleanup.descendants()
            next_census = now + _CENSUS_SECONDS
            if job.progress and (size := _size_of(job.progress)) > progress:
                deadline, progress = now + job.timeout, size
    return {"exceeded": "output"}


def _size_of(path: str) -> int:
    if os.path.isdir(path):
        return sum(entry.stat().st_size for entry in os.scandir(path))
    return os.path.getsize(path)


def _become_job(job: Job, environment: dict[str, str]) -> NoReturn:
    try:
        # In a session of its own, a program that signals its process group cannot reach us.
        os.setsid()
        job.pid, job.has_overlays = os.getpid(), bool(job.protected) and isolation.cover(job)
        if job.protected and not job.has_overlays:
            emit(job.report, uncovered=True)
        cleanup.die_with_parent()
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        # The inherited standard input is the lifeline, which the job must not read.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.chdir(job.cwd)
        if job.cores:
            os.sched_setaffinity(0, job.cores)
        variables = {**(environment if job.is_fresh else os.environ), **job.env}
        if "PYTHONPATH" in variables:
            folders = (job.copies.get(each, each) for each in variables["PYTHONPATH"].split(os.pathsep))
            variables["PYTHONPATH"] = os.pathsep.join(folders)
        if job.command:
            _start_program(job, script_hooks.hooked_environment(variables, job))
        if job.is_fresh:
            command = [sys.executable, _BOOT, "case", replace(job, env={}).to_json()]
            os.execve(sys.executable, command, variables)
        os.environ.update(variables)
        sys.path[:] = [job.copies.get(each, each) for each in sys.path]
        _reset_inherited_state()
        case_runner.run_and_exit(job)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


def _start_program(job: Job, variables: dict[str, str]) -> NoReturn:
    program, *arguments = job.command
    if program == "python":
        os.execve(sys.executable, [sys.executable, *arguments], variables)
    try:
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and a shell would inherit that
        os.execvpe(program, job.command, variables)
    except OSError as error:
        emit(job.report, refused=f"cannot run {program}: {error.strerror}")
        os._exit(1)


def serve(listener_fd: int, scratch: str, preload: bool) -> None:
    listener = socket.socket(fileno=listener_fd)
    environment = dict(os.environ)  # importing MindSpore edits it; fresh processes get the original
    enter_private_folders(scratch)
    cleanup.adopt_orphans()
    signal.signal(signal.SIGTERM, lambda *_: None)  # only the lifeline ends us, so clean-up always runs
    import_error = None
    while _wait_for(listener):
        connection, _ = listener.accept()
        if preload:  # on first use, so that a server which nobody needs costs nothing
            import_error, preload = _import_mindspore(), False
        if os.fork() == 0:
            try:
                listener.close()
                _answer(connection, environment, import_error)
            except (Abandoned, ConnectionError):
                pass
            except Exception:
                traceback.print_exc()
            finally:
                os._exit(0)
        connection.close()
    listener.close()
    cleanup.wait_for_children(seconds=10)
    cleanup.end_descendants()
    cleanup.remove_tree(scratch)
    os._exit(0)  # MindSpore's exit handlers take a second, and have nothing to release here


def _wait_for(endpoint: socket.socket) -> bool:
    """Wait until `endpoint` can be read; False if the lifeline closes first."""
    return LIFELINE not in select.select([LIFELINE, endpoint.fileno()], [], [])[0]


def _import_mindspore() -> dict[str, str] | None:
    try:
        importlib.import_module("mindspore")
        importlib.import_module("mscompat.probe.encode")
        modelling.load_all()
    except (Exception, SystemExit) as error:
        return describe_error(error)
    find_remembered_paths()
    gc.freeze()  # a collection in a child would otherwise copy every page of the import
    return None


def _answer(
    connection: socket.socket, environment: dict[str, str], import_error: dict[str, str] | None
) -> None:
    """Run one client's jobs in turn: a JSON line in, a JSON line out."""
    cleanup.adopt_orphans()
    requests = connection.makefile("rb")
    while _wait_for(connection):
        line = requests.readline()
        if not line:
            return
        if import_error:
            reply: dict[str, object] = {"import_error": import_error}
        else:
            reply = supervise(Job.from_json(line), environment, connection)
        connection.sendall(json.dumps(reply).encode() + b"\n")
