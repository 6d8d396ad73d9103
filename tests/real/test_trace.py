"""`trace` around the user's script: its files, its options, its failures and its blind spots."""

import json
import shlex
import subprocess
import textwrap

import pytest

from harness import EXAMPLES, NEW, OLD, installed, snapshot

PRELUDE = """
import os, sys
import mindspore as ms
import numpy as np
from mindspore import nn
NEWER = ms.__version__.startswith("2.10.")
"""
LOOP = """
net = nn.Dense(3, 1, weight_init="ones", bias_init="zeros")
step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), nn.SGD(net.trainable_params(), 0.01))
def train(number):
    return step(ms.Tensor(np.full((2, 3), number % 7, "f")), ms.Tensor(np.ones((2, 1), "f")))
"""
FIT = """
data = ms.dataset.NumpySlicesDataset((x, x[:, :1]), ["x", "y"], shuffle=shuffle).batch(4)
model = ms.train.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params(), 0.1), metrics={"mae"})
model.train(2, data)
"""


def script(project, *parts, name="train.py"):
    return project.write(name, PRELUDE + "".join(map(textwrap.dedent, parts)))


def place(divergence):
    return divergence["stage"], divergence["step"]


def test_each_run_has_a_fresh_copy_of_the_project(project):
    project.write("pyproject.toml", '[tool.mscompat]\nlink = ["big data"]\n')
    project.write("big data/rows.txt", "3")
    project.write("runs/log.txt", "kept")
    project.write("pkg/__init__.py", "")
    checks = """
        assert sys.argv[1:4] == ["--steps", "é 1", "--"] and os.path.islink("big data")
        log = sys.argv[4].removeprefix("--log=")
        assert os.path.samefile(log, "runs/log.txt") and open(log).read() == "kept"
        open(log, "w").write("overwritten")
        for number in range(10**9):
            assert number <= int(open("big data/rows.txt").read())
            train(number)
    """
    script(project, LOOP, checks, name="pkg/train.py")
    before = snapshot(project.folder)
    words = [
        "python3",
        "-u",
        "-m",
        "pkg.train",
        "--steps",
        "é 1",
        "--",
        f"--log={project.folder}/runs/log.txt",
    ]
    result = project.run("trace", OLD, NEW, "--steps", "3", "--", *words)
    assert (result.code, result.json["last_agreed_step"]) == (0, 3), result.out
    assert [ending["stopped"] for ending in result.json["endings"]] == ["steps", "steps"]
    assert (snapshot(project.folder), project.leftovers()) == (before, [])
    assert shlex.split(result.json["rerun"]) == ["mscompat", "trace", OLD, NEW, "--steps", "3", "--", *words]


@pytest.mark.matrix
def test_a_crash_on_one_side_is_reported_with_the_last_step_that_agreed(project):
    script(
        project,
        LOOP,
        "for number in range(1, 9):\n    train(number)\n    if NEWER and number == 5: os.abort()",
    )
    result = project.run("trace", OLD, NEW, "--no-trials", "--", "train.py")
    found = result.json["first_divergence"]
    assert (result.code, found["kind"], found["step"], result.json["last_agreed_step"]) == (
        1,
        "failure",
        5,
        4,
    )
    assert f"fails on {NEW}: killed by SIGABRT" in result.out
    assert "The last step that agreed is 4." in result.out


def test_a_script_that_trains_nothing_is_not_called_the_same(project):
    project.write("train.py", "print('nothing')")
    result = project.run("trace", NEW, NEW, "train.py")
    assert (result.code, result.json["first_divergence"]) == (3, None)
    assert "no training step or evaluation was seen" in result.out


@pytest.mark.matrix
def test_an_error_is_tied_to_its_line_and_its_change(project):
    path = script(project, LOOP, "train(1), train(2)\nfrom mindspore import ms_function\ntrain(3)\n")
    result = project.run("trace", "2.0.0", NEW, "--", "train.py")
    found = result.json["first_divergence"]
    assert (result.code, found["changes"], result.json["last_agreed_step"]) == (1, ["ms-function-removed"], 2)
    assert "ms_function" in path.read_text().splitlines()[found["line"] - 1]


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("ending", "options", "code", "words"),
    [
        ("open('absent.csv')", [], 3, "ran to its end on neither target"),
        ("while NEWER: __import__('time').sleep(1)", ["--timeout", "40"], 1, "still running after 40 s"),
        ("for number in range(900): train(number)", ["--disk", "0.001"], 3, "reached its cap"),
        ("if NEWER: train(2)", [], 1, "only the second run has this"),
        ("if NEWER: net(ms.Tensor(np.ones((1, 3), 'f')))", [], 1, "only the second run has this call"),
        ("train(np.nan if NEWER else 2)", [], 1, "NaN or infinity in other places"),
        ("train(np.nan), train(2)", [], 0, "No divergence in 3 steps"),
        ("print('score', 1 + NEWER)", [], 1, "first divergence: eval, step 1, stdout line 1"),
        (
            "t = __import__('threading').Thread(target=train, args=[2 + NEWER]); t.start(); t.join()",
            [],
            1,
            "in thread",
        ),
        (
            "assert not NEWER or 'mscompat.probe.capture.hooks' not in sys.modules",
            [],
            3,
            "run again untraced",
        ),
    ],
    ids=[
        "both-fail",
        "hang",
        "cap",
        "more-steps",
        "more-calls",
        "nan",
        "both-nan",
        "output",
        "thread",
        "ours",
    ],
)
def test_other_ways_to_end(project, ending, options, code, words):
    script(project, LOOP, f"train(1)\n{ending}\n")
    result = project.run("trace", OLD, NEW, "--no-trials", *options, "--", "train.py")
    assert (result.code, words in result.out, project.leftovers()) == (code, True, []), result.out


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("stage", "unseeded"),
    [
        ("data", "shuffle = True"),
        ("data", "x = np.random.default_rng().random((16, 3), 'f')"),
        ("init", "net = nn.Dense(3, 1)"),
        ("forward", "net = nn.SequentialCell(nn.Dropout(p=0.5), net)"),
    ],
)
def test_an_unseeded_stage_is_named_and_can_be_seeded_from_outside(project, stage, unseeded):
    seeded = "x, shuffle = np.linspace(0, 1, 48, dtype='f').reshape(16, 3), False\n"
    script(project, seeded, "net = nn.Dense(3, 1, 'ones', 'zeros')\n", unseeded, FIT)
    result = project.run("trace", NEW, NEW, "--", "train.py")
    assert (result.code, result.json["first_divergence"], result.json["unseeded"]["stage"]) == (
        3,
        None,
        stage,
    )
    assert "--seed" in result.out
    assert project.run("trace", NEW, NEW, "--seed", "--steps", "5", "--", "train.py").code == 0


