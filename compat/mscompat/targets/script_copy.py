"""A scratch copy of a folder of scripts, put back to its first state before each run.

Links would not do: a script that rewrites a neighbour would write through them.
"""

import os
import shutil
import stat
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import Literal

from mscompat.errors import UsageError
from mscompat.files import is_tool_folder
from mscompat.probe.cleanup import remove_tree

MAX_BYTES = 2 << 30
MAX_ENTRIES = 100_000

Kind = Literal["folder", "file", "link"]


def survey(root: Path, links: Collection[str]) -> dict[str, Kind]:
    """What a copy of `root` holds, by relative path, folders before their contents."""
    linked = {os.path.abspath(link) for link in links}
    entries: dict[str, Kind] = {}
    load: Counter[str] = Counter()
    total_bytes = 0
    pending: list[tuple[Path, frozenset[Path]]] = [(root, frozenset())]
    while pending:
        folder, above = pending.pop()
        above |= {folder.resolve()}
        for path in folder.iterdir():
            name, size = str(path.relative_to(root)), 0
            if str(path) in linked:
                entries[name] = "link"
            elif not os.access(path, os.R_OK):
                continue
            elif path.is_file():
                entries[name], size = "file", path.stat().st_size
            elif path.is_dir() and not is_tool_folder(path) and path.resolve() not in above:
                entries[name] = "folder"
                pending.append((path, above))
            total_bytes += size
            load[name.partition(os.sep)[0]] += size + MAX_BYTES // MAX_ENTRIES
            if total_bytes > MAX_BYTES or len(entries) > MAX_ENTRIES:
                raise UsageError(
                    f"your code runs in a copy of {root}, which holds more than {MAX_BYTES >> 30} GiB or "
                    f"{MAX_ENTRIES:,} files. Move it to a smaller folder, or have large data linked, not "
                    f"copied: in [tool.mscompat], link = [{str(root / load.most_common(1)[0][0])!r}]"
                )
    return entries


class ScriptCopy:
    def __init__(self, root: Path, links: Collection[str], home: Path) -> None:
        """The copy lies one level inside `home`, which catches what scripts write to `..` too."""
        self.folder = home / (root.name or "scripts")
        self._home = home
        self._sources = {
            str(self.folder / name): (kind, root / name)
            for name, kind in {"": "folder", **survey(root, links)}.items()
        }
        self._pristine: dict[str, tuple[int, ...]] = {}

    def restore(self) -> None:
        """Copy only what the last run changed, so that data is not copied once per script."""
        self._home.mkdir(exist_ok=True)
        intact = self._remove_changes()
        for path, (kind, source) in self._sources.items():
            if path in intact:
                continue
            if kind == "folder":
                os.mkdir(path)
            elif kind == "link":
                os.symlink(source, path)
            else:
                try:
                    shutil.copy2(source, path)
                except FileNotFoundError:  # some other program's, gone since the survey
                    continue
                os.chmod(path, os.stat(path).st_mode | stat.S_IWUSR)
            self._pristine[path] = _state(os.lstat(path))

    def _remove_changes(self) -> set[str]:
        intact = set()
        pending = [str(self._home)]
        while pending:
            for entry in list(os.scandir(pending.pop())):
                is_folder = entry.is_dir(follow_symlinks=False)
                if self._pristine.get(entry.path) == _state(entry.stat(follow_symlinks=False)):
                    intact.add(entry.path)
                    pending += [entry.path] * is_folder
                elif is_folder:
                    remove_tree(entry.path)
                else:
                    os.unlink(entry.path)
        return intact


def _state(status: os.stat_result) -> tuple[int, ...]:
    if stat.S_ISDIR(status.st_mode):
        return (status.st_mode,)
    return status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns
