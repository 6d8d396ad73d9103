"""Slowdowns from end to end. They are sleeps far above the threshold, so no test needs a quiet machine."""

import signal

import pytest

from harness import NEW, OLD

SETTINGS = """
    [tool.mscompat.targets.slowed]
    target = "{release}"
    env.SLOWED = "1"
"""
ACCEPTED = """
    [[tool.mscompat.accept]]
    case = "mine.py::{}"
    difference = "{}"
    versions = ">=2.8"
    reason = "known"
"""
NETWORK = """
    import os, time
    import mindspore as ms, numpy as np
    from mindspore import nn

    class Body(nn.Cell):
        def __init__(self, seconds=0, megabytes=0):
            super().__init__()
            self.costs = (seconds, megabytes) if "SLOWED" in os.environ else (0, 0)

        def construct(self, x):
            time.sleep(self.costs[0])
            np.ones(self.costs[1] * 10**6, np.uint8)
            return x * 2

    class LateGradient(Body):
        def construct(self, x):
            return x * 2

        def bprop(self, x, out, gradient):
            time.sleep(self.costs[0])
            return (gradient * 2,)

    class Net(nn.Cell):
        def __init__(self, body):
            super().__init__()
            self.stem, self.body, self.head = nn.Dense(4, 4, "ones", "zeros"), body, nn.ReLU()

        def construct(self, x):
            return self.head(self.body(self.stem(x))).sum()

    X = ms.Tensor(np.ones((2, 4), "f"))
"""


@pytest.fixture
def slowed(project):
    project.write("pyproject.toml", SETTINGS.format(release=NEW))
    project.write("cases/network.py", NETWORK)
    return project


def places(cost):
    return [(each["cell"], each["pass"], each["text"]) for each in cost["origins"]]


def test_a_slower_and_a_larger_case_are_named_and_can_be_accepted(slowed):
    slowed.cases("""
        from network import Body, Net, X

        @case
        def slower(): return Net(Body(seconds=1.2))(X)

        @case
        def larger(): return Net(Body(megabytes=200))(X)

        @case
        def neither(): return Net(Body())(X)
    """)
    accepted = ACCEPTED.format("larger", "711dc15f:7c35d8b9") + ACCEPTED.format(
        "neither", "737b2166:eaca2afd"
    )
    slowed.write("pyproject.toml", SETTINGS.format(release=NEW) + accepted)
    result = slowed.run("compare", NEW, "slowed", "--cases", "cases", "-n1")
    slower, larger, neither = (result.detail(f"mine.py::{each}") for each in ("slower", "larger", "neither"))
    assert (result.code, set(result.verdicts.values()), neither["cost"]) == (1, {"same"}, None), result.out
    assert (slower["cost"]["measure"], slower["fingerprint"]) == ("time", "737b2166:eaca2afd")
    assert places(slower["cost"]) == [("body", "forward", "time.sleep(self.costs[0])")]
    memory = next(each for each in (larger["cost"], larger.get("other_cost")) if each["measure"] == "memory")
    assert (memory["after"] - memory["before"], memory["accepted"]) == (pytest.approx(200, abs=20), "known")
    assert result.cases["mine.py::neither"]["stale"] == []


@pytest.mark.matrix
@pytest.mark.parametrize("release", ["2.0.0", OLD, NEW])
def test_speed_gives_a_commands_table_by_layer(slowed, release):
    slowed.write("pyproject.toml", SETTINGS.format(release=release))
    program = "from cases.network import *\nprint(ms.grad(Net(LateGradient(seconds=2)))(X))"
    slowed.write("train.py", program)
    result = slowed.run(
        "speed", release, "slowed", "--json", slowed.json_file, "--out", "../out", "--", "train.py"
    )
    (pair,) = result.json["pairs"]
    assert (result.code, pair["measurements"][1]["verdict"]) == (1, "regressed"), result.out
    assert {each["cell"] for each in pair["layers"]} >= {"", "stem", "body", "head"}
    worst = (None, "gradient") if release == "2.0.0" else ("body", "LateGradient")  # 2.0.0 has no hooks
    assert [(each["cell"], each["type"]) for each in (pair["layers"][0], *pair["origins"])] == [worst] * 2
    for text in (result.out, (slowed.folder.parent / "out/report.html").read_text()):
        assert "Net.stem (Dense)" in text


@pytest.mark.matrix
def test_speed_writes_the_table_that_it_has_when_it_is_stopped(slowed):
    slowed.write("predict.py", "from cases.network import *\nprint(Net(Body(seconds=2))(X))")
    process = slowed.start("speed", NEW, "slowed", "--json", slowed.json_file, "--", "predict.py")
    assert any("run 2" in line for line in process.stderr)
    process.send_signal(signal.SIGTERM)
    result = slowed.finish(process)
    (pair,) = result.json["pairs"]
    assert (result.code, pair["layers"][0]["cell"]) == (130, "body")
    assert {each["verdict"] for each in pair["measurements"]} == {"inconclusive"}
    assert slowed.leftovers() == []


@pytest.mark.matrix
def test_what_is_not_the_programs_cost(slowed):
    """A slow import of an installed package, another mode, and a switch each keep the same sleep quiet."""
    slowed.write("site-packages/heavy/part.py", "")
    slow_import = "import os, time\ntime.sleep(2 if 'SLOWED' in os.environ else 0)\nfrom . import part"
    slowed.write("site-packages/heavy/__init__.py", slow_import)
    slowed.write("imports.py", "import sys\nsys.path.append('site-packages')\nimport heavy\nprint(1)")
    slowed.write("own/part.py", "")
    slowed.write("own/__init__.py", slow_import)
    slowed.write("sleeps.py", "import own\nprint(1)")

    def exit_code(*arguments):
        return slowed.run("compare", NEW, "slowed", "--no-origins", *arguments).code

    assert (exit_code("--", "sleeps.py"), exit_code("--", "imports.py")) == (1, 0)
    assert exit_code("--no-cost", "--", "sleeps.py") == 0
    slowed.write("pyproject.toml", SETTINGS.format(release=NEW) + '    mode = "graph"')
    assert exit_code("--", "sleeps.py") == 0


@pytest.mark.matrix
def test_a_slower_test_and_a_slower_child_process_are_named(slowed):
    slowed.write(
        "cases/test_it.py", "from network import *\ndef test_it(): assert Net(Body(seconds=2))(X) == 64"
    )
    slowed.write("predict.py", "from cases.network import *\nprint(Net(Body(seconds=2))(X))")
    slowed.write("run.sh", "python predict.py")
    for arguments in (["--pytest", "cases/test_it.py"], ["--", "run.sh"]):
        result = slowed.run("compare", NEW, "slowed", *arguments)
        (case,) = result.cases.values()
        assert places(case["details"][0]["cost"]) == [("body", "forward", "time.sleep(self.costs[0])")]


@pytest.mark.matrix
def test_a_network_that_is_slower_only_when_compiled_is_named_as_a_whole(slowed):
    program = """
        from cases.network import *
        executor = type(ms.common.api._cell_graph_executor)
        if "SLOWED" in os.environ:
            executor.run = lambda *given, run=executor.run, **named: time.sleep(2) or run(*given, **named)
        ms.set_context(mode=ms.GRAPH_MODE)
        print(Net(nn.ReLU())(X))
    """
    slowed.write("predict.py", program)
    cost = slowed.run("compare", NEW, "slowed", "--", "predict.py").detail("$ predict.py")["cost"]
    assert [(each["type"], each["line"]) for each in cost["origins"]] == [("Net", 4)]
    assert cost["notes"] == ["its layers do not show the rise when they run uncompiled"]
