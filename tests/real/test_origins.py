"""The layer, operator and line that `compare`, `check` and `trace` name, on real releases."""

import json
import re
import shutil
import signal
import subprocess
import tomllib

import pytest

from harness import EXAMPLES, NEW, OLD, Project, installed

ORIGINS = EXAMPLES / "origins"
FORWARD, BACKWARD = "forward", "backward"
# For each case of planted.py, its origins: the kind, cell, operator and pass, and some of the line's code.
PLANTED = {
    "two_faults_give_two_origins": [
        ("call", "act", "ops.leaky_relu", FORWARD, "self.act("),
        ("call", "steep", None, BACKWARD, "self.steep("),
    ],
    "an_operator_that_only_one_target_calls": [("call", "1", "Tensor.__mul__", FORWARD, "x * 1.001")],
    "an_operator_that_the_second_target_lacks": [("call", "1", "Tensor.__truediv__", FORWARD, "x / 3")],
    "a_gradient_that_stops": [("call", "1", "ops.stop_gradient", BACKWARD, "stop_gradient")],
    "a_loss_outside_any_layer": [("call", None, "ops.cross_entropy", BACKWARD, "cross_entropy")],
    "one_fault_after_another_in_post_processing": [
        ("call", None, "ops.clamp", FORWARD, "ops.clamp("),
        ("call", None, "Tensor.__lt__", FORWARD, "< 256"),
    ],
    "an_update_far_smaller_than_the_weights": [("call", None, "nn.SGD", FORWARD, "optimizer(")],
    "initial_weights": [("weights", "2", None, FORWARD, "network(")],
    "running_statistics": [("call", "1", "ops.BatchNorm", FORWARD, "network(")],
    "values_from_numpy": [("outside", "", None, FORWARD, "Tensor(images")],
    "a_stage_of_the_data": [("data", None, "Normalize", FORWARD, "data.map(transforms")],
    "the_order_of_the_data": [("data", None, None, FORWARD, "data.skip(")],
    "only_when_compiled": [("compiled", "1", "Tensor.__iadd__", FORWARD, "out += 1")],
    "inside_a_model_in_graph_mode": [("call", "1.act", "ops.Tanh", FORWARD, "self.act(")],
    "a_small_fault_in_graph_mode": [("call", "1", "ops.leaky_relu", FORWARD, "network(")],
    "a_new_error_in_a_layer": [("error", "1", "ops.div", FORWARD, "ops.div(")],
    "a_parameter_of_the_programs_own_layer": [("call", "1", "Tensor.__mul__", BACKWARD, "self.gain")],
    "rounding_beside_a_fault_is_no_origin": [("call", "4", "ops.AvgPool", FORWARD, "network(")],
    "a_fault_late_in_a_long_training": [("call", "1", "Tensor.__mul__", FORWARD, "* 1.05")],
    "layers_that_are_called_one_by_one": [("call", "1", "ops.leaky_relu", FORWARD, "layer(x)")],
    "a_step_cell_with_a_scaled_loss": [("call", "1", None, BACKWARD, "step(")],
    "a_gradient_of_a_gradient": [("call", None, "Tensor.__pow__", FORWARD, "slope(x) **")],
    "a_frozen_weight": [("call", None, "nn.Momentum", FORWARD, "optimizer(")],
    "nothing_of_mindspores": [],
    "the_same_call_on_another_line": [("call", "1", "ops.leaky_relu", FORWARD, "network(")],
    "a_layer_that_only_one_target_has": [("call", "0.extra", None, FORWARD, "self.extra(")],
    "in_mixed_precision": [("call", "2", "ops.leaky_relu", FORWARD, "network(")],
    "in_a_transformer": [("call", "0", "ops.gelu", FORWARD, "network(")],
    "written_in_place": [("call", None, "Tensor.__setitem__", FORWARD, "y[0] =")],
}
QUICK = [
    "two_faults_give_two_origins",
    "one_fault_after_another_in_post_processing",
    "a_stage_of_the_data",
    "only_when_compiled",
    "a_new_error_in_a_layer",
    "nothing_of_mindspores",
]
SCRIPTS = {
    "fast_gelu_gradient": [("call", "5", "ops.FastGeLU", BACKWARD, "net(x)")],
    "graph_residual_in_place": [("compiled", "", "Tensor.__iadd__", FORWARD, "out += 1")],
    "all_labels_ignored_gradient": [("call", None, "ops.cross_entropy", BACKWARD, "cross_entropy")],
    "clamp_integers_float_bound": [("call", None, "ops.clamp", FORWARD, "ops.clamp(")],
    "compare_with_out_of_range_int": [
        ("call", None, "ops.eq", FORWARD, "ops.eq("),
        ("call", None, "Tensor.__lt__", FORWARD, "labels < 256"),
    ],
    "floor_div_integer_scalar": [("error", None, "ops.div", FORWARD, "ops.div(")],
    "half_times_scalar_tensor": [("call", None, "Tensor.__mul__", FORWARD, "ms.float16")],
    "momentum_reassigned": [("call", None, "nn.SGD", FORWARD, "opt(grads)")],
}
IN_MODELS = tomllib.loads((EXAMPLES / "projects/planted_origins.toml").read_text())
FAULTY = f'[tool.mscompat.targets.faulty]\ntarget = "{NEW}"\nenv = {{ SLOPE = "0.3" }}\n'
BY_VARIABLE = """
    import os

    import mindspore as ms
    import numpy as np
    from mindspore import nn

    network = nn.SequentialCell(nn.Tanh(), nn.LeakyReLU(float(os.environ.get("SLOPE", 0.2))), nn.Sigmoid())
    network(ms.Tensor(np.linspace(-2, 2, 8), ms.float32))
"""


