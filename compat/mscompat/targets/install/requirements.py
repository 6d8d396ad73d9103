"""Read the user's requirements files, and copy them without the lines that are not for uv to act on."""

import json
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename
from packaging.version import Version

from mscompat.base.errors import UsageError
from mscompat.targets.spec import DISTRIBUTIONS

MAX_FILES = 200
_LOGICAL_LINE = re.compile(r"(?:[^\n]*\\\n)*[^\n]*\n?")
_OPTION = re.compile(r"(-[a-z]|--[a-z-]+)[ \t=]*(.*)")
_LONG_FORMS = {"-r": "--requirement", "-c": "--constraint", "-i": "--index-url", "-f": "--find-links"}
_INCLUDES = ("--requirement", "--constraint")
_OF_SOURCES = ("--index-url", "--extra-index-url", "--find-links", "--no-index", "--trusted-host")


@dataclass
class RequirementsFiles:
    """The files that the user names, with all that they include."""

    named: Sequence[Path]
    texts: dict[Path, str] = field(init=False, default_factory=dict)
    source_options: list[tuple[str, str]] = field(init=False, default_factory=list)  # pip's names, no dashes
    of_mindspore: dict[str, str] = field(init=False, default_factory=dict)  # each request, by file and line

    def __post_init__(self) -> None:
        for path in self.named:
            self._read(path)

    def copied_to(self, folder: Path) -> dict[Path, Path]:
        """Where each file's copy is. Lines keep their numbers, for uv's messages."""
        copies = {path: folder / f"{number}-requirements.txt" for number, path in enumerate(self.texts)}
        for path, text in self.texts.items():
            lines = []
            for _, whole, line in _lines(text):
                option, value = _option_in(line)
                if option in _INCLUDES and "://" not in value:
                    whole = f"{option} {copies[_beside(path, value)].name}" + "\n" * whole.count("\n")
                elif option in _OF_SOURCES or names_mindspore(line):
                    whole = "\n" * whole.count("\n")
                lines.append(whole)
            copies[path].write_text("".join(lines), "utf-8")
        return copies

    def _read(self, path: Path) -> None:
        if path in self.texts:
            return
        if len(self.texts) == MAX_FILES:
            raise UsageError(f"requirements may be spread over {MAX_FILES} files at most")
        try:
            content = path.read_bytes()
        except OSError as error:
            raise UsageError(f"cannot read the requirements in {path}: {error.strerror}") from None
        # PowerShell's `pip freeze >` writes UTF-16. Comments in another encoding do no harm.
        self.texts[path] = re.sub(r"\r\n?", "\n", content.decode(json.detect_encoding(content), "replace"))
        for number, _, line in _lines(self.texts[path]):
            option, value = _option_in(line)
            if option in _INCLUDES and "://" not in value:
                self._read(_beside(path, value))
            elif option in _OF_SOURCES:
                self.source_options += _source_options(line, path)
            elif names_mindspore(line):
                self.of_mindspore[f"{path.name}:{number}"] = line.partition(" --")[0].strip()


def names_mindspore(requirement: str) -> bool:
    name = re.match(r"([\w.-]+)\s*($|[\[(<>=!~;@]|--)", requirement)
    wheel = _wheel_in(requirement)
    return bool(name and canonicalize_name(name[1]) in DISTRIBUTIONS) or bool(
        wheel and wheel[0] in DISTRIBUTIONS
    )


def allows(requirement: str, release: Version) -> bool:
    """For a requirement that names MindSpore: whether this release is as good."""
    if wheel := _wheel_in(requirement):
        return wheel[1] == release
    try:
        return Requirement(requirement).specifier.contains(release, prereleases=True)
    except InvalidRequirement:
        return False


def _wheel_in(requirement: str) -> tuple[str, Version] | None:
    with suppress(InvalidWheelFilename):
        if found := re.search(r"[^/\s]+\.whl", requirement):
            return parse_wheel_filename(unquote(found[0]))[:2]
    return None


def _lines(text: str) -> Iterator[tuple[int, str, str]]:
    """Each with its number, its text as it stands, and its meaning: joined, and with no comment."""
    number = 1
    for whole in filter(None, _LOGICAL_LINE.findall(text)):
        line = re.sub(r"(^|\s)#.*", "", whole.replace("\\\n", " ")).strip()
        yield number, whole, re.sub(r"\$\{(\w+)\}", lambda name: os.environ.get(name[1], name[0]), line)
        number += whole.count("\n")


def _option_in(line: str) -> tuple[str, str]:
    found = _OPTION.fullmatch(line)
    return (_LONG_FORMS.get(found[1], found[1]), found[2].strip("\"'")) if found else ("", "")


def _source_options(line: str, path: Path) -> Iterator[tuple[str, str]]:
    """A line may have several, as in `-i URL --trusted-host HOST`."""
    for part in re.split(r"\s+(?=--?[a-z])", line):
        option, value = _option_in(part)
        if option == "--find-links" and (path.parent / value).exists():  # as pip takes it
            value = str(_beside(path, value))
        yield option.removeprefix("--"), shlex.quote(value) if value else "true"


def _beside(file: Path, name: str) -> Path:
    return Path(os.path.abspath(file.parent / os.path.expanduser(name)))
