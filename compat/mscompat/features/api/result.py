"""The results of `api` and of `api --record`."""

from typing import Literal

from msgspec import Struct

from mscompat.goldens.api_store import Kind
from mscompat.records.results import FORMAT, Stamp, TargetInfo

# In the order in which a summary shows them: the silent kinds first.
FindingKind = Literal[
    "default-changed",
    "parameters-reordered",
    "removed",
    "renamed",
    "moved",
    "unimportable",
    "kind-changed",
    "base-removed",
    "parameter-removed",
    "parameter-renamed",
    "parameter-required",
    "parameter-restricted",
    "needs-import",
    "unexported",
    "deprecated",
    "parameter-deprecated",
    "added",
    "base-added",
    "parameter-added",
    "parameter-relaxed",
]
UnknownCause = Literal["module", "name", "signature"]


class ApiFinding(Struct, kw_only=True):
    """One cause, however many paths lead to it."""

    path: str  # the shortest path that is meant for users
    kind: FindingKind
    aliases: list[str] = []  # other import paths, and the same member of inheriting classes
    object: Kind  # what kind of thing `path` names
    breaking: bool  # code that was right may now fail, or mean something else
    private: bool = False
    message: str  # one line, to follow the path
    parameter: str | None = None  # the one that it is about, if any
    before: str | None = None  # the old form, such as a default value
    after: str | None = None  # for `moved` and `renamed`, the path to use
    contents: list[str] = []  # the paths that went or came with a module or a base class
    changes: list[str] = []  # known changes that speak of it


class Unknown(Struct, kw_only=True):
    """Something that may have changed unseen."""

    path: str
    aliases: list[str] = []
    cause: UnknownCause
    message: str


class ApiDiff(Struct, kw_only=True):
    format: int = FORMAT
    targets: list[TargetInfo]
    private: bool = False  # whether private names are included
    only: list[str] = []  # the paths given to `--only`
    compared: int = 0  # objects that both targets have; 0 if a target has no snapshot
    counts: dict[str, int] = {}  # of findings, by kind
    findings: list[ApiFinding] = []
    unknown: list[Unknown] = []  # what could not be compared
    doc_only: list[str] = []  # objects of which only the docstring changed
    opaque: int = 0  # callables whose parameters neither target shows
    unread: list[str] = []  # modules imported on neither target: tools, or with the same source on both
    private_findings: int = 0  # how many were left out, because `--private` was not given
    exit_code: int
    stamp: Stamp | None = None  # its command, selection and date

    def validate(self) -> None:
        if len(self.targets) != 2:
            raise ValueError("it does not have two targets")


class StoredSnapshot(Struct):
    target: str
    path: str
    objects: int  # how many it holds
    failed_modules: list[str]  # those that could not be imported


class ApiRecording(Struct, kw_only=True):
    format: int = FORMAT
    targets: list[TargetInfo]
    snapshots: list[StoredSnapshot]
    exit_code: int
