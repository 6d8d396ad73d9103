"""The result of `files`, as `--json` writes it."""

from collections import Counter
from typing import Annotated

from msgspec import Meta, Struct

from mscompat.base.errors import EXIT_DIFFERENT, EXIT_INCOMPLETE
from mscompat.records.results import DIFFERENT, FORMAT, INCOMPLETE, Difference, Stamp, TargetInfo, Verdict


class FileReading(Struct):
    """How one target read one file."""

    target: str
    verdict: Verdict
    loaded: bool  # it read the file to the end with no error, whatever it saw
    reason: str = ""
    differences: list[Difference] = []
    unlisted: int = 0  # differences beyond those listed
    changes: list[str] = []  # the ids of known changes that explain it


class Writing(Struct):
    target: str
    # "written", a verdict, or "unsupported" if neither it nor an earlier target has the format
    status: Annotated[str, Meta(pattern=f"^(written|unsupported|{'|'.join(Verdict)})$")]
    reason: str = ""
    changes: list[str] = []  # the ids of known changes that explain a failure
    readers: list[FileReading] = []  # how each target read what it wrote

    @property
    def verdict(self) -> Verdict | None:
        return None if self.status in ("written", "unsupported") else Verdict(self.status)


class KindResult(Struct):
    kind: str
    writers: list[Writing]


class OwnFileResult(Struct):
    path: str
    kind: str
    parts: list[str]  # the indexes, shards and variables that were read with it
    damage: str  # what is wrong with the file itself, if anything
    holds: str  # what `baseline` saw, in a few words
    baseline: str | None  # the first target that read it, which the others are compared with
    verdict: Verdict  # the gravest of the readers'
    readers: list[FileReading]


class Survey(Struct):
    format: int
    targets: list[TargetInfo]
    kinds: list[KindResult]  # for each kind of file, what each target wrote and what each one read
    files: list[OwnFileResult]  # the user's own, from `--file`
    skipped: list[str]  # what else the folders hold
    counts: dict[Verdict, int]  # how many there are of each verdict
    exit_code: int
    stamp: Stamp | None = None  # its command, selection and date

    def validate(self) -> None:
        named = {each.target for each in _attempts(self.kinds, self.files)}
        named |= {file.baseline for file in self.files if file.baseline}
        if strangers := named - {target.name for target in self.targets}:
            raise ValueError(f"{min(strangers)} is not one of its targets")
        if not all(kind.writers for kind in self.kinds):
            raise ValueError("a kind of file has no writers")


def _attempts(kinds: list[KindResult], files: list[OwnFileResult]) -> list[Writing | FileReading]:
    """Every writing and every reading of a file."""
    writings = [writing for kind in kinds for writing in kind.writers]
    readings = [reading for writing in writings for reading in writing.readers]
    return [*writings, *readings, *(reading for file in files for reading in file.readers)]


def conclude(
    targets: list[TargetInfo], kinds: list[KindResult], files: list[OwnFileResult], skipped: list[str]
) -> Survey:
    tally = Counter(each.verdict for each in _attempts(kinds, files) if each.verdict)
    if tally.keys() & DIFFERENT or any(target.fell_back for target in targets):
        exit_code = EXIT_DIFFERENT
    else:
        exit_code = EXIT_INCOMPLETE if tally.keys() & INCOMPLETE or not tally else 0
    counts = {verdict: tally[verdict] for verdict in Verdict if tally[verdict]}
    return Survey(FORMAT, targets, kinds, files, skipped, counts, exit_code)
