"""`record` and `check`, the bundled suites, and faults planted in a copy of a real release."""

import json
import subprocess
import textwrap

import pytest

from harness import CHECKOUT, NEW, copy_of, quick_ones
from mscompat.changes import RECORDED


@pytest.mark.parametrize(
    ("release", "suite", "mode"),
    [
        (NEW, "quick", "pynative"),
        *(pytest.param(each, "all", "pynative", marks=pytest.mark.matrix) for each in RECORDED),
        *(pytest.param(each, "devices", "graph", marks=pytest.mark.matrix) for each in RECORDED),
    ],
)
def test_a_release_matches_its_goldens(project, release, suite, mode):
    result = project.run("check", release, "--suite", suite, "--mode", mode)
    assert (result.code, list(result.json["counts"])) == (0, ["same"]), result.out
    assert [target["evidence"] for target in result.json["targets"]] == ["recorded", "measured"]


@pytest.mark.matrix
@pytest.mark.parametrize("release", [RECORDED[0], RECORDED[1], NEW])
def test_no_case_makes_mindspore_write_outside_a_buffer(project, tmp_path, release):
    """Such a case nearly always passes, and then crashes in somebody's nightly run."""
    guard, source = tmp_path / "guard.so", CHECKOUT / "tests/real/heap_guard.c"
    subprocess.run(["cc", "-O2", "-fno-builtin", "-shared", "-fPIC", "-o", guard, source], check=True)
    project.write("pyproject.toml", f"[tool.mscompat.env]\nLD_PRELOAD = '{guard}'")
    project.cases(
        "from mindspore.dataset.transforms import OneHot\n@case\ndef bad(): return OneHot(4)([-3, 0])"
    )
    control = project.run("compare", release, release, "--cases", "cases")
    assert control.summary("mine.py::bad") == "killed by SIGABRT"
    result = project.run("check", release, "--no-trials")
    assert (result.code, list(result.json["counts"])) == (0, ["same"]), result.out


@pytest.mark.matrix
@pytest.mark.parametrize(("release", "workers"), [("2.0.0", "1"), (NEW, "2")])
def test_a_release_equals_itself_ten_times_in_a_row(project, release, workers):
    for _ in range(10):
        result = project.run("compare", release, release, "--suite", "quick", "-n", workers)
        assert (result.code, list(result.json["counts"])) == (0, ["same"]), result.out


def test_the_life_of_a_users_goldens(project):
    timed = "import time\n@case\ndef timed(): return f'3 rows in {time.perf_counter():.6f} ms'\n"
    project.cases(timed + "@case\ndef edited(): return 1\n@case\ndef deleted(): return 1")
    project.write("s/a.py", "print(0.5)")
    sources = ["--cases", "cases", "--scripts", "s"]
    path = project.folder / "golden" / NEW / "cpu-pynative.json"
    assert project.run("record", NEW, *sources).code == 0
    first, observed = path.read_text(), (project.folder / "golden/observations/mine.py.json")
    first_observed = observed.read_text()
    file = json.loads(first)
    assert (file["format"], file["release"], file["device"]) == (2, NEW, "CPU")
    assert "numpy" in file["environments"][file["cases"]["a.py"]["environment"]]["dependencies"]
    assert project.run("check", NEW, *sources).code == 0
    assert project.run("record", NEW, "--cases", "cases", "-k", "timed").code == 0
    assert (path.read_text(), observed.read_text()) == (first, first_observed)

    project.cases(timed + "@case\ndef edited(): return 2\n@case\ndef added(): return 1")
    result = project.run("check", NEW, "--no-origins", *sources)
    reasons = {
        name: result.detail(f"mine.py::{name}")["reason"].split()[0]
        for name in ("edited", "added", "deleted")
    }
    assert (result.code, reasons) == (3, {"edited": "stale", "added": "missing", "deleted": "unused"})

    assert project.run("record", NEW, "--cases", "cases", "--prune").json["pruned"] == ["mine.py::deleted"]
    assert project.run("check", NEW, *sources).json["counts"] == {"same": 4}

    path.write_text(first[:100])
    assert (project.run("record", NEW, *sources).code, path.read_text()) == (3, first[:100])


def test_what_does_not_repeat_is_not_recorded(project):
    project.cases(
        "import numpy\n@case\ndef unseeded(): return numpy.random.rand()\n@case\ndef fine(): return 1"
    )
    result = project.run("record", NEW, "--cases", "cases")
    assert (result.code, result.json["recorded"], list(result.json["flaky"])) == (
        1,
        ["mine.py::fine"],
        ["mine.py::unseeded"],
    )


# Each edits the list of rows that a dict iterator is about to give.
FAULTS = {
    "dtype": (
        "rows = [{k: v.astype('int32') for k, v in row.items()} for row in rows]",
        "dtype int64 became int32",
    ),
    "row order": ("rows[0], rows[1] = rows[1], rows[0]", "another order"),
    "last row dropped": ("rows.pop()", "length 3 became 2"),
}
PLANTED_IN_ITERATOR = """
def _planted(self):
    rows = list(iter(self.__next__, None))
    {}
    return iter(rows)
DictIterator.__iter__ = _planted
"""
PLANTED_IN_LOSS = """
_construct = MSELoss.construct
MSELoss.construct = lambda self, logits, labels: _construct(self, logits, labels) + 1e-3
"""


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted") / "env"
    return folder, copy_of(NEW, folder) / "mindspore"


def check_with_fault(project, copy, module, code, case_id):
    folder, package = copy
    original = (package / module).read_text()
    (package / module).write_text(original + textwrap.dedent(code))
    try:
        result = project.run(
            "check",
            folder,
            "--no-origins",
            "--only",
            case_id,
            "--only",
            "dataset/iterators.py::config_defaults",
        )
    finally:
        (package / module).write_text(original)
    assert (result.code, result.json["counts"]) == (1, {"changed": 1, "same": 1})
    return result.detail(case_id)["differences"][0]["size"]


@pytest.mark.parametrize("name", quick_ones(FAULTS, "row order"))
def test_a_fault_in_the_rows_is_caught(project, copy, name):
    fault, size = FAULTS[name]
    code, case_id = PLANTED_IN_ITERATOR.format(fault), "dataset/batching.py::remainder[kept]"
    assert size in check_with_fault(project, copy, "dataset/engine/iterators.py", code, case_id)


def test_a_loss_off_by_a_thousandth_is_caught(project, copy):
    case_id = "model/training.py::with_optimizer[sgd]"
    assert "off by 0.001" in check_with_fault(project, copy, "nn/loss/loss.py", PLANTED_IN_LOSS, case_id)
