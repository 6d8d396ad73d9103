"""Choose the cases of a run. Cases and scripts are read from disk; pytest's tests come from the targets."""

import io
import os
import tempfile
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, redirect_stderr
from pathlib import Path

import pytest

from mscompat.base.errors import UsageError, did_you_mean
from mscompat.base.settings import Settings
from mscompat.cases.discovery import CaseSource, discover, distinct, is_in_suite, look_up
from mscompat.cases.hashing import NodeHasher
from mscompat.cases.model import Case
from mscompat.goldens.lookup import bundled_case_count
from mscompat.probe.cleanup import remove_tree
from mscompat.protocol.node_ids import encloses, file_of, lineage
from mscompat.records.golden import GoldenFile
from mscompat.run.execution import HERE, run_pytest
from mscompat.run.plan import Plan, Selection
from mscompat.run.worker import CaseSession
from mscompat.targets.pool import TargetPool
from mscompat.targets.pytest_suites import ListedTests, list_tests
from mscompat.targets.workspace import Workspace


class CaseSearch:
    """What the command line asks for. `modelled` adds the cases that only the reference can run."""

    def __init__(
        self,
        sources: list[CaseSource],
        keyword: str | None = None,
        only: Sequence[str] = (),
        modelled: bool = False,
        suite: str = "all",
    ) -> None:
        self.keyword, self.only = keyword, only
        self._sources, self._modelled, self._suite = sources, modelled, suite
        self.pytest_suites = [source for source in sources if source.kind == "test"]
        if self.pytest_suites:  # until `with_tests`, each suite is one case
            cases = discover(sources, modelled) + [source.node() for source in self.pytest_suites]
            self.selection = Selection(sources, cases, is_whole=False)
        else:
            self.selection = self._select()

    def with_tests(
        self, pool: TargetPool, goldens: Sequence[GoldenFile], say: Callable[[str], None]
    ) -> Selection:
        """The selection with a case for each test that a live target collects, or that a golden holds."""
        tests: list[Case] = []
        failed: set[str] = set()
        for suite, listings in self._list_tests(pool, say).items():
            hasher = NodeHasher(suite.root)
            found = _node_ids(suite, listings, list(_recorded(suite, goldens, listings, hasher)), self.only)
            if not found and not self.only:
                who = "pytest collects" if listings else "the goldens hold"
                raise UsageError(f"nothing to run: {who} no tests in {suite.root / suite.node_id}")
            tests += [suite.node(node_id, hasher.hash(node_id)) for node_id in found]
            failed.update(_within(suite, node) for listing in listings for node in listing.failed)
        return self._select(tests, failed)

    def _select(self, tests: Sequence[Case] = (), uncollected: Collection[str] = ()) -> Selection:
        sources, only = self._sources, self.only
        named = look_up(sources, set(only))  # this spares reading every file for one `--only`
        is_looked_up = bool(only) and named.keys() == set(only)
        found = named.values() if is_looked_up else discover(sources, self._modelled)
        known = {case.id: case for case in distinct([*found, *tests])}
        for case_id in only:
            if case_id not in known:
                raise UsageError(
                    f"nothing to run: no case has the id {case_id!r}.{did_you_mean(case_id, known)}"
                )
        outside = frozenset(
            key for key, case in known.items() if not (only or is_in_suite(case, self._suite))
        )
        cases = [known[key] for key in dict.fromkeys(only or known) if key not in outside]
        if not cases:
            raise UsageError(f"nothing to run: none of these cases is in the {self._suite} suite")
        if self.keyword:
            # As under pytest, -k does not hide a failure to collect: the test that it means may be in there.
            kept = {*ids_matching(self.keyword, cases), *uncollected}
            total, cases = len(cases), [case for case in cases if case.id in kept]
            if not cases:
                raise UsageError(f"nothing to run: -k {self.keyword!r} selects none of the {total} cases")
        if not (self.keyword or only):
            return Selection(sources, cases, True, outside)
        left_out = (bundled_case_count() if is_looked_up else len(known)) - len(cases)
        # For `--only`, pytest has read just the files that it names.
        return Selection(sources, cases, False, outside, None if only and self.pytest_suites else left_out)

    def _list_tests(
        self, pool: TargetPool, say: Callable[[str], None]
    ) -> dict[CaseSource, list[ListedTests]]:
        """For each suite, what each working target collects."""
        live = pool.confirm()
        working = [endpoint for endpoint in live if not endpoint.info.error]
        if not working:
            return {
                suite: [ListedTests(failed=[suite.node_id])] if live else [] for suite in self.pytest_suites
            }
        listings: dict[CaseSource, list[ListedTests]] = {suite: [] for suite in self.pytest_suites}
        folder = Path(tempfile.mkdtemp(dir=pool.scratch))
        try:
            workspace = Workspace(folder, pool.settings)
            for endpoint in working:
                say(f"collecting tests on {endpoint.info.name}")
                with closing(pool.connect(endpoint, workspace)) as target:
                    for suite in listings:
                        within = _files_to_read(suite, self.only)
                        listings[suite].append(list_tests(target, suite.node(), within, folder / "journal"))
        finally:
            remove_tree(str(folder))
        return listings


