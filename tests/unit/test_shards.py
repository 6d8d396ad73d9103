"""`--shard` and `report`."""

import json

import msgspec
import pytest
from typer.testing import CliRunner

from harness import Project
from mscompat.base.errors import UsageError
from mscompat.base.files import BUNDLED_GOLDEN
from mscompat.cli import app
from mscompat.goldens.store import as_files
from mscompat.records.golden import GoldenFile

CASES = """
import os

@case(each={"a": 1, "b": 2, "c": 3})
def steady(n): return n

@case
def moves(): return os.environ["MSCOMPAT_REFERENCE"]
"""
STALE = """
[[tool.mscompat.accept]]
case = "mine.py::gone"
difference = "00000000:11111111"
versions = ">=2"
reason = "It was once there."
"""
GOLDEN = {
    "format": 2,
    "release": "2.10.0",
    "device": "CPU",
    "mode": "pynative",
    "environments": {"e": {"python": "3.11", "dependencies": {}}},
    "cases": {
        f"mine.py::{name}": {
            "source": "",
            "environment": "e",
            "observation": {"outcome": "returned", "value": 1},
        }
        for name in ("moves", "left_over")
    },
}
# As the first release wrote it, without `hosts`, `shard` and `host`.
STORED = {
    "format": 1,
    "targets": [{"name": name, "evidence": "measured", "release": name} for name in ("2.7.0", "2.10.0")],
    "cases": [
        {
            "id": "old.py::one",
            "verdicts": ["changed"],
            "details": [{"changes": ["string-columns-as-arrays", "since-dropped"], "grounds": "witness"}],
            "outcomes": [{"summary": "1", "runs": 3}, {"summary": "2", "runs": 3}],
            "timeline": ["A", "B"],
            "changes": ["string-columns-as-arrays", "since-dropped"],
            "stale": [],
        }
    ],
    "counts": {"changed": 1},
    "interrupted": False,
    "exit_code": 1,
}
RECORDED = ["compare", "golden@2.10.0", "golden@2.10.0", "--cases", "cases"]


def write_goldens(project, folder, value):
    goldens = msgspec.json.decode(
        json.dumps(GOLDEN).replace('"value": 1', f'"value": {value}'), type=GoldenFile
    )
    for name, content in as_files(goldens).items():
        project.write(f"{folder}/{name}", content.decode())


@pytest.fixture
def here(project, monkeypatch):
    """Runs a command line in this process, as starting Python would take most of the time."""
    project.cases(CASES)
    project.write("pyproject.toml", STALE)
    write_goldens(project, "golden", 1)
    monkeypatch.chdir(project.folder)
    return lambda *arguments: CliRunner().invoke(app, arguments, catch_exceptions=False)


def stored(project, name):
    return json.loads((project.folder / name).read_text())


def unstamped(result):
    return result | {"stamp": None}


