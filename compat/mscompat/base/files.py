"""Where the shipped data lives, and how files are written and locked.

`mscompat.chunks` uses this inside targets, so it must run on Python 3.9 with the standard library alone.
"""

import os
import secrets
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mscompat.base.errors import USE_LINUX, UsageError

PACKAGE = Path(__file__).resolve().parents[1]
TASKS = PACKAGE / "probe" / "tasks"  # targets run these files by path
# A wheel carries the data inside the package; a checkout keeps it at the top.
_DATA = PACKAGE / "_bundled" if (PACKAGE / "_bundled").is_dir() else PACKAGE.parents[1]
BUNDLED_SUITES = _DATA / "suites"
BUNDLED_GOLDEN = _DATA / "golden"
RETIRED_SUFFIX = ".previous"  # of a result, from when a later command starts until that one has its own


def rewrite(path: Path, data: bytes) -> None:
    """Give a user's file new content, and keep its owner, its mode and its other names."""
    status = path.stat()

    def make_alike(partial: Path) -> None:
        if sys.platform != "win32":
            os.chown(partial, status.st_uid, status.st_gid)
        shutil.copystat(path, partial)
        os.utime(partial)  # `copystat` copied the old time too, which would hide the edit

    if status.st_nlink == 1:
        with suppress(PermissionError):  # it is someone else's, and we may only write to it
            return write_atomically(path, data, make_alike)
    # A new file would split its names, so it is written in place. A copy stands by until that is done.
    old, spare = path.read_bytes(), path.with_name(f"{path.name}.mscompat-backup")
    write_atomically(spare, old, lambda partial: shutil.copymode(path, partial))
    try:
        _overwrite(path, data)
    except BaseException:
        _overwrite(path, old)
        spare.unlink()
        raise
    return spare.unlink()


def _overwrite(path: Path, data: bytes) -> None:
    with path.open("r+b") as stream:
        stream.write(data)
        stream.truncate()
        os.fsync(stream.fileno())


def write_atomically(path: Path, data: bytes, prepare: Callable[[Path], None] = lambda partial: None) -> None:
    """Leave `path` either as it was or holding all of `data`. `prepare` is given the new file first."""
    if path.exists() and not path.is_file():  # such as /dev/stdout, which must not be replaced
        path.write_bytes(data)
        return
    path = path.resolve()  # so that a link stays a link, and the file behind it is replaced
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".mscompat-{secrets.token_hex(4)}.partial")
    try:
        with partial.open("wb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())  # or a power cut could leave an empty file under the final name
        prepare(partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def locked(path: Path, *, shared: bool = False, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Hold a lock on a folder, or on a file, which is made if it is missing.

    `on_wait` is called if someone else holds the lock. It can raise, to give up. Never delete a lock file:
    two runs could then lock two different files.
    """
    if sys.platform == "win32":
        if shared:  # no writer can run there
            yield
            return
        raise UsageError(f"this needs file locks that Windows lacks. {USE_LINUX}")
    import fcntl

    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR | os.O_CREAT, 0o666)
    kind = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
    try:
        try:
            fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
        except BlockingIOError:
            on_wait()
            fcntl.flock(descriptor, kind)
        try:
            yield
        finally:
            # Closing is not enough: a process that was forked meanwhile has the file open too.
            fcntl.flock(descriptor, fcntl.LOCK_UN)
    finally:
        os.close(descriptor)


@contextmanager
def short_alias(path: Path) -> Iterator[str]:
    """A short name for `path`, for any of the user's processes. A socket's path may have only 107 bytes."""
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        yield f"/proc/{os.getpid()}/fd/{folder}/{path.name}"
    finally:
        os.close(folder)


def mark_as_cache(folder: Path) -> None:
    """Tag a folder so that backup tools, and our own search for scripts, pass over it."""
    tag = folder / "CACHEDIR.TAG"
    if not tag.exists():
        tag.write_text("Signature: 8a477f597d28d172789f06886806bc55\n")


def is_tool_folder(folder: Path) -> bool:
    """Whether a folder belongs to a tool: version control, a cache or a Python environment."""
    return folder.name in {".git", ".hg", ".svn", ".nox", ".tox", "__pycache__", "node_modules"} or any(
        os.path.exists(folder / marker) for marker in ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")
    )