def assert_origins(origins, expected, folder):
    found = [(each["kind"], each["cell"], each["operator"], each["pass"]) for each in origins]
    assert found == [each[:4] for each in expected]
    for origin, (*_, code) in zip(origins, expected, strict=True):
        line = (folder / origin["file"]).read_text().splitlines()[origin["line"] - 1]
        assert (code in line, origin["text"]) == (True, line.strip())


def only_origins(result):
    (case,) = result.cases.values()
    return case["details"][0]["origins"]


def compare_planted(project, names, subtests):
    shutil.copy(ORIGINS / "planted.py", project.folder)
    only = [word for name in names for word in ("--only", f"planted.py::{name}")]
    result = project.run("compare", OLD, NEW, "--no-trials", "-n1", "--cases", "planted.py", *only)
    for name in names:
        with subtests.test(name):
            assert_origins(result.detail(f"planted.py::{name}")["origins"], PLANTED[name], project.folder)
    return result


@pytest.mark.matrix
def test_each_planted_fault_gets_its_origins_and_no_other(project, subtests):
    assert re.findall(r"@case\ndef (\w+)", (ORIGINS / "planted.py").read_text()) == list(PLANTED)
    compare_planted(project, [name for name in PLANTED if name not in QUICK], subtests)


def test_an_origin_has_its_call_its_values_and_its_network(project, subtests):
    result = compare_planted(project, QUICK, subtests)
    detail = result.detail("planted.py::one_fault_after_another_in_post_processing")
    clamp = detail["origins"][0]
    assert (clamp["file"], clamp["call"]) == ("planted.py", "ops.clamp(x0, 0, 255.0)")
    assert [each.split(" (")[0] for each in (*clamp["inputs"], clamp["before"], clamp["after"])] == [
        "x0: int32",
        "int32",
        "float32",
    ]
    tree = result.detail("planted.py::two_faults_give_two_origins")["layers"]
    assert [path for _, path, _ in tree] == [
        "",
        "first",
        "steep",
        "middle",
        "middle.dense",
        "middle.act",
        "act",
        "last",
    ]
    assert "no origin was found" in result.detail("planted.py::nothing_of_mindspores")["notes"][0]


@pytest.mark.matrix
@pytest.mark.parametrize("name", SCRIPTS)
def test_a_real_change_gets_its_origin(project, name):
    shutil.copy(next(EXAMPLES.glob(f"*/{name}.py")), project.folder)
    result = project.run("compare", OLD, NEW, "--no-trials", "--", f"{name}.py")
    assert result.code == 1
    assert_origins(only_origins(result), SCRIPTS[name], project.folder)


@pytest.mark.matrix
@pytest.mark.parametrize("name", ["fast_gelu_gradient", "momentum_reassigned"])
def test_trace_names_the_origin_and_not_its_victim(project, name):
    shutil.copy(next(EXAMPLES.glob(f"*/{name}.py")), project.folder)
    result = project.run("trace", OLD, NEW, "--no-trials", "--", f"{name}.py")
    found = result.json["first_divergence"]
    assert_origins(found["origins"], SCRIPTS[name], project.folder)
    assert found["suspects"] == [
        "fast-gelu-gradient-is-finite" if "gelu" in name else "replaced-setting-reads-freed-memory"
    ]


