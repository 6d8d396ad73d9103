"""The folders in which one worker's jobs run."""

import os
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mscompat.cases.model import Case
from mscompat.probe.cleanup import remove_tree
from mscompat.targets.script_copy import ScriptCopy


@dataclass(frozen=True)
class Site:
    """Where one job runs."""

    work: Path  # all that the job reaches by a relative path
    cwd: Path
    tmp: Path
    report: Path
    root: str  # the folder of the user's code, as the job sees it
    path: str  # the file to run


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
        tmp, report = job / "tmp", job / "report"
        try:
            job.mkdir()
            tmp.mkdir()
            report.touch()
            if case.kind == "script":
                copy = self._restored_copy(case.root).folder
                script = copy / os.path.relpath(case.path, case.root)
                yield Site(copy.parent, script.parent, tmp, report, str(copy), script.name)
            else:
                (job / "work").mkdir()
                yield Site(job / "work", job / "work", tmp, report, case.root, case.path)
        finally:
            remove_tree(str(job))

    def _restored_copy(self, root: str) -> ScriptCopy:
        if root not in self._copies:
            self._copies[root] = ScriptCopy(
                Path(root), self._links, self._folder / f"copy{len(self._copies)}"
            )
        self._copies[root].restore()
        return self._copies[root]
