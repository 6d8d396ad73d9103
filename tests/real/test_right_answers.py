"""Programs that hide a difference or print noise get their right answers under default settings."""

import json
import shutil

import pytest

from harness import EXAMPLES, NEW, OLD, Project, quick_ones, snapshot

RIGHT = {f"{name}.py": v for name, v in json.loads((EXAMPLES / "verdicts/right.json").read_text()).items()}
FAULTS = EXAMPLES / "faults"


@pytest.fixture(scope="module")
def verdicts(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("verdicts"))
    return project.run("compare", OLD, NEW, "--no-origins", "--scripts", EXAMPLES / "verdicts", "--no-trials")


def test_each_program_gets_its_verdict(verdicts):
    assert verdicts.verdicts == RIGHT
    assert verdicts.cases["silent_json.py"]["observed"] == {"values": 0, "files": 1, "lines": 1}
    assert verdicts.detail("time_zh.py")["set_aside"] == ["stdout: 耗时: <noise>"]
    assert "give it a seed" in verdicts.detail("unseeded.py")["reason"]
    assert [outcome["runs"] for outcome in verdicts.cases["version.py"]["outcomes"]] == [1, 1]


@pytest.mark.matrix
def test_the_search_for_a_cause_changes_no_verdict_and_blames_only_what_it_can_show(project):
    result = project.run("compare", OLD, NEW, "--scripts", EXAMPLES / "verdicts")
    assert result.verdicts == RIGHT
    assert [name for name, case in result.cases.items() if case["changes"]] == ["real_caught.py"]


def test_small_cases_and_a_loose_test(project):
    for name in ("small_cases.py", "test_loose.py"):
        shutil.copy(FAULTS / name, project.folder)
    result = project.run(
        "compare",
        OLD,
        NEW,
        "--no-origins",
        "--cases",
        "small_cases.py",
        "--pytest",
        "test_loose.py",
        "--no-trials",
    )
    assert list(result.verdicts.values()) == [*["changed"] * 4, *["untested"] * 3, "changed"]


def test_a_failure_on_the_first_target_is_not_safe(project):
    shutil.copy(FAULTS / "baseline_fails.py", project.folder)
    result = project.run(
        "compare", OLD, NEW, "--no-origins", "--no-trials", "--out", "out", "--", "baseline_fails.py"
    )
    assert (result.code, result.verdicts) == (3, {"$ baseline_fails.py": "fixed"})
    assert "mscompat: Incomplete" in (project.folder / "out/summary.md").read_text()


def test_no_target_sees_anothers_writes_and_the_project_is_untouched(project):
    shutil.copytree(FAULTS / "project", project.folder, dirs_exist_ok=True)
    project.write("best.ckpt", "precious")
    before = snapshot(project.folder)
    result = project.run(
        "compare", OLD, NEW, "--no-origins", "--scripts", "checks", "--pythonpath", ".", "--no-trials"
    )
    assert result.verdicts["project_cache.py"] == result.verdicts["project_logging.py"] == "changed"
    assert (result.cases["project_write.py"]["observed"]["files"], snapshot(project.folder)) == (1, before)


def test_no_secret_is_stored_or_shown(project):
    shutil.copytree(FAULTS / "secrets", project.folder, dirs_exist_ok=True)
    project.write("writes.py", "import os\nopen('run.log', 'w').write('key ' + os.environ['MY_API_KEY'])")
    project.write(
        "differs.py", (project.folder / "masked.py").read_text() + "print(__import__('random').random())"
    )
    project.env["MY_TOKEN"] = "FAKETOKEN222"
    runs = [
        project.run(
            "record", NEW, "--scripts", ".", "--golden", project.tmp / "golden", "--out", project.tmp / "a"
        ),
        project.run("compare", OLD, NEW, "--scripts", ".", "--no-trials", "--out", project.tmp / "b"),
        project.run(
            "compare", OLD, NEW, "--no-trials", "--out", project.tmp / "c", "--", "raises.py", "FAKETOKEN222"
        ),
    ]
    assert (len(runs[0].json["recorded"]), runs[1].verdicts["raises.py"]) == (3, "broke")
    stored = [path.read_text() for path in project.tmp.rglob("*") if path.is_file()]
    assert [text for text in stored if "<secret>" in text]
    assert not [text for text in (*stored, *(run.out + run.err for run in runs)) if "FAKE" in text]
    assert "obs://<secret>@bucket" in runs[2].out


DIVERGING = {
    "trace_small_lr_300": ("update", 1, ""),
    "trace_subprocess": ("update", 1, "trace_subprocess.py child"),
    "trace_mixed_scale": ("data", 1, ""),
    "trace_grad_only": ("update", 1, ""),
}


@pytest.mark.parametrize("name", quick_ones(DIVERGING, "trace_mixed_scale"))
def test_trace_finds_it(project, name):
    shutil.copy(FAULTS / f"{name}.py", project.folder)
    result = project.run("trace", OLD, NEW, "--no-origins", "--no-trials", "--", f"{name}.py")
    found = result.json["first_divergence"]
    assert (result.code, (found["stage"], found["step"], found["stream"])) == (1, DIVERGING[name])


@pytest.mark.matrix
def test_compare_finds_what_trace_does(project):
    result = project.run("compare", OLD, NEW, "--scripts", FAULTS, "-k", "trace_", "--no-trials")
    assert result.verdicts == {f"{name}.py": "changed" for name in DIVERGING}


@pytest.mark.matrix
@pytest.mark.parametrize("command", ["compare", "trace"])
def test_a_seeded_script_that_does_not_repeat_itself_is_not_told_to_seed(project, command):
    shutil.copy(FAULTS / "momentum_reassigned.py", project.folder)
    result = project.run(command, OLD, NEW, "--no-trials", "--", "momentum_reassigned.py")
    # What uninitialised memory holds may be the same in every run, and then it is a plain difference.
    assert (result.code, "nn.SGD" in result.out) == (1, True), result.out
    assert "seed" not in result.out.lower()
