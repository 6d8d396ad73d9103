"""What the controller and a host exchange before the host's Python becomes a worker. In this order:

host: HostPaths       controller: SetUpRequest, then each upload that the host does not have
host: SetUpResult     controller: Assignment, then the upload of the cases, then the goldens
"""

import hashlib
import io
import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import IO, Any

from msgspec import Struct

from mscompat.base.errors import SetupError, UsageError
from mscompat.base.settings import Settings
from mscompat.records.results import HostInfo
from mscompat.run.hosts.connection import Connection
from mscompat.run.plan import Plan
from mscompat.targets.machine import WorkerSlot
from mscompat.targets.project_copy import MAX_BYTES, MAX_ENTRIES, Kind, survey

_CHUNK_BYTES = 4 << 20


class HostPaths(Struct):
    """Where things lie on a host."""

    machine: str  # the same for two names of one machine
    received: str  # wheels and requirements are kept here, as the key of an environment holds their paths
    suites: str


class RemoteSpec(Struct):
    """A target, for the host to look for in its own surroundings."""

    name: str
    word: str  # what it is: a release, a path, `reference@...`
    pins: list[str]
    requirements: list[str]
    source: list[str]  # these lie on the host
    env: dict[str, str]
    device: str | None
    mode: str | None


class SetUpRequest(Struct):
    """Set these targets up. All paths are the host's."""

    targets: list[RemoteSpec]
    settings: Settings
    shims: bool
    is_recording: bool
    uploads: list[str]  # the folder of each
    folder: str  # what paths in requirement files start from


class SetUpResult(Struct):
    host: HostInfo
    device_ids: dict[str, list[str]]  # by target
    cases_folder: str  # for this run's cases; empty if no target started


class Assignment(Struct):
    """Work on this plan."""

    plan: Plan
    slot: WorkerSlot


def mirrored(path: str | Path, folder: str | Path) -> str:
    """Where a path of the controller lies, once an upload is unpacked in `folder`."""
    return os.path.join(folder, os.path.abspath(path).lstrip(os.sep))


class Upload:
    """Files on their way to a host. They keep their whole paths, under a folder there."""

    def __init__(self) -> None:
        self._entries: dict[Path, Kind] = {}
        self._edited: dict[Path, bytes] = {}

    def add(self, path: Path, links: Collection[str] = ()) -> None:
        """A file, or a folder with what a script's copy of it would hold."""
        self._entries[path] = "folder" if path.is_dir() else "file"
        try:
            found = survey(path, links) if path.is_dir() else {}
        except UsageError:
            raise UsageError(
                f"--tx sends {path} to each host, and it holds more than {MAX_BYTES >> 30} GiB or "
                f"{MAX_ENTRIES:,} files. Use a smaller folder, or put large data at the same path on "
                "each host and name it under `link` in [tool.mscompat]."
            ) from None
        self._entries |= {path / name: kind for name, kind in found.items()}

    def add_empty_folder(self, path: Path) -> None:
        self._entries[path] = "folder"

    def add_edited(self, path: Path, content: bytes) -> None:
        self._entries[path], self._edited[path] = "file", content

    def digest(self) -> str:
        whole = hashlib.sha256()
        for path, kind in sorted(self._entries.items()):
            whole.update(bytes(path) + b"\0")
            if kind == "file":
                with self._open(path) as stream:
                    while chunk := stream.read(_CHUNK_BYTES):
                        whole.update(chunk)
        return whole.hexdigest()[:16]

    def send(self, connection: Connection) -> None:
        # Links go last, so that nothing is written through one.
        for path, kind in sorted(self._entries.items(), key=lambda entry: entry[1] == "link"):
            try:
                if kind == "file":
                    self._send_file(path, connection)
                else:
                    connection.send((bytes(path), kind, 0))
            except FileNotFoundError:  # some other program's, gone since the survey
                continue
            except OSError as error:
                raise SetupError(f"cannot read {path}: {error.strerror}") from None
        connection.send(None)

    def _send_file(self, path: Path, connection: Connection) -> None:
        with self._open(path) as stream:
            connection.send((bytes(path), "file", path.stat().st_mode & 0o777))
            while len(chunk := stream.read(_CHUNK_BYTES)) == _CHUNK_BYTES:
                connection.send(chunk)
                connection.answer()  # or a large file would pile up in the host's memory
            connection.send(chunk)

    def _open(self, path: Path) -> IO[bytes]:
        return io.BytesIO(self._edited[path]) if path in self._edited else path.open("rb")


def unpack(receive: Callable[[], Any], acknowledge: Callable[[], None], folder: Path) -> None:
    """The other end of `Upload.send`."""
    while entry := receive():
        name, kind, mode = entry
        original = os.fsdecode(name)
        path = Path(mirrored(original, folder))
        (path if kind == "folder" else path.parent).mkdir(parents=True, exist_ok=True)
        if kind == "file":
            with path.open("wb") as stream:
                while stream.write(receive()) == _CHUNK_BYTES:
                    acknowledge()
            path.chmod(mode | 0o600)
        elif kind == "link" and not os.path.exists(original):
            raise SetupError(f"it lacks {original}; what is under `link` is not sent to hosts")
        elif kind == "link" and not path.exists():
            path.symlink_to(original)
