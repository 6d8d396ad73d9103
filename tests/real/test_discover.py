"""`discover` on real releases, and on a build with planted faults."""

import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness import NEW, OLD, copy_of, installed

matrix = pytest.mark.matrix
PLANTED = """
import os as _os, time as _time
import numpy as _np

def _plant(name, fault):
    import functools
    original = getattr(ops, name)
    setattr(ops, name, functools.wraps(original)(lambda *a, **k: fault(original, *a, **k)))

_seen = set()

def _after_half(original, input):
    _seen.add(str(input.dtype))
    return original(input) + 1 * ("Float16" in _seen and str(input.dtype) == "Float64")

_plant("cosh", _after_half)
_plant("sinh", lambda original, input: _os.abort() if input.shape == () else original(input))
_plant("erfc", lambda original, input: _time.sleep(600) if input.shape == (1,) else original(input))
_plant("expm1", lambda original, input: original(input) + _np.random.rand())
_plant("rsqrt", lambda original, input: original(input) * 1.001)
"""

# As stale memory does, it gives one value in all forks of a process, and another in a later process.
STALE = """
import functools as _functools, os as _os, random as _random

_imports = _os.path.join(_os.path.dirname(__file__), "imports")
with open(_imports, "a") as _file:
    _file.write(".")
_stale = 0 if _os.path.getsize(_imports) <= {lucky} else _random.uniform(1, 1000)
_expm1 = ops.expm1
ops.expm1 = _functools.wraps(_expm1)(lambda input: _expm1(input) + (_stale if input.shape == () else 0))
"""


def only(*names):
    return [word for name in names for word in ("--only", name)]


def output_of(script, release, folder):
    ran = subprocess.run(
        [installed(release) / "bin/python", script], capture_output=True, text=True, cwd=folder
    )
    return ran.returncode, ran.stdout


def test_a_change_is_found_explained_and_reproduced(project):
    project.write("model.py", "from mindspore import ops\ny = ops.clamp(ops.sin(x), 0, 1)")
    result = project.run("discover", OLD, NEW, "--used-by", ".", *only("ops.c*"), "-n", "2", "--out", "out")
    assert (result.code, result.json["exercised"]) == (1, ["mindspore.ops.clamp"]), result.out
    (group,) = (each for each in result.json["groups"] if each["changes"] == ["clamp-takes-type-of-bounds"])
    assert (group["names"], group["verdict"]) == (["mindspore.ops.clamp"], "changed")
    assert Path(group["reproducer"]).parent == project.folder / "out" / "reproducers"
    before, after = (output_of(group["reproducer"], each, project.folder) for each in (OLD, NEW))
    assert before[0] == after[0] == 0 and before != after
    page = (project.folder / "out" / "report.html").read_text()
    assert "clamp-takes-type-of-bounds" in page and "Only the names that fit" in page
    assert project.run("report", "out").code == 1
    assert project.leftovers() == []


@pytest.mark.parametrize(
    ("words", "why"),
    [(["golden@2.7.0", NEW], "must run MindSpore itself"), ([OLD, NEW, "-n", "x"], "-n takes")],
)
def test_wrong_usage(project, words, why):
    result = project.run("discover", *words)
    assert result.code == 2 and why in result.err


@matrix
@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("ops.cross_entropy", "masked-gradient-is-zero"),
        ("Tensor.__lt__", "comparison-keeps-python-number"),
        ("ops.div", "floor-division-refuses-wider-operand"),
        ("Tensor.__mul__", "product-ignores-scalar-tensor-type"),
        ("Tensor.__iadd__", "compiled-assignment-edits-in-place"),
    ],
)
def test_the_reported_changes_are_found(project, name, change):
    result = project.run("discover", OLD, NEW, *only(name))
    assert any(change in each["changes"] for each in result.json["groups"]), result.out


