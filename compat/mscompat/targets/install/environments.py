"""The cache of environments, which several runs may share.

Each environment has two locks. Whoever checks, builds or removes it holds the build lock; whoever runs
in it shares the use lock. Its manifest is written last, so a build that was cut short is never trusted.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec

from mscompat.base.cache import cache_home
from mscompat.base.errors import SetupError
from mscompat.base.files import locked, mark_as_cache, write_atomically
from mscompat.probe.cleanup import remove_tree


class Manifest(msgspec.Struct):
    python: str
    requested: list[str]  # everything asked for beside the release
    dropped_pins: list[str]
    local_files: dict[str, str]  # archives installed from disk, and their stamps
    overruled: list[str] = []  # what installed packages ask of MindSpore, and did not get


def stamp(path: str | Path) -> str:
    """Changes whenever the file does."""
    try:
        status = os.stat(path)
    except OSError:
        return "absent"
    return f"{status.st_size}:{status.st_mtime_ns}"


@dataclass(frozen=True)
class Environment:
    name: str

    @property
    def folder(self) -> Path:
        return cache_home() / "envs" / self.name

    @property
    def release(self) -> str:
        return self.name.split("-")[1]

    @property
    def python(self) -> Path:
        return self.folder / "bin" / "python"

    def manifest(self) -> Manifest | None:
        """None unless the environment is whole and up to date."""
        try:
            manifest = msgspec.json.decode((self.folder / "mscompat.json").read_bytes(), type=Manifest)
        except (OSError, msgspec.DecodeError):
            return None
        is_current = all(stamp(path) == known for path, known in manifest.local_files.items())
        return manifest if is_current and self.python.exists() else None

    def size(self) -> int:
        files = (os.path.join(folder, name) for folder, _, names in os.walk(self.folder) for name in names)
        return sum(os.lstat(path).st_size for path in files if os.path.lexists(path))

    @contextmanager
    def use(self, build: Callable[[], Manifest], on_wait: Callable[[], None]) -> Iterator[Manifest]:
        """Build the environment if need be, and keep others from removing it meanwhile."""
        use_lock = self._lock_file("use")
        with ExitStack() as in_use:
            with locked(self._lock_file("build"), on_wait=on_wait):
                manifest = self.manifest()
                if manifest is None:
                    with locked(use_lock, on_wait=on_wait):
                        manifest = self._rebuild(build)
                # Before the build lock is let go, so that nobody can remove it in between.
                in_use.enter_context(locked(use_lock, shared=True))
            yield manifest

    def remove(self) -> None:
        def refuse() -> None:
            raise SetupError(f"{self.name} is in use by another run")

        with locked(self._lock_file("build"), on_wait=refuse), locked(self._lock_file("use"), on_wait=refuse):
            self._delete()

    def _rebuild(self, build: Callable[[], Manifest]) -> Manifest:
        self._delete()
        try:
            manifest = build()
            write_atomically(self.folder / "mscompat.json", msgspec.json.encode(manifest))
        except BaseException:
            self._delete()
            raise
        return manifest

    def _delete(self) -> None:
        (self.folder / "mscompat.json").unlink(missing_ok=True)
        remove_tree(str(self.folder))

    def _lock_file(self, purpose: str) -> Path:
        for folder in (cache_home() / "locks", self.folder.parent):
            folder.mkdir(parents=True, exist_ok=True)
            mark_as_cache(folder)
        return cache_home() / "locks" / f"{self.name}.{purpose}"


def cached_environments() -> list[Environment]:
    folders = (path for stem in ("mindspore", "reference") for path in cache_home().glob(f"envs/{stem}-*"))
    return [Environment(path.name) for path in sorted(folders)]
