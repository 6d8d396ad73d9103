"""`reduce` on real releases. The slow tests run each reproducer again, with no mscompat."""

import ast
import json
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from harness import EXAMPLES, NEW, OLD, Project, copy_of, installed
from mscompat.changes.releases import RECORDED

ORIGINS, PROGRAMS = EXAMPLES / "origins", EXAMPLES / "reduce"
OBSERVED = json.loads((ORIGINS / "observed.json").read_text())
MOMENTUM = EXAMPLES / "faults" / "momentum_reassigned.py"
NO_RELEASES = ("--bisect", "none")
matrix = pytest.mark.matrix


def start(project, *arguments, targets=(OLD, NEW)):
    return project.start("reduce", *targets, "--out", "out", "--json", project.json_file, *arguments)


def reduce(project, *arguments, targets=(OLD, NEW)):
    return project.finish(start(project, *arguments, targets=targets))


def reduce_file(project, path, *options, words=(), targets=(OLD, NEW)):
    shutil.copy(path, project.folder)
    return reduce(project, *options, "--", path.name, *words, targets=targets)


def scripts_of(result, targets=(OLD, NEW)):
    """The reproducers, once each has been seen to stand alone and to differ."""
    assert result.code == 1, result.out + result.err
    assert result.json["reproducer"] == result.json["reproducers"][0]["path"]
    environments = [each if isinstance(each, Path) else installed(each) for each in targets]
    scripts = []
    for path in (Path(each["path"]) for each in result.json["reproducers"]):
        scripts.append(script := path.read_text())
        assert len(script.splitlines()) <= 30, script
        imports = (
            node for node in ast.walk(ast.parse(script)) if isinstance(node, ast.Import | ast.ImportFrom)
        )
        modules = {getattr(node, "module", None) or node.names[0].name for node in imports}
        assert {each.partition(".")[0] for each in modules} <= {"mindspore", "numpy", "os", "tempfile"}
        runs = (
            subprocess.run([each / "bin/python", path], cwd=path.parent, capture_output=True)
            for each in environments
        )
        assert len({(each.returncode, each.stdout) for each in runs}) == 2, script
    return scripts


def test_a_gradient_deep_in_a_network(project):
    project.write("out/reproducer.py", "mine")
    project.cases(
        """
        import mindspore as ms
        from mindspore import nn

        @case
        def private_gradient():
            first = nn.Dense(3, 4, weight_init="ones", bias_init=ms.Tensor([0, -117.5, 0, 0], ms.float32))
            network = nn.SequentialCell(first, nn.FastGelu(), nn.Tanh())
            return ms.grad(network)(ms.Tensor([[0.25, 1.5, -2.75]] * 2, ms.float32))
        """
    )
    result = reduce(project, *NO_RELEASES, "--cases", "cases")
    assert result.code == 1, result.out + result.err
    script = Path(result.json["reproducer"]).read_text()
    assert "nn.FastGelu()" in script and "Dense" not in script and "[-100.0]" in script
    (reproducer,) = result.json["reproducers"]
    assert reproducer["outputs"][0] == "[nan]" and not reproducer["has_users_values"]
    assert (project.folder / "out/reproducer.py").read_text() == "mine"
    report = Path(reproducer["bug_report"]).read_text()
    assert report.startswith("# The gradient of `nn.FastGelu` differs") and script in report
    assert not any(each in report for each in (str(project.folder), socket.gethostname(), "private"))
    combined = project.run("report", "out", "--out", "page")
    assert combined.code == 1 and "nn.FastGelu()" in (project.folder / "page/report.html").read_text()
    assert not project.leftovers()


@matrix
@pytest.mark.parametrize("name", sorted(OBSERVED))
def test_the_first_release_agrees_with_what_was_observed(project, name):
    result = reduce_file(project, ORIGINS / f"{name}.py")
    scripts_of(result)
    observed = OBSERVED[name]
    for reproducer in result.json["reproducers"]:
        behaviours = {each["release"]: each["behaviour"] for each in reproducer["releases"]}
        for release, seen in observed.items():
            assert behaviours[release] == ("old" if seen == observed[OLD] else "new")
        assert reproducer["first_release"] == next(each for each, how in behaviours.items() if how == "new")
        assert not reproducer["has_users_code"]
    assert result.json["first_release"] == result.json["reproducers"][0]["first_release"]


@matrix
def test_the_origin_is_reduced_and_not_its_victim(project):
    result = reduce_file(project, ORIGINS / "fast_gelu_gradient.py")
    (script,) = scripts_of(result)
    assert "nn.FastGelu()" in script and "Dense" not in script and result.json["first_release"] == "2.7.1"


@matrix
def test_an_attribute_of_the_optimizer_and_a_result_that_is_garbage(project):
    result = reduce_file(project, MOMENTUM)
    (script,) = scripts_of(result)
    assert "optimizer.momentum = " in script and result.json["first_release"] == "2.7.1"