@pytest.mark.slow
def test_merged_shards_equal_the_whole_run(project, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    elsewhere = Project(tmp_path / "elsewhere")
    for checkout in (project, elsewhere):
        checkout.cases(CASES)
        checkout.write("pyproject.toml", f'[tool.mscompat]\ncases = ["cases"]\n{STALE}')
    run = ["compare", "reference@2.9.0", "reference@2.10.0", "-n", "1", "--no-trials"]
    whole = project.run(*run)
    first = project.run(*run, "--shard", "1/2", "--out", "first")
    second = elsewhere.run(*run, "--shard", "2/2")
    assert list(first.cases) == ["mine.py::steady[a]", "mine.py::steady[c]", "mine.py::gone"]
    assert "Shard 2/2 is only a part: the whole run has 4 cases" in second.out
    merged = project.run("report", elsewhere.json_file, "first", "--json", project.json_file)
    assert (merged.code, unstamped(merged.json), merged.out) == (1, unstamped(whole.json), whole.out)
    assert merged.json["stamp"]["command"].startswith(f"mscompat {' '.join(run)} --out first")


def test_leftovers_are_reported_once_and_an_empty_shard_is_no_fault(project, here):
    whole = here(*RECORDED, "--json", "whole")
    parts = [here(*RECORDED, "--shard", f"{at}/5", "--json", str(at)) for at in range(1, 6)]
    assert [part.exit_code for part in parts] == [1, 3, 3, 3, 0]
    assert "Shard 5/5 is empty" in parts[-1].stdout
    assert sum("left_over" in part.stdout for part in parts) == 1
    merged = here("report", *"53142", "--out", "merged")
    assert (merged.exit_code, merged.stdout) == (1, whole.stdout)
    assert unstamped(stored(project, "merged/result.json")) == unstamped(stored(project, "whole"))


def test_a_subset_of_shards_is_incomplete_and_stays_so(project, here):
    for number in "123":
        quick = [
            "compare",
            "golden@2.10.0",
            "golden@2.10.0",
            "-k",
            "batching",
            "--golden",
            str(BUNDLED_GOLDEN),
        ]
        assert here(*quick, "--shard", f"{number}/3", "--json", number).exit_code == 0
    for given, words in (("13", "Shard 2/3 is missing."), ("2", "Shards 1/3, 3/3 are missing.")):
        subset = here("report", *given, "--out", "subset")
        assert (subset.exit_code, words in subset.stdout) == (3, True)
        page = (project.folder / "subset/report.html").read_text()
        assert all(each in page for each in ('data-decision="incomplete"', "exit code 3", words))
        assert here("report", "subset").exit_code == 3
    assert here("report", *"123").exit_code == 0


def test_doubles_and_parts_of_other_runs_are_refused(project, here):
    def refused(why, *paths):
        with pytest.raises(UsageError, match=why):
            here("report", *paths)

    def stranger(why, *more, run=RECORDED, shard="2/2"):
        here(*run, "--shard", shard, "--json", "other", *more)
        refused(f"first and other are parts of different runs: they differ in {why}", "first", "other")

    here(*RECORDED, "--json", "whole")
    for name, shard in {"first": "1/2", "second": "2/2"}.items():
        here(*RECORDED, "--shard", shard, "--json", name)
    refused("shard 2/2 is given more than once", "first", "second", "second")
    for why, cases in {"holds 1 cases": slice(1), "do not hold the cases": slice(None, None, -1)}.items():
        edited = stored(project, "second")
        project.write("edited", json.dumps(edited | {"cases": edited["cases"][cases]}))
        refused(why, "first", "edited")
    stranger("number of shards", shard="2/3")
    stranger("targets", run=[RECORDED[0], "golden@2.9.0", *RECORDED[2:]])
    stranger("selection", "-k", "steady")
    stranger(r"setting `timeout` \(120.0 and 5.0\)", "--timeout", "5")
    write_goldens(project, "newer", 2)
    stranger("goldens of 2.10.0", "--golden", "newer")
    project.cases(CASES.replace("return n", "return -n"))
    stranger("case sources")


def test_a_result_of_the_first_release_is_shown_again(project, here):
    (project.folder / "old").write_text(json.dumps(STORED, indent=1), "utf-8-sig", newline="\r\n")
    shown = here("report", "old")
    assert shown.exit_code == 1
    assert "string-columns-as-arrays: Iterators" in shown.stdout
    assert "since-dropped: A change that is not in" in shown.stdout


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (json.dumps(STORED)[:200], "not a whole result"),
        (json.dumps(STORED | {"format": 2}), "has format 2"),
        (json.dumps(STORED | {"targets": []}), "a verdict for each pair"),
        (json.dumps(STORED | {"shard": {"index": 3, "count": 2, "cases": 1, "run": {}}}), "no shard 3/2"),
        (json.dumps(GOLDEN | {"format": 1}), "not a whole result of `compare` or `check`"),
        ("[" * 100_000, "not a whole result"),
    ],
    ids=range(6),
)
def test_other_files_are_refused(project, here, text, why):
    project.write("bad", text)
    with pytest.raises(UsageError, match=why):
        here("report", "bad")


def test_wrong_shards_are_refused(here):
    for shard in ("0/2", "3/2", "1", "", "1/0", "-1/2", "1/99999", "a/b"):
        with pytest.raises(UsageError, match="--shard takes I/N"):
            here(*RECORDED, "--shard", shard)
    with pytest.raises(UsageError, match="takes no --shard"):
        here("record", "2.10.0", "--cases", "cases", "--shard", "1/2")
    with pytest.raises(UsageError, match=r"cannot read cases/result\.json"):
        here("report", "cases")
