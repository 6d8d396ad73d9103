"""mindcv and mindyolo, unedited, through thin entry scripts on generated data."""

import shutil
import subprocess

import pytest

from harness import EXAMPLES, NEW, OLD, Project, installed, snapshot

pytestmark = pytest.mark.matrix
SCRIPTS = ("mindcv_train", "mindcv_validate", "mindyolo_train", "mindyolo_predict")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("projects"))
    shutil.copytree(EXAMPLES / "projects", project.folder, dirs_exist_ok=True)
    subprocess.run([installed(NEW) / "bin/python", "make_data.py"], cwd=project.folder, check=True)
    before = snapshot(project.folder)
    yield project
    assert snapshot(project.folder) == before


def run(project, command, first, script, *planted):
    requirements = EXAMPLES / f"projects/requirements-{script.partition('_')[0]}.txt"
    words = [*(["planted.py", *planted] if planted else []), f"{script}.py"]
    # On some CPUs the two releases really differ in speed, which would take many runs to confirm.
    untimed = ["--no-cost"] if command == "compare" and first != NEW else []
    return project.run(command, first, NEW, "-r", requirements, "--no-trials", *untimed, "--", *words)


@pytest.mark.parametrize("script", [each for each in SCRIPTS if each != "mindyolo_train"])
def test_an_upgrade_that_only_rounds_otherwise_is_the_same(project, script):
    result = run(project, "compare", OLD, script)
    (case,) = result.cases.values()
    assert (case["verdicts"], case["observed"]["values"] > 50) == (["same"], True), result.out


@pytest.mark.parametrize("command", ["compare", "trace"])
def test_the_fault_in_mindyolos_warm_up_is_reported(project, command):
    result = run(project, command, OLD, "mindyolo_train")
    # The release reads uninitialised memory, which may or may not hold the same in every run.
    is_unsteady = command == "trace" and result.json["unseeded"] is not None
    assert (result.code, "step 2" in result.out) == (3 if is_unsteady else 1, True), result.out
    assert "give it a seed" not in result.out and "Seed the script" not in result.out


@pytest.mark.parametrize("fault", ["loader", "layer", "postprocessing"])
@pytest.mark.parametrize("script", ["mindcv_validate", "mindyolo_predict"])
def test_a_planted_fault_is_reported(project, script, fault):
    result = run(project, "compare", OLD, script, fault)
    assert list(result.verdicts.values()) == ["changed"], result.out


@pytest.mark.parametrize("fault", ["loader", "layer"])
def test_a_planted_fault_is_not_lost_in_the_drift_of_training(project, fault):
    result = run(project, "compare", OLD, "mindcv_train", fault)
    assert list(result.verdicts.values()) == ["changed"], result.out


def test_trace_sees_what_happens_after_the_network(project):
    result = run(project, "trace", OLD, "mindyolo_predict", "postprocessing")
    assert (result.code, result.json["first_divergence"]["stage"]) == (1, "eval"), result.out


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_project_is_the_same_as_itself_five_times_running(project, script):
    assert [list(run(project, "compare", NEW, script).verdicts.values()) for _ in range(5)] == [["same"]] * 5