@matrix
def test_the_targets_in_the_other_order_and_the_fewest_releases(project):
    path = ORIGINS / "clamp_integers_float_bound.py"
    result = reduce_file(project, path, "--bisect", "fewest", targets=(NEW, OLD))
    assert result.json["first_release"] == "2.9.0"
    assert "2.7.1" not in [each["release"] for each in result.json["reproducers"][0]["releases"]]


@matrix
def test_a_revert_after_the_later_target(project):
    result = reduce(project, "--only", "records/writing.py::page_can_be_closed", targets=("2.8.0", "2.9.0"))
    scripts_of(result, ("2.8.0", "2.9.0"))
    assert (result.json["first_release"], result.json["reverted_in"]) == ("2.9.0", NEW)


@matrix
def test_a_release_that_cannot_be_installed_is_skipped(project):
    path, targets = EXAMPLES / "scripts/batchnorm_moving_variance.py", ("2.0.0", OLD)
    for release in ("2.0.0", "2.5.0.dev20250119", OLD):
        installed(release)
    project.env["UV_OFFLINE"] = "1"  # so that 2.2.14 and 2.4 cannot be had, whatever the index holds
    result = reduce_file(project, path, "--bisect", "fewest", targets=targets)
    (reproducer,) = result.json["reproducers"]
    assert "moving_variance" in scripts_of(result, targets)[0] and not reproducer["has_users_code"]
    assert result.json["first_release"] == "2.5.0.dev20250119"
    assert "it may have come earlier, as 2.2.14, 2.4.0, 2.4.10 could not show it" in result.out


@pytest.fixture(scope="module")
def faulty_build(tmp_path_factory):
    environment = tmp_path_factory.mktemp("faulty") / "environment"
    package = copy_of(NEW, environment) / "mindspore"
    shutil.copy(PROGRAMS / "faulty_build.py", package)
    with (package / "__init__.py").open("a") as file:
        file.write("\nimport mindspore.faulty_build\n")
    return environment


@matrix
@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("layers.py conv", "nn.Conv2d(1, 1, 1, stride=2)"),
        ("layers.py groups", "nn.GroupNorm("),
        ("layers.py average", "moving_mean"),
        ("layers.py lstm", "nn.LSTM(1, 1"),
        ("layers.py attention", "nn.MultiheadAttention(1, 1"),
        ("layers.py optimizer", "nn.AdamWeightDecay("),
        ("layers.py weights", "XavierUniform"),
        ("layers.py crash", "nn.Softsign()"),
        ("pipeline.py", "vision.Normalize("),
    ],
)
def test_a_fault_in_mindspores_python_code(project, faulty_build, command, shown):
    name, *words = command.split()
    result = reduce_file(project, PROGRAMS / name, words=words, targets=(NEW, faulty_build))
    script = "".join(scripts_of(result, (NEW, faulty_build)))
    assert shown in script and "PrivateNet" not in script and result.json["first_release"] is None
    assert str(faulty_build) not in Path(result.json["reproducers"][0]["bug_report"]).read_text()


@matrix
def test_a_fault_in_ones_own_build_is_not_laid_on_the_release(project, faulty_build):
    result = reduce_file(project, PROGRAMS / "layers.py", words=["groups"], targets=("2.9.0", faulty_build))
    assert result.code == 1 and result.json["first_release"] is None
    assert "it comes with your own build" in result.out


@matrix
@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("data.map(self.scale, ['x'], column_order=self.order)", "column_order=None"),
        ("import mindspore.dataset.vision.c_transforms as vision", "c_transforms"),
    ],
)
def test_a_line_that_fails_in_a_package_of_the_project(project, line, shown):
    project.write("private/__init__.py", "")
    project.write(
        "private/loading.py",
        f"""
        import mindspore.dataset as ds

        class Loader:
            order = None

            def scale(self, x):
                return 2 * x

            def load(self, path):
                data = ds.NumpySlicesDataset({{"x": [int(each) for each in open(path)]}})
                {line}
                return data
        """,
    )
    project.write("numbers.txt", "4711\n")
    project.write("run.py", "import private.loading as l\nprint(len(l.Loader().load('numbers.txt')))")
    result = reduce(project, *NO_RELEASES, "--", "run.py")
    (script,) = scripts_of(result)
    assert shown in script and not any(each in script for each in ("Loader", "self", "4711"))
    assert not result.json["reproducers"][0]["has_users_code"]