@matrix
def test_a_release_against_itself_gives_no_finding_in_random_or_unwritten_results(project):
    names = (
        "ops.rand",
        "ops.bernoulli",
        "ops.dropout",
        "mint.empty",
        "ops.BatchNorm",
        "nn.Dense",
        "nn.Momentum",
    )
    result = project.run("discover", NEW, NEW, *only(*names))
    assert (result.code, result.json["groups"]) == (0, []), result.out
    assert {"mindspore.nn.Dense", "mindspore.nn.Momentum"} < set(result.json["exercised"])
    assert "mindspore.ops.rand" in result.json["set_aside"]


@matrix
def test_planted_faults_of_each_kind(project, tmp_path):
    with (copy_of(NEW, tmp_path / "build") / "mindspore" / "__init__.py").open("a") as file:
        file.write(PLANTED)
    names = "cosh", "sinh", "erfc", "expm1", "rsqrt", "atanh"
    result = project.run("discover", NEW, tmp_path / "build", *only(*(f"ops.{each}" for each in names)))
    groups = [each for each in result.json["groups"] if "compiled" not in each["conditions"]]
    found = {
        (each["names"][0].split(".")[-1], each["verdict"], each["needs_earlier_call"]) for each in groups
    }
    assert found >= {
        ("cosh", "changed", True),
        ("sinh", "crashed", False),
        ("erfc", "crashed", False),
        ("expm1", "flaky", False),
        ("rsqrt", "changed", False),
    }, result.out
    assert not any("mindspore.ops.atanh" in each["names"] for each in result.json["groups"])


@matrix
@pytest.mark.parametrize("lucky", [2, 5])
def test_a_first_target_that_is_steady_by_luck_gives_no_finding(project, tmp_path, lucky):
    for name, imports in ("first", lucky), ("second", 0):
        with (copy_of(NEW, tmp_path / name) / "mindspore" / "__init__.py").open("a") as file:
            file.write(STALE.format(lucky=imports))
    result = project.run("discover", tmp_path / "first", tmp_path / "second", *only("ops.expm1"))
    assert (result.code, result.json["groups"]) == (0, []), result.out
    assert "mindspore.ops.expm1" in result.json["set_aside"]


@matrix
def test_a_result_that_is_right_only_while_free_memory_is_clean_is_found(project):
    result = project.run("discover", "2.0.0", OLD, *only("Tensor.sum"))
    found = [each for each in result.json["groups"] if each["verdict"] == "flaky"]
    assert [each["changes"] for each in found] == [["empty-sum-is-garbage"]], result.out
    outputs = (output_of(found[0]["reproducer"], each, project.folder)[1] for each in ("2.0.0", OLD))
    assert ["value= 0)" in each for each in outputs] == [True, False]


@matrix
def test_an_interrupted_run_is_incomplete_and_goes_on(project):
    words = ["discover", NEW, NEW, *only("ops.bessel_*"), "--journal", "journal", "-n", "1"]
    process, journal = project.start(*words), project.folder / "journal"
    while not list(journal.glob("*.answer")) and process.poll() is None:
        time.sleep(0.05)
    process.send_signal(signal.SIGTERM)
    stopped = project.finish(process)
    assert stopped.code == 130 and stopped.json["not_run"] and stopped.json["exercised"]
    kept = {each: each.stat().st_size for each in journal.glob("*-calls-0")}
    resumed = project.run(*words)
    assert (resumed.code, resumed.json["not_run"], len(resumed.json["exercised"])) == (0, {}, 12)
    assert sum(each.stat().st_size == size for each, size in kept.items()) >= 2


@matrix
def test_a_name_that_does_not_exist_or_cannot_run_is_no_pass(project):
    assert project.run("discover", OLD, NEW, *only("ops.no_such_name")).code == 2
    result = project.run("discover", OLD, NEW, *only("ops.AllReduce"))
    assert (result.code, result.json["unexercised"]) == (
        3,
        {"it needs several processes": ["mindspore.ops.AllReduce"]},
    )
