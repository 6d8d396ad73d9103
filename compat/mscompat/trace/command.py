"""The user's command line, and the folders that it needs."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from mscompat.errors import UsageError

_PROJECT_MARKS = ("pyproject.toml", "setup.py", ".git")
_HARMLESS_FLAGS = ("-u", "-B", "-O", "-OO")
_USAGE = "name a script or a module after `--`, as in `-- train.py --epochs 2` or `-- -m package.train`"


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]  # Python's arguments
    cwd: Path
    folders: tuple[Path, ...]  # to copy: the project, and the script's own if it lies elsewhere
    script: Path | None

    def __str__(self) -> str:
        return shlex.join(self.words)

    def within(self, copies: Mapping[Path, Path]) -> list[str]:
        """The words, with each path into a copied folder leading into its copy."""

        def moved(word: str) -> str:
            flag, text = _split(word)
            path = self._resolved(text)
            stays_inside = not os.path.isabs(text) and path.is_relative_to(self.folders[0])
            for folder in () if stays_inside else reversed(self.folders):
                if path.is_relative_to(folder):
                    return f"{flag}{copies[folder] / path.relative_to(folder)}" + "/" * text.endswith("/")
            return word

        return [moved(word) for word in self.words]

    def shared_paths(self) -> list[str]:
        """Arguments that name something which is not copied."""
        paths = (text for _, text in map(_split, self.words) if os.path.isabs(text))
        return [each for each in paths if not any(map(self._resolved(each).is_relative_to, self.folders))]

    def _resolved(self, text: str) -> Path:
        """Links are followed only on the way to the project, as a copy holds what its links lead to."""
        plain = Path(os.path.normpath(self.cwd / text))
        return plain if any(map(plain.is_relative_to, self.folders)) else Path(os.path.realpath(plain))


def parse_command(typed: Sequence[str], project: Path | None) -> Command:
    words, cwd = list(typed), Path.cwd()
    if words and re.fullmatch(r"python[\d.]*", os.path.basename(words[0])):
        del words[0]  # each target has its own
    first, *rest = [word for word in words if word not in _HARMLESS_FLAGS] or [""]
    root = project.expanduser().resolve() if project else _project_of(cwd)
    if not cwd.is_relative_to(root):
        raise UsageError(f"--project must be the current folder or one above it, not {project}")
    if first.startswith("-m") and (rest or first != "-m"):
        return Command(tuple(words), cwd, (root,), None)
    if not first or first.startswith("-"):
        raise UsageError(_USAGE + f"; not {first!r}" * bool(first))
    script = Path(os.path.abspath(first))
    if not os.path.isfile(script):
        raise UsageError(f"there is no file {first}; {_USAGE}")
    if script.suffix.lower() in (".sh", ".bash", ".ipynb"):
        raise UsageError(f"{first} is not a Python script; {_USAGE}")
    if not script.is_relative_to(root):
        script = script.resolve()
    own = () if script.is_relative_to(root) else (_project_of(script.parent),)
    return Command(tuple(words), cwd, (root, *own), script)


def _project_of(folder: Path) -> Path:
    for each in (folder, *folder.parents):
        if Path.home().is_relative_to(each):
            break
        if any(os.path.exists(each / mark) for mark in _PROJECT_MARKS):
            return each
    return folder


def _split(word: str) -> tuple[str, str]:
    """`--out=/path` and `out=/path` hold a path too."""
    flag = re.match(r"[\w.-]+=", word)
    return (flag[0], word[flag.end() :]) if flag else ("", word)