@pytest.mark.matrix
def test_a_fault_in_one_step_of_many_is_found(project):
    project.write(
        "train.py",
        """
        import os

        import mindspore as ms
        import numpy as np
        from mindspore import nn

        rng = np.random.RandomState(0)
        ms.set_seed(1)
        network = nn.SequentialCell(nn.Dense(4, 8), nn.LeakyReLU(), nn.Dense(8, 1))
        optimizer = nn.SGD(network.trainable_params(), 0.01)
        gradient = ms.grad(lambda x: (network(x) ** 2).mean(), None, optimizer.parameters)
        for step in range(1, 601):
            network[1].alpha = float(os.environ.get("SLOPE", 0.2)) if step == 500 else 0.2
            optimizer(gradient(ms.Tensor(rng.randn(4, 4), ms.float32)))
        """,
    )
    project.write("pyproject.toml", FAULTY)
    origins = only_origins(project.run("compare", NEW, "faulty", "--", "train.py"))
    assert [(each["cell"], each["pass"]) for each in origins] == [("1", FORWARD)]


@pytest.mark.matrix
def test_check_gets_the_layer_from_the_release_that_recorded_the_goldens(project):
    project.write("run.py", BY_VARIABLE)
    project.write("pyproject.toml", FAULTY)
    assert project.run("record", NEW, "--this-machine", "--", "run.py").code == 0
    assert [each["cell"] for each in only_origins(project.run("check", "faulty", "--", "run.py"))] == ["1"]
    result = project.run("check", "faulty", "--no-origins", "--", "run.py")
    assert (result.code, only_origins(result)) == (1, [])


# Rounding decides whether the gradient passes the ReLU.
AT_A_THRESHOLD = """
    import json
    import os

    import mindspore as ms
    import numpy as np
    from mindspore import nn

    with open(os.environ["MSCOMPAT_JOB"]) as job:
        if json.load(job)["capture"]["following"] and "FAILS_IN_SEARCH" in os.environ:
            raise SystemExit(5)

    class Gate(nn.Cell):
        def __init__(self):
            super().__init__()
            self.weight = ms.Parameter(ms.Tensor([1.1] + [2.3] * 2000, ms.float32))
            self.scale = ms.Tensor([1 + 2**-22 if "SLOPE" in os.environ else 1], ms.float32)
            self.act = nn.ReLU()

        def construct(self, x):
            return self.act(x * self.scale * self.weight - float(np.float32(1.1))).sum()

    network = Gate()
    optimizer = nn.SGD(network.trainable_params(), 0.01)
    optimizer(ms.grad(network, None, optimizer.parameters)(ms.Tensor(np.ones(2001), ms.float32)))
"""


@pytest.mark.matrix
@pytest.mark.parametrize("command", ["compare", "trace"])
def test_a_jump_in_gradients_is_excused_only_by_a_whole_search(project, command):
    project.write("run.py", AT_A_THRESHOLD)
    project.write("pyproject.toml", FAULTY)
    words = command, NEW, "faulty", "--no-trials", "--no-origins", "--", "run.py"
    assert project.run(*words).code == 0
    project.env["FAILS_IN_SEARCH"] = "1"
    result = project.run(*words)
    assert (result.code, "the search for origins ended early" in result.out) == (3, True)


@pytest.mark.matrix
@pytest.mark.parametrize("recorded_beyond", [False, True])  # the nudges must cross from either side
def test_goldens_alone_do_not_excuse_a_jump_in_gradients(project, recorded_beyond):
    project.write("run.py", AT_A_THRESHOLD)
    if recorded_beyond:
        project.env["SLOPE"] = "1"
    assert project.run("record", NEW, "--this-machine", "--", "run.py").code == 0
    if not project.env.pop("SLOPE", None):
        project.env["SLOPE"] = "1"
    result = project.run("check", NEW, "--", "run.py")
    assert (result.code, "goldens hold no layers" in result.out) == (3, True)


@pytest.mark.matrix
def test_between_modes(project):
    source = (ORIGINS / "graph_residual_in_place.py").read_text()
    project.write("run.py", source.replace("ms.set_context(mode=ms.GRAPH_MODE)", ""))
    project.write("pyproject.toml", f'[tool.mscompat.targets.graph]\ntarget = "{NEW}"\nmode = "graph"\n')
    expected = SCRIPTS["graph_residual_in_place"]
    assert_origins(
        only_origins(project.run("compare", NEW, "graph", "--", "run.py")), expected, project.folder
    )
    assert project.run("record", NEW, "--this-machine", "--", "run.py").code == 0
    result = project.run("check", "graph", "--against", "cpu-pynative", "--", "run.py")
    assert_origins(only_origins(result), expected, project.folder)


