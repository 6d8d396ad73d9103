"""Keep a job from changing the user's folders, which it can reach by links and by absolute paths.

Where the kernel allows it, the job sees each of them through an overlay, whose upper layer takes all writes.
Elsewhere an audit hook copies a linked file before Python writes to it, and refuses any other write.
"""

from __future__ import annotations

import ctypes
import errno
import os
import re
import shutil
import sys
import threading
from collections.abc import Sequence
from typing import Any

from mscompat.probe.capture.sites import Sites, caller
from mscompat.protocol.events import emit, printable
from mscompat.protocol.job import Job

_NEW_MOUNTS, _NEW_USERS = 0x20000, 0x10000000
_RECURSIVE_SLAVE = 0x4000 | 0x80000
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# For each event that changes files: where its paths are among its arguments, and where their `dir_fd` is.
_ENTRY_EVENTS = {
    "os.remove": ((0, 1),),
    "os.rmdir": ((0, 1),),
    "os.mkdir": ((0, 2),),
    "os.rename": ((0, 2), (1, 3)),
    "os.link": ((1, 3),),
    "os.symlink": ((1, 2),),
}
_CONTENT_EVENTS = ("os.truncate", "os.chmod", "os.chown", "os.utime", "sqlite3.connect")
_EVENTS = frozenset({"open", "shutil.rmtree", *_ENTRY_EVENTS, *_CONTENT_EVENTS})
_MAX_READ = 10_000
_SYSTEM = ("/dev/", "/proc/", "/sys/")


def cover(job: Job) -> bool:
    """Put overlays over the job's `protected` folders, for this process and its children alone."""
    folders, layers = job.protected, job.layers
    if any(is_within(layers, folder) for folder in folders):  # it would hide the job's own results
        return False
    libc, user, group = ctypes.CDLL(None), os.getuid(), os.getgid()
    try:
        if libc.unshare(_NEW_MOUNTS):
            # From a user namespace, the short name of a long TMPDIR cannot be followed.
            if job.env["TMPDIR"].startswith("/proc/") or libc.unshare(_NEW_USERS | _NEW_MOUNTS):
                return False
            for name, text in (
                ("setgroups", "deny"),
                ("uid_map", f"{user} {user} 1"),
                ("gid_map", f"{group} {group} 1"),
            ):
                with open(f"/proc/self/{name}", "w", encoding="ascii") as file:
                    file.write(text)
        if libc.mount(None, b"/", None, _RECURSIVE_SLAVE, None):  # or the whole machine might see our mounts
            return False
        return _mount_all(libc, _with_mounts_below(folders), layers)
    except OSError:
        return False


def _with_mounts_below(folders: Sequence[str]) -> list[str]:
    """An overlay hides what is mounted below it, so each such mount needs its own. Parents come first."""
    with open("/proc/self/mountinfo", "rb") as table:
        fields = [row.split()[4] for row in table]
    points = {
        os.fsdecode(re.sub(rb"\\(\d{3})", lambda code: bytes([int(code[1], 8)]), each)) for each in fields
    }
    return sorted({*folders, *(each for each in points if any(is_within(each, top) for top in folders))})


def _mount_all(libc: ctypes.CDLL, folders: list[str], layers: str) -> bool:
    # By descriptor: a path may hold commas and colons, and may be hidden by the time of its turn.
    lower = [os.open(folder, os.O_PATH | os.O_DIRECTORY) for folder in folders]
    mounted: list[bytes] = []
    for number, (folder, descriptor) in enumerate(zip(folders, lower)):
        home = os.path.join(layers, str(number))
        for name in ("upper", "work"):
            os.makedirs(os.path.join(home, name))
        os.symlink(folder, os.path.join(home, "lower"))
        os.chdir(home)
        options = f"lowerdir=/proc/self/fd/{descriptor},upperdir=upper,workdir=work".encode()
        # An unprivileged overlay must keep its marks in the user's attributes; older kernels lack the option.
        if all(
            libc.mount(b"overlay", os.fsencode(folder), b"overlay", 0, options + each)
            for each in (b",userxattr", b"")
        ):
            break
        mounted.append(os.fsencode(folder))
    for descriptor in lower:
        os.close(descriptor)
    if len(mounted) < len(folders):
        for point in reversed(mounted):
            libc.umount2(point, 2)
    return len(mounted) == len(folders)


def is_within(path: str, folder: str) -> bool:
    return (path + os.sep).startswith(folder.rstrip(os.sep) + os.sep)


def watch_files(job: Job) -> None:
    if job.protected:
        on_event = _FileWatch(job).on_event
        # Each `id()` is an event too. Python looks an attribute up on the hook, which is slow for a method.
        sys.addaudithook(lambda event, arguments: on_event(event, arguments) if event in _EVENTS else None)


