"""The folders in which one worker's jobs run."""

import os
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mscompat.cases.model import Case
from mscompat.files import short_alias
from mscompat.probe.cleanup import remove_tree
from mscompat.targets.script_copy import ScriptCopy

# Data workers put sockets under TMPDIR, and die if the path that we give them is longer than this.
_MAX_TMPDIR_BYTES = 70


@dataclass(frozen=True)
class Site:
    """Where one job runs."""

    cwd: Path
    tmpdir: str
    report: Path
    root: str  # the folder of the user's code, as the job sees it
    path: str  # the file to run
    placeholders: dict[str, str]  # what stands in an observation for each path of this run


class Workspace:
    def __init__(self, scratch: Path, links: Collection[str] = ()) -> None:
        self._scratch, self._links = scratch, links
        self._copies: dict[str, ScriptCopy] = {}

    @cached_property
    def _folder(self) -> Path:
        return Path(tempfile.mkdtemp(prefix="", dir=self._scratch))

    @contextmanager
    def site(self, case: Case) -> Iterator[Site]:
        job = self._folder / "job"
        tmp, work, report = job / "tmp", job / "work", job / "report"
        try:
            for folder in (job, tmp, work):
                folder.mkdir()
            report.touch()
            if case.kind == "script":
                copy = self._restored_copy(case.root).folder
                script = copy / os.path.relpath(case.path, case.root)
                cwd, root, path, places = script.parent, str(copy), script.name, {str(copy.parent): "<work>"}
            elif case.kind == "test":
                cwd = self._restored_copy(case.root).folder
                root, path, places = str(cwd), "", {str(cwd): "<cases>", str(cwd.parent): "<work>"}
            else:
                cwd, root, path, places = (
                    work,
                    case.root,
                    case.path,
                    {str(work): "<work>", case.root: "<cases>"},
                )
            with short_alias(tmp) as alias:
                tmpdir = str(tmp) if len(bytes(tmp)) <= _MAX_TMPDIR_BYTES else alias
                yield Site(cwd, tmpdir, report, root, path, {**places, str(tmp): "<tmp>", tmpdir: "<tmp>"})
        finally:
            remove_tree(str(job))

    def _restored_copy(self, root: str) -> ScriptCopy:
        if root not in self._copies:
            self._copies[root] = ScriptCopy(
                Path(root), self._links, self._folder / f"copy{len(self._copies)}"
            )
        self._copies[root].restore()
        return self._copies[root]
