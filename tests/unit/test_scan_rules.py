"""The rules of `scan` against the catalogue, the snapshots, and what real releases did with the examples."""

import json
import re
from itertools import chain, combinations

import pytest

from harness import EXAMPLES
from mscompat.base.files import PACKAGE
from mscompat.changes import catalogue, release_of
from mscompat.changes.rules import SAMPLE_IMPORTS, Rule
from mscompat.features.scan import scanning
from mscompat.features.scan.discovery import select
from mscompat.features.scan.releases import Upgrade
from mscompat.features.scan.symbols import known_names
from mscompat.goldens.api_snapshot import Absent, Found, load
from mscompat.goldens.api_store import stored_releases

SAMPLES = [
    pytest.param(change, sample, id=f"{change.id}-{at}")
    for change in catalogue().values()
    for at, sample in enumerate(change.scan_samples)
]


def call_rules(change):
    return [rule for rule in change.scan if isinstance(rule, Rule)]


def test_every_change_has_a_rule_or_a_reason_for_none():
    for change in catalogue().values():
        assert bool(change.scan) != bool(change.no_scan), f"{change.id} needs either `scan` or `no_scan`"
        assert change.scan_samples or not call_rules(change), f"{change.id} needs `scan_samples`"


def test_rules_leave_the_releases_to_the_catalogue():
    # formats.py has the version of SARIF.
    sources = [path for path in (PACKAGE / "features/scan").rglob("*.py") if path.name != "formats.py"]
    assert sources
    assert [path.name for path in sources if re.search(r"""["']2\.\d+""", path.read_text())] == []


@pytest.mark.parametrize("release", stored_releases())
def test_names_come_and_go_as_the_snapshots_say(release):
    wrong = []
    for rule in chain.from_iterable(known_names().values()):
        is_in, answer = rule.change.is_in(release), load(release).resolve(rule.path, instance=True)
        if is_in is not None and isinstance(answer, Absent if is_in == rule.is_added else Found):
            wrong.append(rule.path)
    assert wrong == []


@pytest.mark.parametrize(("change", "sample"), SAMPLES)
def test_a_rule_finds_its_sample_and_not_the_near_miss(tmp_path, change, sample):
    earlier = [
        each
        for each in stored_releases()
        if change.is_in(each) is False and release_of(each) < release_of(change.since)
    ]
    way = [change.last_without or earlier[-1], change.since]
    if any(rule.needs_change for rule in call_rules(change)):
        way.reverse()
    path, upgrade = tmp_path / "sample.py", Upgrade(*way)

    def is_found(filling):
        path.write_text(SAMPLE_IMPORTS + sample.code.replace("{}", filling))
        result = scanning.scan(select([path]), upgrade, {}).result
        assert not result.unread
        return change.id in [each.change for each in result.findings]

    assert (is_found(sample.found), is_found(sample.not_found)) == (True, False)


def test_breaks_are_the_examples_that_began_to_raise_on_real_releases():
    observed = json.loads((EXAMPLES / "scripts" / "observed.json").read_text())
    # It raises for the value of a variable, which `scan` lists under `changes`.
    del observed["perf_dump_config_env"]
    selection = select([EXAMPLES / "scripts" / f"{name}.py" for name in observed])
    for start, end in combinations(observed["train_loss"], 2):
        findings = scanning.scan(selection, Upgrade(start, end), {}).result.findings
        broken = {each.file.rpartition("/")[2][:-3] for each in findings if each.severity == "breaks"}
        began = {name for name, runs in observed.items() if runs[end]["exit"] and not runs[start]["exit"]}
        assert broken == began, (start, end)
