"""What the user is told when a run fails, or takes long."""

import threading
import time
from pathlib import Path

import pytest

from harness import NEW, OLD
from mscompat.base.settings import Settings
from mscompat.cases.command import parse_command
from mscompat.report import progress
from mscompat.targets.pool import open_targets
from mscompat.targets.spec import TargetSpecs, parse_target

LOADING = """
    import json, os, sys

    def load():
        return json.loads("{")

    print("first words", os.environ["HUB_TOKEN"])
    print("x" * 9000, file=sys.stderr)
"""


@pytest.fixture
def failing(project):
    project.env["HUB_TOKEN"] = "not-for-logs"
    project.write("loading.py", LOADING)
    project.write("train.py", "import loading\nloading.load()")
    return project


def assert_shown(result, places):
    assert (result.code, "JSONDecodeError" in result.out) == (3, True)
    for place in places:
        assert (place["file"], place["line"], place["text"]) == ("loading.py", 4, 'return json.loads("{")')
        assert place["log"] in result.out
        Path(place["log"]).unlink()
    assert result.out.count('loading.py:4: return json.loads("{")') == len(places)


def test_a_command_that_fails_on_both_is_run_once_on_each(failing):
    result = failing.run("compare", OLD, NEW, "--", "train.py")
    outcomes = result.cases["$ train.py"]["outcomes"]
    log = Path(outcomes[0]["failed_at"]["log"]).read_text()
    assert log.startswith("first words <secret>\n") and "x" * 9000 in log and "Traceback" in log
    assert [each["runs"] for each in outcomes] == [1, 1]
    assert_shown(result, [each["failed_at"] for each in outcomes])


@pytest.mark.matrix
def test_so_is_a_trace(failing):
    result = failing.run("trace", OLD, NEW, "--disk", "2", "--", "train.py")
    assert (result.json["runs"], "--disk 2 --" in result.json["rerun"]) == (2, True)
    assert_shown(result, [each["failed_at"] for each in result.json["endings"]])


@pytest.mark.matrix
def test_a_case_and_a_test_have_their_lines_too(failing):
    failing.cases("@case\ndef loads():\n    import loading\n    return loading.load()", "mine.py")
    failing.write("test_it.py", "import loading\ndef test_it(): loading.load()")
    result = failing.run("compare", OLD, NEW, "--cases", "mine.py", "--pytest", "test_it.py")
    assert_shown(result, [each["failed_at"] for case in result.cases.values() for each in case["outcomes"]])


def test_an_error_in_the_first_row_of_a_pipeline_is_the_programs_own(project):
    project.write(
        "rows.py",
        """
        import mindspore.dataset as ds

        def label(x):
            return {}["cat"]

        list(ds.GeneratorDataset([1], ["x"]).map(label))
        """,
    )
    result = project.run("compare", OLD, NEW, "--", "rows.py")
    (case,) = result.cases.values()
    assert (result.code, case["verdicts"]) == (3, ["untested"]), result.out
    assert [each["failed_at"]["text"] for each in case["outcomes"]] == ['return {}["cat"]'] * 2


def test_a_long_run_shows_its_stage_its_step_and_the_time(project, monkeypatch, capsys):
    monkeypatch.setattr(progress, "SILENT_SECONDS", 0)
    monkeypatch.chdir(project.folder)
    project.write(
        "train.py",
        f"""
        import os, time
        import mindspore as ms

        ms.grad(lambda x: x * x)(ms.Tensor(1.0))
        while not os.path.exists({str(project.tmp / "seen")!r}):
            time.sleep(0.1)
        """,
    )
    said, settings = "", Settings()
    specs = TargetSpecs([parse_target(NEW, settings)], settings)
    with progress.TerminalProgress() as shown, open_targets(specs, shown.say) as pool:
        target = pool.connect(pool.confirm()[0], captures=True)
        run = threading.Thread(target=target.observe, args=[parse_command(["train.py"], None).case(str)])
        run.start()
        while run.is_alive() and "step 1; " not in said:
            time.sleep(0.2)
            said += capsys.readouterr().err
        (project.tmp / "seen").touch()
        run.join()
    assert f"starting {NEW}; running on {NEW}, step 1; " in said and " elapsed\n" in said
