"""`nightly` and `speed` from end to end. No test looks at a time; benchmarks/speed_alarms.py does."""

import json
import signal
import time

import pytest

from harness import CHECKOUT, NEW, OLD
from mscompat.changes import RECORDED

CASES = """
    import os, pathlib, random, time

    def behave(name):
        how = dict(word.split("=") for word in os.environ.get("TONIGHT", "").split()).get(name, "well")
        if how == "hang":
            pathlib.Path(os.environ["TONIGHT"].rpartition("=")[2]).touch()
            time.sleep(100)
        return random.random() if how == "randomly" else how

    @case(each={"a": "a", "b": "b", "c": "c", "d": "d"})
    def row(name): return behave(name)
"""


def run(project, *arguments):
    return project.run(*arguments, "--json", project.json_file)


def name_targets(project, **targets):
    """Each is a target and its variables."""
    tables = [
        f"[tool.mscompat.targets.{name}]\ntarget = '{target}'\n"
        + "".join(f"env.{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in env.items())
        for name, (target, env) in targets.items()
    ]
    project.write("pyproject.toml", "".join(tables))


def planted(faults):
    return NEW, {"PYTHONPATH": str(CHECKOUT / "benchmarks" / "planted"), "PLANTED_FAULTS": faults}


def trends(entry):
    return {each["id"].removeprefix("mine.py::row"): each["trend"] for each in entry["findings"]}


def verdicts(measurements):
    return {each["metric"]: each["verdict"] for each in measurements}


def test_a_run_of_nights(project):
    project.cases(CASES)
    assert project.run("record", NEW, "--cases", "cases", "-n1").code == 0
    quick = f"reference@{NEW}"  # it starts in a fraction of the time, and these cases never use it
    command = ("nightly", "--cases", "cases", "-n1", "--no-trials", "--no-speed")

    name_targets(project, subject=(quick, {"TONIGHT": "a=ill b=ill c=ill"}), other=("/bin/false", {}))
    first = run(project, *command, "other", "subject")
    other, subject = first.json["targets"]
    assert (first.code, other["exit_code"], trends(other)) == (1, 3, {"set-up": "new"})
    assert trends(subject) == {"[a]": "new", "[b]": "new", "[c]": "new"}

    name_targets(project, subject=(quick, {"TONIGHT": "a=ill b=worse d=randomly"}), other=(quick, {}))
    second = run(project, *command, "other", "subject", "--out", "out")
    other, subject = second.json["targets"]
    assert (second.code, other["exit_code"], trends(other)) == (1, 0, {"set-up": "recovered"})
    assert trends(subject) == {"[a]": "still-failing", "[b]": "new", "[c]": "recovered", "[d]": "flaky"}
    assert subject["findings"][0]["since"] == subject["previous"] == first.json["started"]
    assert subject["changed"][0].startswith("$TONIGHT ")
    assert "1 new, 1 flaky, 2 recovered, 1 still failing" in second.out.splitlines()[0]
    assert (project.folder / "out" / "summary.txt").read_text() == second.out
    counts = {"changed": 3, "same": 1}
    assert subject["past"] == [
        {"started": first.json["started"], "exit_code": 1, "counts": counts, "speed": []}
    ]
    assert "2 nights" in (project.folder / "out" / "report.html").read_text()

    hanging = project.folder.parent / "hanging"
    name_targets(project, subject=(quick, {"TONIGHT": f"b=hang mark={hanging}"}), other=(quick, {}))
    process = project.start(*command, "subject", "other", "--json", project.json_file)
    while not hanging.exists() and process.poll() is None:
        time.sleep(0.05)
    process.send_signal(signal.SIGTERM)
    third = project.finish(process)
    assert (third.code, third.json["unreached"]) == (130, ["other"])
    assert trends(third.json["targets"][0]) == {"[a]": "recovered", "[b]": "unchecked", "[d]": "unchecked"}
    assert project.leftovers() == []


@pytest.mark.matrix
def test_speed_flags_memory_and_is_not_fooled_by_doing_less(project):
    name_targets(project, hungry=planted("memory"), idle=planted("idle"))
    result = run(
        project, "speed", NEW, "hungry", "idle", "--rounds", "5", "-k", "pipeline or step or training"
    )
    grown, shirked = (pair["measurements"] for pair in result.json["pairs"])
    assert (result.code, verdicts(grown)["pipeline peak memory"]) == (1, "same"), result.out
    assert (grown[3]["verdict"], grown[3]["ratio"]) == ("regressed", pytest.approx(1.3, abs=0.05))
    assert all(each["interval"][0] <= each["ratio"] <= each["interval"][1] for each in grown)
    assert set(verdicts(shirked).values()) == {"not-run"}
    assert "gave 16 of 96 rows" in shirked[0]["reason"]
    assert "wrong losses" in shirked[2]["reason"]
    assert project.leftovers() == []


@pytest.mark.matrix
def test_a_nightly_regression_in_memory_stays_until_it_is_accepted(project):
    def night(target, *flags):
        name_targets(project, subject=target)
        result = run(project, "nightly", "subject", "-k", "string_column_type", "--rounds", "5", *flags)
        (entry,) = result.json["targets"]
        metric = "training peak memory"
        return verdicts(entry["speed"])[metric], trends(entry).get(f"speed: {metric}"), result.code

    assert night((NEW, {})) == ("baseline", None, 0)
    assert night(planted("memory")) == ("regressed", "new", 1)
    assert night(planted("memory"), "--accept-speed") == ("accepted", "recovered", 0)


@pytest.mark.matrix
def test_the_workloads_run_on_every_release(project):
    result = run(project, "speed", *RECORDED, "--rounds", "5", "-k", "pipeline or step or training")
    rounds = [each["rounds"] for pair in result.json["pairs"] for each in pair["measurements"]]
    assert rounds == [5] * 4 * (len(RECORDED) - 1), result.out


@pytest.mark.matrix
@pytest.mark.parametrize(("releases", "mode"), [((RECORDED[0], NEW), "pynative"), ((OLD, NEW), "graph")])
def test_the_operators_run_and_give_numpys_results(project, releases, mode):
    result = run(project, "speed", *releases, "--mode", mode, "--rounds", "5", "-k", "forward or backward")
    assert [each["rounds"] for each in result.json["pairs"][0]["measurements"]] == [5] * 32, result.out


@pytest.mark.matrix
def test_an_operator_that_does_less_is_not_timed_and_the_others_are(project):
    name_targets(project, idle=planted("idle"))
    result = run(project, "speed", NEW, "idle", "--rounds", "5", "-k", "relu or add")
    relu_forward, relu_backward, *added = result.json["pairs"][0]["measurements"]
    assert "wrong results" in relu_forward["reason"] and "wrong gradients" in relu_backward["reason"]
    assert [each["rounds"] for each in added] == [5, 5]


@pytest.mark.matrix
def test_speed_times_your_own_cases_and_needs_them_to_run(project):
    project.cases("@case\ndef works(): return 1\n@case\ndef fails(): return 1 / 0")
    result = run(project, "speed", NEW, NEW, "/bin/false", "--cases", "cases", "--rounds", "5")
    (works, fails), unstarted = (pair["measurements"] for pair in result.json["pairs"])
    assert (works["rounds"], fails["verdict"], "ZeroDivisionError" in fails["reason"]) == (5, "not-run", True)
    code = 1 if works["verdict"] == "regressed" else 3  # a busy machine may make it look slower
    assert (result.code, set(verdicts(unstarted).values())) == (code, {"not-run"})


@pytest.mark.matrix
def test_each_host_has_its_own_series_and_an_empty_shard_has_no_findings(project):
    command = ("nightly", f"reference@{NEW}", "-k", "string_column_type")
    hosts = ("--tx", "popen//id=good", "--tx", "popen//id=bad//python=/bin/false")
    result = run(project, *command, *hosts)
    by_machine = {entry["machine"]: entry for entry in result.json["targets"]}
    assert (result.code, by_machine["good"]["counts"], trends(by_machine["bad"])) == (
        3,
        {"same": 1},
        {"set-up": "new"},
    )
    result = run(project, *command, "--shard", "2/2")
    assert (result.code, result.json["targets"][0]["findings"]) == (0, [])
