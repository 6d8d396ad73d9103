"""Turn the paths that a user gives into cases."""

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from mscompat.cases.case_file import read_cases
from mscompat.cases.hashing import Neighbours, script_hash
from mscompat.cases.model import Case
from mscompat.errors import UsageError
from mscompat.files import BUNDLED_SUITES, is_tool_folder
from mscompat.settings import Settings

_MODELLED_SUITES = BUNDLED_SUITES / "modelled"


@dataclass(frozen=True)
class Source:
    """A file or folder of cases or of scripts."""

    kind: Literal["function", "script"]
    path: Path
    root: Path
    name: str = ""  # from `file.py::name`

    def covers(self, case_id: str) -> bool:
        """Whether a case with this id, if it existed, would be found here."""
        file_id, separator, name = case_id.partition("::")
        if bool(separator) != (self.kind == "function"):
            return False
        is_named = not self.name or self.name in (name, name.partition("[")[0])
        return is_named and (self.root / file_id).is_relative_to(self.path)


def choose_sources(cases: list[str], scripts: list[str], settings: Settings) -> list[Source]:
    """The paths given; or else those in the settings; or else the bundled suites."""
    if not cases and not scripts:
        cases, scripts = settings.cases, settings.scripts
    if not cases and not scripts:
        cases = [str(BUNDLED_SUITES)]
    return [
        *(_source("function", path, [*settings.cases, str(BUNDLED_SUITES)]) for path in cases),
        *(_source("script", path, []) for path in scripts),
    ]


def discover(sources: list[Source], modelled: bool = False) -> list[Case]:
    """`modelled` admits the bundled cases that need the reference's Ascend device and injected faults."""
    found: dict[str, Case] = {}
    for source in sources:
        cases = [case for case in _cases_of(source) if source.covers(case.id)]
        if not modelled:
            if source.path.is_relative_to(_MODELLED_SUITES):
                raise UsageError(f"{source.path} runs only where every target is a reference@ one")
            cases = [case for case in cases if not Path(case.path).is_relative_to(_MODELLED_SUITES)]
        if not cases:
            wanted = "functions marked with @mscompat.case" if source.kind == "function" else "*.py scripts"
            named = f" named {source.name!r}" if source.name else ""
            raise UsageError(f"nothing to run: there are no {wanted}{named} in {source.path}")
        for case in cases:
            if found.setdefault(case.id, case).path != case.path:
                raise UsageError(
                    f"{found[case.id].path} and {case.path} would both have the id {case.id!r}; "
                    "give a folder that holds both, or run them apart"
                )
    return list(found.values())


def look_up(sources: list[Source], case_ids: Collection[str]) -> dict[str, Case]:
    """A short cut past the rest of the bundled suites: these of their cases, by reading only their files."""
    found: dict[str, Case] = {}
    if sources == [Source("function", BUNDLED_SUITES, BUNDLED_SUITES)]:
        neighbours, named = Neighbours(BUNDLED_SUITES), {case_id.partition("::")[0] for case_id in case_ids}
        for path in BUNDLED_SUITES.rglob("*.py"):
            if path.relative_to(BUNDLED_SUITES).as_posix() in named and not path.is_relative_to(
                _MODELLED_SUITES
            ):
                found |= {case.id: case for case in read_cases(path, neighbours) if case.id in case_ids}
    return found


def _source(kind: Literal["function", "script"], given: str, known_roots: list[str]) -> Source:
    location, _, name = given.partition("::") if kind == "function" else (given, "", "")
    path = Path(os.path.abspath(os.path.expanduser(location)))
    if not path.exists():
        raise UsageError(f"{location}: no such file or folder")
    # A part of a known folder keeps the ids that it has in the whole, so that its goldens still match.
    wholes = (root for known in known_roots if (root := Path(os.path.abspath(known))).is_dir())
    own_root = path if path.is_dir() else path.parent
    return Source(kind, path, next((root for root in wholes if path.is_relative_to(root)), own_root), name)


def _cases_of(source: Source) -> Iterator[Case]:
    neighbours = Neighbours(source.root)
    for path in _python_files(source.path, set()) if source.path.is_dir() else [source.path]:
        if any("\ud800" <= letter <= "\udfff" for letter in str(path)):
            raise UsageError(f"the path {str(path)!a} is not valid UTF-8; rename it")
        if source.kind == "function":
            yield from read_cases(path, neighbours)
        elif path == source.path or not path.name.startswith("_"):
            script_id = path.relative_to(source.root).as_posix()
            try:
                yield Case(script_id, "script", str(path), str(source.root), script_hash(path, neighbours))
            except OSError as error:
                raise UsageError(f"cannot read {path}: {error.strerror}") from None


def _python_files(folder: Path, above: set[Path]) -> Iterator[Path]:
    if folder.resolve() in above:  # a link that leads back up
        return
    try:
        entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    except OSError as error:
        raise UsageError(f"cannot read {folder}: {error.strerror}") from None
    for entry in entries:
        if entry.is_dir():
            if not is_tool_folder(entry):
                yield from _python_files(entry, above | {folder.resolve()})
        elif entry.suffix.lower() == ".py" and (entry.is_file() or entry.is_symlink()):
            yield entry
