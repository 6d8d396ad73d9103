"""The folders in which one worker's jobs run, and in which what they captured is kept."""

import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from mscompat.base.errors import SetupError
from mscompat.base.files import BUNDLED_SUITES, short_alias
from mscompat.base.settings import Settings
from mscompat.cases.command import PYTHON, Command
from mscompat.cases.model import Case
from mscompat.probe.cleanup import remove_tree
from mscompat.targets.project_copy import ScriptCopy, files_under
from mscompat.targets.revisions import Revision

# Data workers put sockets under TMPDIR, and die if the path that we give them is longer than this.
_MAX_TMPDIR_BYTES = 70


class UsersCode(Struct):
    """Where a target finds the user's code, beside the case's own folder."""

    pythonpath: list[str] = []
    editable: list[str] = []  # the folders of packages that are installed in place
    base: Revision | None = None

    def source_of(self, path: Path) -> Path:
        return self.base.of(path) if self.base else path


@dataclass
class JobSite:
    """Where one job runs."""

    cwd: Path
    report: Path
    capture: Path
    root: str  # the folder of the user's code, as the job sees it
    path: str = ""  # the file of cases
    command: list[str] = field(default_factory=list)
    tmpdir: str = ""
    placeholders: dict[str, str] = field(default_factory=dict)  # for this run's paths, in an observation
    copies: dict[Path, ScriptCopy] = field(default_factory=dict)  # by the user's folder; the main one first
    shown: dict[str, str] = field(default_factory=dict)  # the folders of the user's code, as they are named
    protected: list[str] = field(default_factory=list)
    pythonpath: dict[str, str] = field(default_factory=dict)  # what stands in for each folder on it

    @property
    def log(self) -> Path:
        return self.report.with_name("log")

    @property
    def layers(self) -> Path:
        """Takes what the job writes to protected folders."""
        return self.report.with_name("layers")

    def in_copy(self, path: Path) -> Path:
        folder = next(each for each in self.copies if path.is_relative_to(each))
        return self.copies[folder].folder / path.relative_to(folder)

    def written(self) -> Iterator[tuple[str, str | None]]:
        """What the job wrote or deleted, in copies and protected folders. Names start at the main copy."""
        main = next(iter(self.copies))
        names: dict[str, str] = {}  # of the user's real paths
        for folder, copy in self.copies.items():
            start = os.path.relpath(folder, main)
            yield from ((os.path.normpath(os.path.join(start, name)), path) for name, path in copy.changes())
            names[os.path.realpath(folder)] = start
            for link, source in copy.links.items():
                names[os.path.realpath(source)] = os.path.join(start, os.path.relpath(link, copy.folder))
        for layer in self.layers.glob("*"):
            for path in files_under(str(layer / "upper")):
                real = layer.joinpath("lower").readlink() / os.path.relpath(path, layer / "upper")
                top = max((each for each in names if real.is_relative_to(each)), key=len, default=str(main))
                name = os.path.normpath(os.path.join(names.get(top, ""), os.path.relpath(real, top)))
                yield name, None if stat.S_ISCHR(os.lstat(path).st_mode) else path  # so an overlay deletes


