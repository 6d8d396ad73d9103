"""Which files a scan reads, and which it passes over."""

import os
import stat
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pathspec import GitIgnoreSpec

from mscompat.base.errors import UsageError
from mscompat.base.files import is_tool_folder
from mscompat.features.scan.result import Remark, Skipped
from mscompat.features.scan.source import Notebook, PythonFile, Unreadable, shown
from mscompat.protocol import notebooks

_SUFFIXES = (".py", ".pyw", notebooks.SUFFIX)
_INSTALLED = {"site-packages", "dist-packages"}
_NEVER_MENTIONED = {".git", ".hg", ".svn", "__pycache__", ".ipynb_checkpoints"}

Patterns = tuple[tuple[Path, GitIgnoreSpec], ...]  # each with the folder that it applies to, outermost first


@dataclass
class FileSelection:
    files: list[Path] = field(default_factory=list)
    roots: list[Path] = field(default_factory=list)  # the folders from which absolute imports may start
    skipped: list[Skipped] = field(default_factory=list)
    unread: list[Remark] = field(default_factory=list)


def unread(path: Path, reason: str) -> Remark:
    return Remark(shown(path), 1, 1, None, 1, reason)


def read_source(path: Path, data: bytes | None = None) -> PythonFile:
    kind = Notebook if notebooks.is_notebook(path) else PythonFile
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("is not a regular file")
        if status.st_size > kind.MAX_BYTES:
            raise Unreadable(f"may be {kind.MAX_BYTES >> 20} MiB at most")
        return kind(path, path.read_bytes() if data is None else data)
    except OSError as error:
        raise Unreadable(f"cannot be read: {error.strerror}") from None


def select(paths: Sequence[Path], excluded: Sequence[str] = ()) -> FileSelection:
    """A path that is named is always read, even if it is ignored."""
    selection = FileSelection(roots=[Path.cwd()])
    try:
        exclusions = GitIgnoreSpec.from_lines(excluded)
    except ValueError as error:
        raise UsageError(f"--exclude takes patterns as in .gitignore: {error}") from None
    for given in paths:
        if not os.path.exists(given):
            raise UsageError(f"there is no file or folder {given}")
        path = Path(os.path.abspath(given))
        folder = path if path.is_dir() else path.parent
        selection.roots.append(_repository_of(folder) or folder)
        if path.is_dir():
            _walk(path, exclusions, selection)
        else:
            selection.files.append(path)
    # A file that is reached twice is read once, and under its own name if that is among the paths.
    links_first = sorted(selection.files, key=Path.is_symlink, reverse=True)
    by_target = {os.path.realpath(each): each for each in links_first}
    selection.files = sorted(by_target.values())
    return selection


def _walk(top: Path, exclusions: GitIgnoreSpec, selection: FileSelection) -> None:
    given: Patterns = ((top, exclusions),)
    if top.is_relative_to(Path.cwd()):  # a pattern may also be written from the working directory
        given += ((Path.cwd(), exclusions),)
    pending = [(top, _inherited(top))]
    while pending:
        folder, patterns = pending.pop()
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            selection.unread.append(unread(folder, f"cannot be listed: {error.strerror}"))
            continue
        patterns += _patterns_in(folder, ".gitignore")
        for entry in entries:
            is_folder = os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()
            is_code = entry.name.lower().endswith(_SUFFIXES) and not entry.name.startswith(("._", ".#"))
            if entry.name in _NEVER_MENTIONED or not (is_folder or is_code):
                continue
            path = folder / entry.name
            if is_folder and (entry.name in _INSTALLED or is_tool_folder(path)):
                reason = "an environment or a cache"
            elif _is_matched(path, is_folder, given):
                reason = "excluded"
            elif _is_matched(path, is_folder, patterns):
                reason = "ignored by git"
            elif is_folder and entry.is_symlink():
                reason = "a link"
            elif is_folder:
                pending.append((path, patterns))
                continue
            else:
                selection.files.append(path)
                continue
            selection.skipped.append(Skipped(shown(path), reason))


def _repository_of(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if os.path.exists(each / ".git")), None)


def _inherited(top: Path) -> Patterns:
    """The patterns of the folders above, unless they would hide all of `top`."""
    repository = _repository_of(top)
    if repository is None:
        return ()
    patterns = _patterns_in(repository, ".git/info/exclude")
    for folder in reversed(top.parents):
        if folder.is_relative_to(repository):
            patterns += _patterns_in(folder, ".gitignore")
    return () if top != repository and _is_matched(top, True, patterns) else patterns


def _patterns_in(folder: Path, name: str) -> Patterns:
    """A file that cannot be used ignores nothing."""
    try:
        lines = (folder / name).read_text("utf-8-sig", errors="surrogateescape").splitlines()
        return ((folder, GitIgnoreSpec.from_lines(lines)),)
    except (OSError, ValueError):
        return ()


def _is_matched(path: Path, is_folder: bool, patterns: Patterns) -> bool:
    for folder, spec in reversed(patterns):
        if spec.patterns:
            relative = path.relative_to(folder)
            # A pattern such as `build/` matches only a path that ends in a slash.
            verdict = spec.check_file(f"{relative}/" if is_folder else str(relative)).include
            if verdict is not None:
                return verdict
    return False