def ids_matching(keyword: str, cases: list[Case]) -> list[str]:
    """The ids that `-k` selects. pytest has no public function for that, so it is asked to collect."""
    session = CaseSession(Plan(cases, Settings()))
    with redirect_stderr(io.StringIO()) as complaint:
        status = run_pytest([session], ["--collect-only", f"-k={keyword}", *HERE])
    if status == pytest.ExitCode.INTERRUPTED:
        raise KeyboardInterrupt
    if status == pytest.ExitCode.USAGE_ERROR:
        raise UsageError(complaint.getvalue().strip().removeprefix("ERROR: "))
    return session.selected


def _files_to_read(suite: CaseSource, only: Sequence[str]) -> list[str]:
    """For `--only`, just the files that it names; but all if one is misspelt, to find what was meant."""
    files = [file_of(node_id) for node_id in only if suite.covers(node_id)]
    if files and all(os.path.exists(suite.root / file) for file in files):
        return files
    return [file_of(suite.node_id)]


def _recorded(
    suite: CaseSource, goldens: Sequence[GoldenFile], listings: list[ListedTests], hasher: NodeHasher
) -> Iterator[str]:
    """The ids in goldens that may well still be tests, whether or not a live target collects them."""
    unopened = _unopened(suite, listings)
    for file in goldens:
        for node_id, golden in file.cases.items():
            is_ours = not golden.bundled and suite.covers(node_id)
            if not (is_ours and os.path.exists(suite.root / file_of(node_id))):
                continue
            if not listings or unopened.keys() & lineage(node_id) or golden.source == hasher.hash(node_id):
                yield node_id


def _node_ids(
    suite: CaseSource, listings: list[ListedTests], recorded: list[str], only: Sequence[str]
) -> list[str]:
    """The tests. A file or class that no target could look into, and no golden knows, is one case."""
    unopened = _unopened(suite, listings)
    tests = dict.fromkeys(test for listing in listings for test in listing.tests if suite.covers(test))
    named = [node_id for node_id in only if suite.covers(node_id) and unopened.keys() & lineage(node_id)]
    found = dict.fromkeys([*tests, *recorded, *named, *unopened])
    holders = {holder for node_id in found for holder in lineage(node_id)[1:]}
    kept = {*tests, *named, *(_within(suite, node) for listing in listings for node in listing.entangled)}
    return [node_id for node_id in found if node_id in kept or node_id not in holders]


def _unopened(suite: CaseSource, listings: list[ListedTests]) -> dict[str, None]:
    """The nodes that some target could not look into."""
    nodes = (_within(suite, node) for listing in listings for node in listing.failed + listing.skipped)
    return dict.fromkeys(filter(suite.covers, nodes))


def _within(suite: CaseSource, node_id: str) -> str:
    """A failure above the suite, as in a conftest.py, is put down to the suite."""
    return suite.node_id if encloses(node_id, suite.node_id) else node_id