class Workspace:
    def __init__(self, scratch: Path, settings: Settings) -> None:
        self._scratch, self._links = scratch, settings.link
        self._copies: dict[Path, ScriptCopy] = {}  # by the folder that each is a copy of
        self.outside_writers: dict[str, object] = {}  # files outside the project, and who wrote each last

    @cached_property
    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(prefix="", dir=self._scratch))

    @property
    def kept(self) -> Path:
        """The folder for what outlasts a run, until `discard`."""
        (self.folder / "kept").mkdir(exist_ok=True)
        return self.folder / "kept"

    def discard(self) -> None:
        if "folder" in vars(self):
            remove_tree(str(self.folder / "kept"))

    @contextmanager
    def site(self, case: Case, keeps_capture: bool, code: UsersCode) -> Iterator[JobSite]:
        job = self.folder / "job"
        tmp, work = job / "tmp", job / "work"
        try:
            for folder in (job, tmp, work):
                folder.mkdir()
            capture = Path(tempfile.mkdtemp(dir=self.kept if keeps_capture else job))
            site = JobSite(work, job / "report", capture, case.root)
            site.report.touch()
            self._prepare(site, case, code)
            with short_alias(tmp) as alias:
                site.tmpdir = str(tmp) if len(bytes(tmp)) <= _MAX_TMPDIR_BYTES else alias
                site.placeholders |= {str(tmp): "<tmp>", site.tmpdir: "<tmp>"}
                yield site
        finally:
            remove_tree(str(job))

    def _prepare(self, site: JobSite, case: Case, code: UsersCode) -> None:
        """Copy the user's folders that the case needs, and say where in the copies it runs."""
        root, is_users = Path(case.root), case.root and Path(case.root) != BUNDLED_SUITES
        if is_users and code.base:
            _refuse_absent(case, code.base)
        own = [] if case.kind == "function" else list(map(Path, case.folders)) or [root]
        imported = list(map(Path, code.pythonpath)) if is_users else []
        for folder in [*own, *(each for each in imported if code.source_of(each).is_dir())]:
            if folder in own or not any(map(folder.is_relative_to, site.copies)):
                site.copies[folder] = copy = self._restored_copy(folder, code)
                site.placeholders[str(copy.folder)] = str(folder)
                site.shown |= dict.fromkeys(
                    [str(copy.folder), str(folder)], os.path.relpath(folder, case.cwd or root)
                )
        for folder in imported:
            is_copied = any(map(folder.is_relative_to, site.copies))
            site.pythonpath[str(folder)] = str(site.in_copy(folder) if is_copied else code.source_of(folder))
        reached = [root, code.source_of(root), *map(Path, code.editable)] if is_users else []
        site.protected = _protected(reached, site.copies)
        if case.kind == "function":
            site.path = case.path
            if is_users and code.base:
                site.path, site.root = str(code.source_of(Path(case.path))), str(code.source_of(root))
                site.shown[site.root] = case.root
            site.placeholders |= {str(site.cwd): "<work>", case.root: "<cases>", site.root: "<cases>"}
            return
        copy = site.copies[root]
        site.root, site.cwd = str(copy.folder), copy.folder
        del site.placeholders[site.root]
        site.placeholders[str(copy.folder.parent)] = "<work>"
        if case.kind == "test":
            site.placeholders[site.root] = "<cases>"
        elif case.command:
            site.command = Command.of(case).within({folder: site.copies[folder].folder for folder in own})
            site.cwd = site.in_copy(Path(case.cwd))
            site.cwd.mkdir(parents=True, exist_ok=True)
            site.placeholders |= dict.fromkeys([site.root, case.root], "<project>")
        else:
            script = site.in_copy(Path(case.path))
            site.cwd, site.command = script.parent, [PYTHON, "--", script.name]

    def _restored_copy(self, folder: Path, code: UsersCode) -> ScriptCopy:
        source = code.source_of(folder)
        if source not in self._copies:
            links = [str(code.source_of(Path(each).absolute())) for each in self._links]
            self._copies[source] = ScriptCopy(source, links, self.folder / f"copy{len(self._copies)}")
        self._copies[source].restore()
        return self._copies[source]


def _refuse_absent(case: Case, base: Revision) -> None:
    root = Path(case.root).resolve()
    if root in Path(base.repository).parents:
        raise SetupError(f"--base needs the project to lie in its git repository, and {root} is above that")
    if not base.of(Path(case.path)).exists():
        raise SetupError(f"the revision {base} has no {os.path.relpath(case.path, base.repository)}")


def _protected(folders: list[Path], copies: dict[Path, ScriptCopy]) -> list[str]:
    """The outermost of the user's folders that a job can reach: its own, and those behind its links."""
    reached = [*folders, *copies]
    for source in (source for copy in copies.values() for source in copy.links.values()):
        reached.append(source)
        with suppress(OSError), os.scandir(source) as entries:  # data is often put together from links
            first = (entry for entry, _ in zip(entries, range(100), strict=False))
            reached += [Path(entry.path) for entry in first if entry.is_symlink()]
    real = {each if each.is_dir() else each.parent for each in map(Path.resolve, reached) if each.exists()}
    return sorted(str(each) for each in real if real.isdisjoint(each.parents))
