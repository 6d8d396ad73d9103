"""How users' scripts run on real releases."""

import json
from itertools import pairwise

import pytest

from harness import EXAMPLES, NEW, OLD, Project, shared_objects, snapshot

OBSERVED = json.loads((EXAMPLES / "scripts/observed.json").read_text())
IS_NEW = "import importlib.metadata as m; new = m.version('mindspore') == '2.10.0'\n"
SCRIPTS = {
    "as_python_would.py": """
        import os, sys
        assert sys.argv == ["as_python_would.py"] and __spec__ is None and sys.stdin.read() == ""
        assert sys.path[0] == os.getcwd() == os.path.dirname(__file__)
        assert "mindspore" not in sys.modules
        print(__name__)
    """,
    "sub dir/neighbours é.py": """
        import _helper
        print(_helper.VALUE, open("data.txt").read(), open("../top.txt").read())
        for name in ("data.txt", "new.txt", "../top.txt", "../../above.txt", __file__ + ".out"):
            open(name, "w").write("overwritten")
    """,
    "-dash.py": "print(1)",
    "spawns.py": """
        import multiprocessing
        if __name__ == "__main__":
            print(multiprocessing.get_context("spawn").Pool(1).map(abs, [-1]))
    """,
    "noisy.py": """
        import datetime, os, tempfile, time, warnings
        print(object(), tempfile.mkdtemp(), __file__, datetime.datetime.now(), f"pid {os.getpid()}")
        warnings.warn(str(time.time_ns()))
    """,
    "monitors.py": """
        import numpy as np, mindspore as ms
        net = ms.nn.Dense(2, 1, weight_init="ones", bias_init="zeros")
        data = ms.dataset.NumpySlicesDataset((np.ones((2, 2), "f"), np.ones((2, 1), "f")), ["x", "y"])
        model = ms.train.Model(net, ms.nn.MSELoss(), ms.nn.SGD(net.trainable_params()))
        model.train(2, data.batch(1), callbacks=[ms.train.LossMonitor(), ms.train.TimeMonitor()])
    """,
    "logs_to_stderr.py": IS_NEW + "import logging; logging.warning('loss %s', 0.5 + new)",
    "exit_status.py": IS_NEW + "raise SystemExit('gave up' if new else 0)",
    "unseeded.py": "import random; print(random.random())",
    "binary.py": "import sys; sys.stdout.buffer.write(b'\\xff\\x00\\x1b[2J')",
    "syntax_error.py": "def (",
    "floods.py": "while True: print('x' * 100_000)",
    "floods_stderr.py": "import sys\nwhile True: print('x' * 100_000, file=sys.stderr)",
    "shadowed/main.py": "import mindspore; print(1)",
    "shadowed/mindspore/__init__.py": "",
    "sub dir/_helper.py": "VALUE = 7",
    "sub dir/data.txt": "data",
    "top.txt": "top",
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("scripts"))
    for name, text in SCRIPTS.items():
        project.write(f"scripts/{name}", text)
    project.write("pyproject.toml", "[tool.mscompat]\nscripts = ['scripts']\nmasks = ['pid \\d+']")
    before = snapshot(project.folder)
    result = project.run("compare", OLD, NEW, "--no-origins", "--repeat", "2")
    result.left_behind = project.leftovers(), snapshot(project.folder) != before
    return result


@pytest.mark.parametrize(
    ("name", "verdict", "summary"),
    [
        ("as_python_would.py", "same", "__main__"),
        ("sub dir/neighbours é.py", "same", "7 data top"),
        ("-dash.py", "same", "'1'"),
        ("spawns.py", "same", "[1]"),
        ("noisy.py", "same", "<tmp>"),
        ("monitors.py", "same", "loss is 1.0"),
        ("logs_to_stderr.py", "changed", "loss 1.5"),
        ("exit_status.py", "broke", "exit status 1: gave up"),
        ("unseeded.py", "flaky", "printed"),
        ("binary.py", "same", "xff"),
        ("syntax_error.py", "untested", "SyntaxError"),
        ("floods.py", "not-run", "printed more than 256 MiB"),
        ("floods_stderr.py", "not-run", "printed more than 256 MiB"),
        ("shadowed/main.py", "not-run", "imported MindSpore from <work>/scripts/shadowed/mindspore"),
    ],
)
def test_script(run, name, verdict, summary):
    assert run.verdicts[name] == verdict
    assert summary in run.summary(name)