@pytest.mark.matrix
@pytest.mark.parametrize(("first", "mode"), [(OLD, "pynative"), ("2.0.0", "graph")])
def test_dropout_is_no_alarm_and_can_be_turned_off(project, first, mode):
    seeded = """
        ms.set_seed(1)
        x, shuffle = np.linspace(0, 1, 300, dtype="f").reshape(100, 3), False
        net = nn.SequentialCell(nn.Dropout(p=0.5), nn.Dense(3, 1, "ones", "zeros"))
    """
    script(project, seeded, FIT)
    if first == OLD:  # whether two runs agree is up to the clock
        result = project.run("trace", first, NEW, "--", "train.py")
        assert result.json["first_divergence"] is None, result.out
        assert result.json["identical"] or (result.code, "--no-dropout" in result.out) == (3, True)
    result = project.run("trace", first, NEW, "--mode", mode, "--no-dropout", "--", "train.py")
    assert (result.code, result.json["last_agreed_step"]) == (0, 50), result.out


@pytest.mark.matrix
@pytest.mark.parametrize("mode", ["pynative", "graph"])
def test_a_replay_looks_past_one_cause_for_the_next(project, mode):
    three_causes = """
        x, shuffle = np.linspace(0, 1 + NEWER, 48 + 12 * NEWER, dtype="f").reshape(-1, 3), False
        net = nn.Dense(3, 1, weight_init=0.5 + NEWER, bias_init="zeros")
    """
    script(project, three_causes, FIT, "net.bias.set_data(net.bias + NEWER)\nmodel.eval(data)\n")
    found = []
    for replay in ([], ["--replay", "data"], ["--replay", " Data, INIT"]):
        result = project.run("trace", OLD, NEW, "--no-trials", "--mode", mode, *replay, "--", "train.py")
        found.append(place(result.json["first_divergence"]))
    assert found == [("data", 1), ("init", 0), ("eval", 8)]


@pytest.mark.matrix
def test_shims_look_past_every_known_cause(project):
    result = project.run(
        "trace", "2.0.0", NEW, "--shims", "--", EXAMPLES / "training/diverging/default_init.py"
    )
    assert (result.code, result.json["last_agreed_step"]) == (0, 8), result.out


@pytest.mark.matrix
@pytest.mark.parametrize("mode", ["PYNATIVE", "GRAPH"])
@pytest.mark.parametrize(
    "pair",
    [
        ("2.0.0", "2.5.0.dev20250119"),
        ("2.6.0.dev20250323", OLD),
        ("2.7.1", "2.7.2"),
        ("2.8.0", "2.9.0"),
        (NEW, NEW),
    ],
    ids="-".join,
)
def test_tracing_changes_no_result(project, tmp_path, pair, mode):
    everything_random = f"""
        ms.set_context(mode=ms.{mode}_MODE)
        ms.set_seed(3)
        x, shuffle = np.random.rand(8, 3).astype("f"), True  # few steps, as Dropout repeats only five
        net = nn.SequentialCell(nn.Dense(3, 8), nn.BatchNorm1d(8), nn.Dropout(p=0.3), nn.Dense(8, 1))
    """
    report = """
        results = [model.eval(data), np.random.rand(), [p.asnumpy().tolist() for p in net.get_parameters()]]
        print(__import__("json").dumps(results), file=open(sys.argv[1], "a"))
    """
    path = script(project, everything_random, FIT, report)
    result = project.run("trace", *pair, "--no-trials", "--", "train.py", tmp_path / "traced")
    assert [ending["steps"] for ending in result.json["endings"]] == [4, 4], result.out
    assert "outside the project" in result.out
    for release in pair:
        subprocess.run([installed(release) / "bin/python", path, "plain"], cwd=tmp_path, check=True)
    plain, traced = ((tmp_path / name).read_text().splitlines() for name in ("plain", "traced"))
    assert list(map(json.loads, traced[:2])) == list(map(json.loads, plain))


@pytest.mark.parametrize("step", [43, pytest.param(50, marks=pytest.mark.matrix)], ids=["late", "last"])
def test_an_update_that_differs_between_two_readings_of_the_weights_gets_its_exact_step(project, step):
    once = f"""
        for number in range(1, 51):
            train(number)
            if NEWER and number == {step}:
                net.bias.set_data(net.bias + 0.5)
    """
    script(project, LOOP, once)
    result = project.run("trace", OLD, NEW, "--no-trials", "--no-origins", "--", "train.py")
    assert (result.code, place(result.json["first_divergence"])) == (1, ("update", step)), result.out
