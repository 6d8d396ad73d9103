"""Commands that start two ranks on the CPU."""

import shutil
from pathlib import Path

import pytest

from harness import EXAMPLES, NEW, OLD, msrun

FAULTY = f'[tool.mscompat.targets.faulty]\ntarget = "{NEW}"\nenv = {{ SLOPE = "0.3" }}\n'
QUICKLY = ("--no-trials", "--no-origins")


@pytest.fixture
def training(project):
    shutil.copy(EXAMPLES / "distributed/train.py", project.folder)
    project.write("pyproject.toml", FAULTY)
    return project


def differing(ranks):
    assert all(each["values"] for each in ranks)
    return {each["rank"]: each["differs"] for each in ranks}


@pytest.mark.matrix
@pytest.mark.parametrize("join", ["--join=True", "--join=False"])
def test_ranks_that_agree_are_the_same(training, join):
    result = training.run("compare", OLD, NEW, *QUICKLY, "--no-cost", "--", *msrun(join), "train.py")
    (case,) = result.cases.values()
    assert (result.code, differing(case["details"][0]["ranks"])) == (0, {0: False, 1: False}), result.out
    assert training.leftovers() == []


@pytest.mark.matrix
def test_trace_names_the_rank_that_diverges(training):
    result = training.run("trace", NEW, "faulty", *QUICKLY, "--", *msrun("--join=True"), "train.py")
    assert (result.code, result.json["first_divergence"]["stream"]) == (1, "rank 1"), result.out
    assert differing(result.json["ranks"]) == {0: False, 1: True}
    assert result.json["rerun"].startswith(f"mscompat trace {NEW} faulty --no-trials --no-origins -- msrun")


@pytest.mark.matrix
@pytest.mark.parametrize("join", ["--join=True", "--join=False"])
def test_a_rank_that_fails_is_shown_with_its_line_and_its_log(training, join):
    training.env["SLOPE"] = "steep"
    result = training.run("compare", OLD, NEW, "--", *msrun(join), "train.py")
    (case,) = result.cases.values()
    assert (result.code, [each["runs"] for each in case["outcomes"]]) == (3, [1, 1]), result.out
    for outcome in case["outcomes"]:
        assert "ValueError: could not convert string to float: 'steep' (rank 1 died)" in outcome["summary"]
        assert (outcome["failed_at"]["file"], outcome["failed_at"]["line"]) == ("train.py", 13)
        assert "==> worker_1.log <==" in Path(outcome["failed_at"]["log"]).read_text()


def test_ranks_that_a_script_leaves_running_are_waited_for(project):
    project.write("pyproject.toml", FAULTY)
    project.write("run.sh", "for rank in 0 1; do RANK_ID=$rank python work.py & done\n")
    project.write(
        "work.py",
        """
        import os, sys, time

        time.sleep(1)
        print(os.environ["RANK_ID"] == "1" and os.environ.get("SLOPE"), file=sys.stderr)
        """,
    )
    (case,) = project.run("compare", NEW, "faulty", *QUICKLY, "--no-cost", "--", "run.sh").cases.values()
    assert [each["place"] for each in case["details"][0]["differences"]] == ["output of rank 1 line 1"]