def test_the_users_folder_is_untouched(run):
    assert run.left_behind == ([], False)


def expected_verdict(before, after):
    if before["exit"] or after["exit"]:
        return "fixed" if not after["exit"] else "untested" if before["exit"] else "broke"
    return "same" if before["stdout"] == after["stdout"] else "changed"


@pytest.mark.matrix
def test_the_examples_get_the_verdicts_that_were_observed_apart(project):
    releases = tuple(OBSERVED["train_loss"])
    result = project.run("compare", *releases, "--scripts", EXAMPLES / "scripts", "--no-trials")
    assert result.code == 1
    assert result.verdicts == {
        f"{name}.py": " ".join(expected_verdict(seen[a], seen[b]) for a, b in pairwise(releases))
        for name, seen in OBSERVED.items()
    }
    for name, seen in OBSERVED.items():
        for release, outcome in zip(releases, result.cases[f"{name}.py"]["outcomes"], strict=True):
            assert (seen[release]["error"] or "printed") in outcome["summary"]


@pytest.mark.alone
@pytest.mark.parametrize(
    "releases", [(OLD, NEW), pytest.param(("2.0.0", "2.5.0.dev20250119", "2.9.0"), marks=pytest.mark.matrix)]
)
def test_hazards_yield_outcomes_and_disturb_nothing(project, releases):
    project.write("steady.py", (EXAMPLES / "scripts/seeded_shuffle.py").read_text())
    before = shared_objects()
    scripts = ["--scripts", EXAMPLES / "hazards", "--scripts", "steady.py"]
    result = project.run("compare", *releases, "--no-origins", *scripts, "--timeout", "20", "-n", "2")
    assert set(result.cases["steady.py"]["verdicts"]) == {"same"}
    assert result.summary("generator_hangs.py") == "still running after 20 s"
    assert result.summary("worker_sigkill.py") in ("killed by SIGTERM", "printed 'caught RuntimeError'")
    assert all(outcome["runs"] for case in result.cases.values() for outcome in case["outcomes"])
    assert (project.leftovers(), shared_objects() - before) == ([], set())


def test_mode_reaches_scripts_and_cases(project):
    check = "import mindspore as ms\nassert ms.get_context('mode') == ms.GRAPH_MODE\n"
    project.write("script.py", check + "print(1)")
    project.cases(check + "@case\ndef mode(): return 1")
    result = project.run("compare", NEW, NEW, "--scripts", "script.py", "--cases", "cases", "--mode", "GRAPH")
    assert (result.code, len(result.cases), result.json["targets"][0]["mode"]) == (0, 2, "graph")


def test_scripts_import_the_project_through_pythonpath(project):
    project.write("src é/mine/__init__.py", IS_NEW)
    project.write("checks/uses.py", "import mine; print(mine.new)")
    compare = ["compare", OLD, NEW, "--no-origins", "--scripts", "checks", "--no-trials"]
    lost = project.run(*compare)
    assert lost.verdicts == {"uses.py": "untested"} and "cannot import mine. " in lost.out
    found = project.run(*compare, "--pythonpath", "src é")
    assert found.verdicts == {"uses.py": "changed"} and "--pythonpath 'src é' --no-trials" in found.out
    project.write("config/mscompat.toml", 'pythonpath = ["../src é"]')
    assert project.run(*compare, "--config", "config/mscompat.toml").verdicts == found.verdicts
    assert not list(project.folder.rglob("__pycache__"))
    missing = project.run(*compare, "--pythonpath", "lib")
    assert (missing.code, "there is no folder lib" in missing.err) == (2, True)
