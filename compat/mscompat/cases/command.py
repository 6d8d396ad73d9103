"""The user's command line, and the folders that it needs."""

import os
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from mscompat.base.errors import UsageError
from mscompat.cases.hashing import Neighbours, digest, script_hash
from mscompat.cases.model import Case
from mscompat.protocol.events import printable
from mscompat.protocol.notebooks import is_notebook

ID_PREFIX = "$ "
PYTHON = "python"  # each target has its own
_PROJECT_MARKS = ("pyproject.toml", "setup.py", ".git")
_SHELL_SUFFIXES = (".sh", ".bash")
_SOURCE_SUFFIXES = (*_SHELL_SUFFIXES, ".py", ".yaml", ".yml", ".toml", ".cfg", ".ini")
_MAX_HASHED_BYTES = 1 << 20
_USAGE = "name a command after `--`, as in `-- train.py --epochs 2`, `-- -m package.train` or `-- run.sh`"


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]  # the program, and its arguments
    cwd: Path
    folders: tuple[Path, ...]  # to copy: the project, and the script's own if it lies elsewhere
    script: Path | None

    @classmethod
    def of(cls, case: Case) -> "Command":
        script = None if case.path == case.root else Path(case.path)
        return cls(tuple(case.command), Path(case.cwd), tuple(map(Path, case.folders)), script)

    @property
    def shown(self) -> list[str]:
        return list(map(printable, self.words[1:] if self.words[0] == PYTHON else self.words))

    def case(self, hide: Callable[[str], str]) -> Case:
        """`hide` takes secrets out of its id. Its hash covers its script, and the settings that it names."""
        root, case_id = self.folders[0], ID_PREFIX + shlex.join(map(hide, self.shown))
        parts = [case_id]
        for path in (self._resolved(_split(word)[1]) for word in self.words):
            if not os.path.isfile(path):
                continue
            if path == self.script and self.words[0] == PYTHON:
                parts.append(script_hash(path, Neighbours(root)))
            elif path.stat().st_size <= _MAX_HASHED_BYTES and path.suffix.lower() in _SOURCE_SUFFIXES:
                parts.append(path.read_text("utf-8-sig", "replace"))
        return Case(
            case_id,
            "script",
            str(self.script or root),
            str(root),
            digest(parts),
            command=list(self.words),
            cwd=str(self.cwd),
            folders=list(map(str, self.folders)),
        )

    def within(self, copies: Mapping[Path, Path]) -> list[str]:
        """The words, with each path into a copied folder leading into its copy."""

        def moved(word: str) -> str:
            flag, text = _split(word)
            if not (os.path.isabs(text) or os.pardir in text.split(os.sep)):
                return word
            path = self._resolved(text)
            stays_inside = not os.path.isabs(text) and path.is_relative_to(self.folders[0])
            for folder in () if stays_inside else reversed(self.folders):
                if path.is_relative_to(folder):
                    slash = "/" if text.endswith("/") else ""  # Path drops it, but the program may need it
                    return f"{flag}{copies[folder] / path.relative_to(folder)}{slash}"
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
    root = project.expanduser().resolve() if project else project_of(cwd)
    if not cwd.is_relative_to(root):
        raise UsageError(f"--project must be the current folder or one above it, not {project}")
    if not (words and words[0]):
        raise UsageError(_USAGE)
    if re.fullmatch(r"python[\d.]*", os.path.basename(words[0])):
        words[0] = PYTHON
    elif words[0].startswith("-"):
        words.insert(0, PYTHON)
    elif os.path.isfile(words[0]) or os.sep in words[0] or re.search(r"(?i)\.(py|sh|bash|ipynb)$", words[0]):
        words[:1] = _starting(words[0])
    named = _script_of(words[1:]) if words[0] == PYTHON else next(filter(os.path.isfile, words[:2]), None)
    if named is None or (words[0] != PYTHON and named == words[0] and not _head(named).startswith(b"#!")):
        return Command(tuple(words), cwd, (root,), None)
    _head(named)  # refuses a missing file
    if words[0] == PYTHON and is_notebook(named) and words[1:] != [named]:
        raise UsageError(f"{named} is a notebook, so it takes no options and no arguments")
    script = Path(os.path.abspath(named))
    if not script.is_relative_to(root):
        script = script.resolve()
    own = () if script.is_relative_to(root) else (project_of(script.parent),)
    return Command(tuple(words), cwd, (root, *own), script)


def _head(name: str) -> bytes:
    if not os.path.isfile(name):
        raise UsageError(f"there is no file {name}; {_USAGE}")
    with open(name, "rb") as file:
        return file.readline(200)


def _starting(name: str) -> list[str]:
    """The words that run a file. It need not be executable."""
    head = _head(name).removeprefix(b"\xef\xbb\xbf")
    if name.lower().endswith(".py") or is_notebook(name) or (head.startswith(b"#!") and b"python" in head):
        return [PYTHON, name]
    if head.startswith((b"#!", b"\x7fELF")) and os.access(name, os.X_OK):
        return [name if os.sep in name else os.path.join(os.curdir, name)]
    is_shell = head.startswith(b"#!") or name.lower().endswith(_SHELL_SUFFIXES)
    return ["bash" if is_shell else PYTHON, name]


def _script_of(arguments: list[str]) -> str | None:
    """The file that Python runs with these arguments; None for a module, a folder or code."""
    words = iter(arguments)
    for word in words:
        flags = re.fullmatch(r"-([a-zA-Z]*?)(?:([mcWX])(.*))?", word, re.DOTALL)
        if not flags:
            return None if os.path.isdir(word) else word
        if set(flags[1]) & set("IES"):  # each of these keeps Python from loading our sitecustomize
            raise UsageError(f"under Python's {word} nothing can be observed; leave it out")
        if flags[2] and (flags[3] or next(words, "")) and flags[2] in "mc":
            return None
    raise UsageError(_USAGE)


def project_of(folder: Path) -> Path:
    for each in (folder, *folder.parents):
        if Path.home().is_relative_to(each):  # a home under git must not be copied as a project
            break
        if any(os.path.exists(each / mark) for mark in _PROJECT_MARKS):
            return each
    return folder


def _split(word: str) -> tuple[str, str]:
    """`--out=/path` and `out=/path` hold a path too."""
    flag = re.match(r"[\w.-]+=", word)
    return (flag[0], word[flag.end() :]) if flag else ("", word)
