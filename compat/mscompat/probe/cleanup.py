"""Remove what a job leaves on the machine: processes, System V objects and files."""

from __future__ import annotations

import ctypes
import glob
import os
import shutil
import signal
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_IPC_RMID = 0
# Pipelines with worker processes derive their IPC keys from these files. MindSpore writes them to
# /tmp whatever TMPDIR says, and never deletes them.
_KEY_FILE_PREFIX = "/tmp/dataset_ipc_"
_KEY_PROJECT_ID = 0x600


@cache
def _libc() -> ctypes.CDLL:
    """Not at import: the controller needs `remove_tree` on other systems too."""
    return ctypes.CDLL(None)


def adopt_orphans() -> None:
    """Keep every descendant below this process, even one that detaches itself."""
    _libc().prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def die_with_parent() -> None:
    _libc().prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL), 0, 0, 0)


def descendants() -> set[int]:
    children: dict[int, list[int]] = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        after_command = _read(f"/proc/{name}/stat").rpartition(b")")[2].split()
        if after_command:
            children.setdefault(int(after_command[1]), []).append(int(name))
    found = children.pop(os.getpid(), [])
    for pid in found:  # grows as it is walked
        found += children.pop(pid, [])
    return set(found)


def wait_for_children(seconds: float) -> bool:
    """Reap children for up to `seconds`; return whether none is left."""
    deadline = time.monotonic() + seconds
    try:
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                if time.monotonic() >= deadline:
                    return False
                time.sleep(0.002)
    except ChildProcessError:
        return True


def end_descendants() -> set[int]:
    """Kill every process below this one, and return their ids."""
    ended: set[int] = set()
    started = time.monotonic()
    # Bounded, because a process stuck in a driver call cannot be killed.
    while not wait_for_children(0.02 if ended else 0) and time.monotonic() < started + 10:
        for pid in descendants():
            ended.add(pid)
            # Python's resource tracker unlinks POSIX shared memory once the others are gone.
            is_tracker = b"multiprocessing.resource_tracker" in _read(f"/proc/{pid}/cmdline")
            if not is_tracker or time.monotonic() > started + 2:
                with suppress(ProcessLookupError, PermissionError):
                    os.kill(pid, signal.SIGKILL)
    return ended


def remove_ipc(family: Iterable[int], started: float) -> None:
    """Remove the System V segments and queues, and the key files, of processes that have ended."""
    pids = {str(pid) for pid in family}
    key_files = [
        path for path in glob.glob(f"{_KEY_FILE_PREFIX}*") if os.path.basename(path).split("_")[2] in pids
    ]
    keys = {str(_libc().ftok(os.fsencode(path), _KEY_PROJECT_ID)) for path in key_files}

    def is_ours(row: dict[str, str], pid_column: str) -> bool:
        # The time rules out an older object whose maker had the same process id.
        return row["key"] in keys or (row[pid_column] in pids and int(row["ctime"]) >= int(started) - 1)

    for row in _ipc_table("shm"):
        if is_ours(row, "cpid"):
            _libc().shmctl(int(row["shmid"]), _IPC_RMID, None)
    for row in _ipc_table("msg"):
        if is_ours(row, "lspid"):
            _libc().msgctl(int(row["msqid"]), _IPC_RMID, None)
    for path in key_files:  # last: a freed inode gives its key to the next pipeline
        with suppress(OSError):
            os.unlink(path)


def remove_tree(path: str) -> None:
    """Delete a folder, also where a job has taken away the permission to."""
    shutil.rmtree(path, ignore_errors=True)
    if os.path.isdir(path) and not os.path.islink(path):
        with suppress(OSError):
            os.chmod(path, 0o700)
            for name in os.listdir(path):
                remove_tree(os.path.join(path, name))
        shutil.rmtree(path, ignore_errors=True)


def _ipc_table(kind: str) -> Iterator[dict[str, str]]:
    rows = [line.split() for line in _read(f"/proc/sysvipc/{kind}").decode().splitlines()]
    return (dict(zip(rows[0], row)) for row in rows[1:])


def _read(path: str) -> bytes:
    """A file under /proc, or nothing if its process has ended."""
    try:
        with open(path, "rb") as stream:
            return stream.read()
    except OSError:
        return b""