@matrix
def test_what_no_call_shows_is_left_as_the_users_own_lines(project):
    kept = project.write("kept/file", "")
    project.write(
        "freeze.py",
        f"""
        import shutil
        from mindspore import nn

        def main():
            folder = {str(kept.parent)!r}
            folder += "/absent"
            shutil.rmtree(folder, ignore_errors=True)
            unrelated, layer = nn.Conv2d(3, 8, 3), nn.Dense(20, 10)
            layer.weight.data.requires_grad = False
            print([each.name for each in layer.trainable_params()])

        main()
        """,
    )
    result = reduce(project, *NO_RELEASES, "--", "freeze.py")
    (script,) = scripts_of(result)
    assert "nn.Dense(1, 1)" in script and "Conv2d" not in script and kept.exists()
    assert "left of the program's own" in Path(result.json["reproducers"][0]["bug_report"]).read_text()


@matrix
@pytest.mark.parametrize("version", ["ms.__version__", "vars(ms)['__version__']"])
def test_a_branch_on_the_version_is_the_projects_own(project, version):
    project.write(
        "branch.py",
        f"""
        import mindspore as ms

        slope = 0.1 if {version} == "2.7.0" else 0.3
        print(ms.nn.LeakyReLU(slope)(ms.Tensor([-1.0])))
        """,
    )
    result = reduce(project, "--", "branch.py")
    assert (result.code, result.json["reproducer"]) == (3, None)
    assert "lies in the project's own code" in result.out and not list(project.folder.glob("out/*.py"))


@matrix
def test_no_difference_leaves_nothing_to_reduce(project):
    project.write("same.py", "import mindspore as ms\nprint(ms.Tensor([1.0]) + 1)")
    result = reduce(project, "--", "same.py")
    assert (result.code, result.json["reproducer"], result.json["verdict"]) == (0, None, "same")


@matrix
@pytest.mark.parametrize(
    "choice",
    [
        ("--cases", "cases", "--only", "mine.py::clamped"),
        ("--pytest", "test_mine.py", "--only", "test_mine.py::test_clamped"),
        ("--only", "model/tensors.py::gradient_through_parameter_data"),
    ],
    ids=["case", "test", "bundled"],
)
def test_a_case_chosen_with_only(project, choice):
    clamp = "ms.ops.clamp(ms.Tensor([300], ms.int32), 0, 255.0)"
    project.cases(f"import mindspore as ms\n@case\ndef clamped():\n    return {clamp}")
    project.write(
        "test_mine.py", f"import mindspore as ms\ndef test_clamped(observe):\n    observe('y', {clamp})"
    )
    scripts_of(reduce(project, *NO_RELEASES, *choice))


@matrix
@pytest.mark.parametrize("how", ["graph", "jit"])
def test_compiled_code_with_layers_in_it(project, how):
    result = reduce_file(project, PROGRAMS / "compiled.py", *NO_RELEASES, words=[how])
    (script,) = scripts_of(result)
    assert "+=" in script and ("GRAPH_MODE" in script) == (how == "graph") and "Private" not in script
    assert not result.json["reproducers"][0]["has_users_code"]


@matrix
def test_shrinking_compiled_code_keeps_its_first_release(project):
    path = ORIGINS / "graph_residual_in_place.py"
    result = reduce_file(project, path, "--bisect", "fewest")
    assert "+=" in scripts_of(result)[0]
    first = RECORDED.index(result.json["first_release"])
    pythons = (installed(each) / "bin/python" for each in RECORDED[first - 1 : first + 1])
    printed = [
        subprocess.run([each, path], cwd=project.folder, capture_output=True).stdout for each in pythons
    ]
    assert printed == [b"[1.0, 5.0]\n", b"[2.0, 6.0]\n"]


@matrix
def test_between_two_modes(project):
    targets = "".join(f"{mode} = {{target = '{NEW}', mode = '{mode}'}}\n" for mode in ("pynative", "graph"))
    project.write("pyproject.toml", f"[tool.mscompat.targets]\n{targets}")
    project.write(
        "modes.py", (ORIGINS / "graph_residual_in_place.py").read_text().replace("ms.set_context", "dict")
    )
    result = reduce(project, "--", "modes.py", targets=("pynative", "graph"))
    (reproducer,) = result.json["reproducers"]
    assert result.code == 1 and not reproducer["has_users_code"] and "+=" in reproducer["script"]
    assert "in graph mode" in reproducer["script"] and "GRAPH_MODE" not in reproducer["script"]


@matrix
@pytest.mark.parametrize("moment", ["as a plain script", "starting 2.8.0"])
def test_a_signal_keeps_what_there_is(project: Project, moment):
    shutil.copy(ORIGINS / "clamp_integers_float_bound.py", project.folder / "clamp.py")
    process = start(project, "--", "clamp.py")
    next(line for line in process.stderr if moment in line)
    process.send_signal(signal.SIGTERM)
    result = project.finish(process)
    assert result.code == 130 and "ops.clamp(" in Path(result.json["reproducer"]).read_text()
    assert (result.json["reproducers"][0]["verdict"] is None) == (moment == "as a plain script")
    assert not project.leftovers()