class _FileWatch:
    """Guards the protected folders if no overlay does, and reports the use of files that all runs share."""

    def __init__(self, job: Job) -> None:
        self._job, self._scratch = job, job.scratch
        self._guarded = [] if job.has_overlays else job.protected
        self._of_others, self._sites = set(job.written_by_others), Sites({})
        self._reported: set[tuple[str, str]] = set()
        self._read: set[str] = set()
        self._thread = threading.local()

    def on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "shutil.rmtree":
            self._writing(os.path.dirname(_absolute(*arguments)))
            if self._is_our_link(path := _absolute(*arguments)):
                os.unlink(path)  # it refuses a link, where the program has a folder
                os.mkdir(path)
        if event == "os.rename":  # checkpoints are written under another name first
            self._note_write(_absolute(arguments[1], arguments[3]), is_whole=True)
        if event != "open" and not (self._guarded and (event in _ENTRY_EVENTS or event in _CONTENT_EVENTS)):
            return
        if vars(self._thread) or isinstance(arguments[0], int):  # our own work raises events too
            return
        self._thread.is_busy = True
        try:
            if event == "open":
                self._opening(_absolute(arguments[0]), arguments[2])
            elif event in _CONTENT_EVENTS:
                if arguments[0] != ":memory:":
                    self._writing(_absolute(arguments[0]))
            else:
                for at, base in _ENTRY_EVENTS[event]:
                    path = _absolute(arguments[at], arguments[base])
                    if not (event == "os.mkdir" and os.path.exists(path)):
                        self._writing(os.path.dirname(path))
        finally:
            del self._thread.is_busy

    def _opening(self, path: str, flags: int) -> None:
        if not flags & _WRITING:
            is_outside = not path.startswith((self._scratch, sys.prefix, sys.base_prefix))
            if is_outside and len(self._read) < _MAX_READ:
                self._read.add(path)
            if path in self._of_others:
                self._report("read_outside", path)
            return
        if path.startswith((self._job.report, self._job.capture.folder + os.sep)):
            return
        self._writing(path, keeps_content=not flags & os.O_TRUNC)
        self._note_write(path, is_whole=bool(flags & os.O_TRUNC))

    def _note_write(self, path: str, is_whole: bool) -> None:
        """Report a file of the user's code that lies where no copy and no overlay shows it."""
        real = os.path.realpath(path)
        is_temporary = is_within(real, self._job.temporary)
        is_private = any(is_within(real, top) for top in (self._scratch, *self._job.protected))
        if real.startswith(_SYSTEM) or (is_private and not is_temporary):
            return
        writer = caller("numpy", "mindspore", "PIL", "pandas", "scipy")
        if not (writer and self._sites.is_own(writer)):
            return
        if is_temporary:
            self._report("wrote_temporary", real)
            return
        self._report("wrote_outside", path)
        if is_whole and path not in self._read:  # so all of it is this run's work
            self._report("replaced_outside", path)

    def _writing(self, path: str, keeps_content: bool = True) -> None:
        while self._is_guarded(os.path.realpath(path)):
            link = self._first_link(path)
            if link is None:
                why = "mscompat keeps a run from changing your files; write to a path relative to the project"
                raise PermissionError(errno.EACCES, why, path)
            _replace_link(link, keeps_content)

    def _is_guarded(self, real: str) -> bool:
        is_free = real.startswith(_SYSTEM) or is_within(real, self._scratch)
        return not is_free and any(is_within(real, top) for top in self._guarded)

    def _is_our_link(self, path: str) -> bool:
        is_in_copy = is_within(os.path.realpath(os.path.dirname(path)), self._scratch)
        return is_in_copy and os.path.isdir(path) and not is_within(os.path.realpath(path), self._scratch)

    def _first_link(self, path: str) -> str | None:
        """Along a path through the copy, the link by which it leaves the copy."""
        walked = self._scratch
        for part in os.path.relpath(path, walked).split(os.sep) if is_within(path, walked) else ():
            walked = os.path.join(walked, part)
            if os.path.islink(walked) and not is_within(os.path.realpath(walked), self._scratch):
                return walked
        return None

    def _report(self, event: str, path: str) -> None:
        if (event, path) not in self._reported:
            self._reported.add((event, path))
            emit(self._job.report, **{event: printable(path)})


def _absolute(path: Any, base: int | None = None) -> str:
    folder = "" if base is None or base < 0 else os.readlink(f"/proc/self/fd/{base}")
    return os.path.abspath(os.path.join(folder, os.fsdecode(path)))


def _replace_link(link: str, keeps_content: bool) -> None:
    """By a copy of its file; or by a folder of links, so that only what is written to is ever copied."""
    source = os.path.realpath(link)
    os.unlink(link)
    if os.path.isdir(source):
        os.mkdir(link)
        for name in os.listdir(source):
            os.symlink(os.path.join(source, name), os.path.join(link, name))
    elif keeps_content and os.path.exists(source):
        shutil.copy2(source, link)