@pytest.mark.matrix
def test_in_a_child_process_and_in_a_test(project):
    shutil.copy(ORIGINS / "clamp_integers_float_bound.py", project.folder / "child.py")
    project.write("run.sh", "python child.py\n")
    (origin,) = only_origins(project.run("compare", OLD, NEW, "--no-trials", "--", "run.sh"))
    assert (origin["operator"], origin["stream"]) == ("ops.clamp", "child.py")
    project.write("test_it.py", "def test_it():\n    import child\n")
    (origin,) = only_origins(project.run("compare", OLD, NEW, "--no-trials", "--pytest", "test_it.py"))
    assert (origin["operator"], origin["file"]) == ("ops.clamp", "child.py")


@pytest.mark.matrix
def test_a_crash_is_placed(project):
    project.write(
        "run.py",
        """
        import ctypes

        import mindspore as ms
        from mindspore import nn

        class Fragile(nn.Cell):
            def construct(self, x):
                if ms.__version__ != "2.7.0":
                    ctypes.string_at(0)
                return x

        nn.SequentialCell(nn.Tanh(), Fragile())(ms.Tensor([1.0]))
        """,
    )
    (origin,) = only_origins(project.run("compare", OLD, NEW, "--no-trials", "--", "run.py"))
    assert (origin["kind"], origin["cell"], "SIGSEGV" in origin["detail"]) == ("error", "1", True)


@pytest.mark.matrix
@pytest.mark.parametrize(("command", "number"), [("compare", signal.SIGINT), ("trace", signal.SIGTERM)])
def test_a_signal_in_the_search_keeps_the_verdict(project, command, number):
    shutil.copy(ORIGINS / "fast_gelu_gradient.py", project.folder)
    process = project.start(command, OLD, NEW, "--no-trials", "--", "fast_gelu_gradient.py")
    assert any("recording each layer" in line for line in process.stderr)
    process.send_signal(number)
    result = project.finish(process)
    assert (result.code, result.json["interrupted"], project.leftovers()) == (130, True, [])
    assert result.json["first_divergence"] if command == "trace" else result.json["counts"] == {"changed": 1}
    assert "the search for origins was interrupted" in json.dumps(result.json)


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("models"))
    shutil.copytree(EXAMPLES / "projects", project.folder, dirs_exist_ok=True)
    project.env["ONEDNN_MAX_CPU_ISA"] = "AVX2"  # with AVX-512, convolutions are far slower on the new release
    subprocess.run([installed(NEW) / "bin/python", "make_data.py"], cwd=project.folder, check=True)
    return project


@pytest.mark.matrix
@pytest.mark.parametrize("name", ["norm_gradient", "healthy_resnet"])
def test_compare_sees_a_fault_that_is_no_larger_than_a_nudge_across_a_threshold(models, name):
    requirements = EXAMPLES / "projects/requirements-mindcv.txt"
    words = "-r", requirements, "--no-trials", "--no-cost", "--", "planted_origins.py", name
    result = models.run("compare", OLD, NEW, *words)
    planted = [each["cell"] for each in IN_MODELS[name]["faults"]]
    (case,) = result.cases.values()
    assert (result.code, [each["cell"] for each in case["details"][0].get("origins", [])]) == (
        len(planted),
        planted,
    )


@pytest.mark.matrix
@pytest.mark.parametrize("name", [name for name, plan in IN_MODELS.items() if plan["faults"]])
def test_faults_in_mindcv_and_mindyolo_get_exactly_their_origins(models, name):
    plan = IN_MODELS[name]
    requirements = EXAMPLES / f"projects/requirements-mind{'yolo' if 'yolo' in plan['model'] else 'cv'}.txt"
    result = models.run(
        "trace", OLD, NEW, "-r", requirements, "--no-trials", "--", "planted_origins.py", name
    )
    found = sorted((each["cell"], each["pass"]) for each in result.json["first_divergence"]["origins"])
    assert found == sorted((each["cell"], each["pass"]) for each in plan["faults"]), result.out


@pytest.mark.matrix
def test_a_small_gap_in_training_is_placed_from_the_oldest_release(project):
    """Its nudged run replaces every tensor that it taps, from the first one on."""
    program = """
        import mindspore as ms
        import numpy as np
        from mindspore import nn

        random = np.random.default_rng(0)

        def drawn(*shape):
            return ms.Tensor(random.normal(size=shape), ms.float32)

        net = nn.SequentialCell(nn.Dense(8, 8, drawn(8, 8), drawn(8)), nn.Tanh())
        step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), nn.SGD(net.trainable_params(), 0.001))
        for _ in range(3):
            print(step(drawn(32, 8), drawn(32, 8)))
        """
    project.write("program.py", program)
    result = project.run("compare", "2.0.0", NEW, "--no-trials", "--", "program.py")
    assert [each["cell"] for each in result.detail("$ program.py")["origins"]] == ["1"]
    assert "could not measure" not in result.out
