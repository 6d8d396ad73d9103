"""Give a target pytest, and have it list the tests of a user's suite."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path

from packaging.specifiers import SpecifierSet

from mscompat.base.errors import SetupError, UsageError
from mscompat.cases.model import Case
from mscompat.cases.observer import Conditions
from mscompat.probe.pytest_runner import SUPPLIED_FOLDER
from mscompat.protocol.job import Listing
from mscompat.protocol.node_ids import encloses, file_of
from mscompat.targets.install.uv import UvError, install_apart
from mscompat.targets.pool import StartedTarget, TargetPool
from mscompat.targets.target import Target

_INSTALLED = "pytest>=8,<10"
_USABLE = SpecifierSet(">=7", prereleases=True)
MAX_TESTS = 100_000


def supply_pytest(pool: TargetPool, say: Callable[[str], None]) -> None:
    """A target that cannot be given pytest is of no use, and its `info.error` says so."""
    pool.confirm()
    for target in pool.start():
        try:
            if not target.endpoint.info.error:
                _supply(target, say)
        except SetupError as error:
            target.endpoint.info.error = str(error)


def _supply(target: StartedTarget, say: Callable[[str], None]) -> None:
    """Install it if the environment is ours and has none. It is then listed among the dependencies."""
    info = target.endpoint.info
    if "pytest" not in info.dependencies and target.prefix:
        folder = target.prefix / SUPPLIED_FOLDER
        if not folder.exists():
            say(f"installing pytest for {info.name}")
            try:
                install_apart(folder, str(target.python), target.endpoint.sources, [_INSTALLED])
            except (UvError, OSError) as error:
                raise SetupError(f"could not install pytest: {error}") from None
        for found in metadata.distributions(name="pytest", path=[str(folder)]):
            info.dependencies = dict(sorted({**info.dependencies, "pytest": found.version}.items()))
    version = info.dependencies.get("pytest")
    if target.spec.kind != "reference" and not (version and version in _USABLE):
        raise SetupError(
            f"--pytest needs pytest 7 or later, and {target.python} has {version or 'none'}. "
            + ("Ask for a later one." if target.prefix else "Install it: mscompat never modifies yours.")
        )


@dataclass
class ListedTests:
    """Node ids. Those `failed` and `skipped` are of folders, files and classes whose tests are not known."""

    tests: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    entangled: list[str] = field(default_factory=list)  # failed only in company, so no test would show it


def list_tests(target: Target, suite: Case, within: Sequence[str], journal: Path) -> ListedTests:
    listing = _list(target, suite, within, journal)
    for node in listing.failed:
        alone = [] if encloses(node, suite.id) else [file_of(node)]
        if not _list(target, suite, alone, journal).failed:
            listing.entangled.append(node)
    return listing


def _list(target: Target, suite: Case, within: Sequence[str], journal: Path) -> ListedTests:
    """Where a file ends the collection, as by a crash or a hang, it is tried again without that file."""
    avoided: list[str] = []
    while True:
        journal.write_bytes(b"")
        target.observe(suite, Conditions(listing=Listing(str(journal), within, avoided)))
        entered = []
        for event in map(json.loads, journal.read_text("ascii").split("\n")[:-1]):
            if "tests" in event:
                if len(event["tests"]) > MAX_TESTS:
                    raise UsageError(f"{suite.path} has more than {MAX_TESTS:,} tests; give a part of it")
                return ListedTests(event["tests"], event["failed"] + avoided, event["skipped"])
            if "entered" in event:
                entered.append(file_of(event["entered"]))
            else:
                del entered[-1:]
        if not entered or entered[-1] in avoided or encloses(entered[-1], suite.id):
            return ListedTests(failed=[suite.id])
        avoided.append(entered[-1])
