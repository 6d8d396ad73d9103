"""Each kind of target, and what goes wrong in setting one up."""

import os
import subprocess
import sys

import pytest

from harness import NEW, OLD, copy_of, installed, snapshot
from local_index import make_wheel

ONE_CASE = ["--only", "dataset/batching.py::remainder[kept]"]


@pytest.fixture
def own_cache(project):
    """For environments that no later run would use again."""
    project.env["MSCOMPAT_HOME"] = str(project.folder / "home")
    yield project.folder / "home" / "envs"
    project.run("envs", "remove", "--all")


def test_a_release_has_bytecode():
    assert list(installed(NEW).glob("lib/python*/site-packages/mindspore/__pycache__/__init__.*.pyc"))


@pytest.mark.matrix
def test_a_users_interpreter_is_used_and_left_untouched(project):
    site_packages = copy_of(NEW, project.folder / "env")
    (site_packages / "sitecustomize.py").write_text("import builtins; builtins.CUSTOMIZED = True")
    project.write("s/a.py", "import mindspore; print(CUSTOMIZED, mindspore.__version__)")
    before = snapshot(project.folder)
    result = project.run("compare", "env", "env/bin/python", "--scripts", "s")
    assert (result.code, result.summary("a.py")) == (0, f"printed 'True {NEW}'")
    assert result.json["targets"][0]["location"] == str(site_packages / "mindspore")
    assert snapshot(project.folder) == before


def test_importing_another_mindspore_is_an_error(project):
    other = next(installed(OLD).glob("lib/python*/site-packages"))
    project.write(
        "pyproject.toml", f"[tool.mscompat.targets.mixed]\ntarget = '{NEW}'\nenv.PYTHONPATH = '{other}'"
    )
    result = project.run("compare", f"golden@{NEW}", "mixed", *ONE_CASE)
    assert (result.code, list(result.json["counts"])) == (3, ["not-run"])
    assert f"mismatch: expected MindSpore {NEW}, but imported MindSpore {OLD}" in result.out


@pytest.mark.parametrize("command", ["check", "doctor", "record"])
def test_a_python_without_mindspore(project, command):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", project.folder / "bare"], check=True)
    result = project.run(command, "bare/bin/python")
    assert (result.code, "has no MindSpore" in result.out + result.err) == (3, True)


def test_a_program_that_is_not_python(project):
    result = project.run("check", "/bin/true", *ONE_CASE)
    assert (result.code, "is it a Python?" in result.out) == (3, True)


@pytest.mark.parametrize("release", ["2.4.10", "99.0.0"])
def test_a_release_that_is_not_on_the_index(project, own_cache, release):
    result = project.run("compare", release, f"golden@{NEW}", *ONE_CASE)
    assert (result.code, list(result.json["counts"])) == (3, ["not-run"])
    assert "not on the package index" in result.out
    assert ".whl" in result.out
    assert list(own_cache.glob("mindspore-*")) == []


def test_being_offline_is_not_mistaken_for_a_missing_release(project, own_cache):
    project.env |= {"UV_OFFLINE": "1", "UV_CACHE_DIR": str(project.folder / "uv")}
    result = project.run("doctor", NEW)
    assert (result.code, "network was disabled" in result.out) == (3, True)


def test_a_missing_interpreter_is_named(project, own_cache):
    nowhere = str(project.folder)
    project.env |= dict.fromkeys(["PATH", "PYENV_ROOT", "UV_PYTHON_INSTALL_DIR"], nowhere)
    project.env["UV_PYTHON_DOWNLOADS"] = "never"
    result = project.run("doctor", "2.0.0")
    assert (result.code, "needs Python 3.9" in result.out) == (3, True)


def test_an_absent_device_is_not_run(project):
    if os.path.exists("/dev/davinci_manager"):
        pytest.skip("this machine has an Ascend device")
    result = project.run("compare", NEW, NEW, "--device", "ascend", *ONE_CASE)
    assert (result.code, "no Ascend device" in result.out) == (3, True)


@pytest.mark.matrix
def test_users_dependencies_are_installed_and_stay_current(project, own_cache):
    wheel = make_wheel(project.folder, "theirs", "mindspore>=2")
    (project.folder / "req.txt").write_bytes(b"\xef\xbb\xbf# ours\r\n-r more.txt\r\n")
    project.write("more.txt", f"./{wheel.name}")
    project.write("local/pyproject.toml", "[project]\nname = 'local'\nversion = '1'")
    project.write("s/a.py", "import theirs, local; print(theirs.VALUE, local.VALUE)")
    for value in (1, 2):
        project.write("local/local.py", f"VALUE = {value}")
        result = project.run("compare", OLD, OLD, "--scripts", "s", "-r", "req.txt", "--with", "./local")
        assert (result.code, result.summary("a.py")) == (0, f"printed '42 {value}'")
        assert ("installing" in result.err, result.json["targets"][0]["release"]) == (value == 1, OLD)


@pytest.mark.matrix
def test_doctor_names_the_pin_for_code_that_needs_pkg_resources(project, own_cache):
    wheel = make_wheel(project.folder / "..", "theirs", files={"theirs.py": "import pkg_resources"})
    project.write("app/augment.py", "import pkg_resources as pkg")
    for importer in ("app/augment.py", "the package theirs"):
        result = project.run("doctor", OLD, "--with", wheel)
        assert (result.code, f"which {importer} imports" in result.out) == (1, True)
        assert [remedy["pin"] for remedy in result.json["remedies"]] == ["setuptools<81"]
        (project.folder / "app/augment.py").write_text("")
    project.write("run.py", "import theirs")
    assert (
        "Add --with 'setuptools<81'" in project.run("compare", OLD, OLD, "--with", wheel, "--", "run.py").out
    )
    assert project.run("doctor", OLD, "--with", wheel, "--with", "setuptools<81").code == 0


def test_doctor_passes_a_sound_release(project):
    result = project.run("doctor", OLD)
    assert result.code == 0
    assert [check["name"] for check in result.json["checks"]] == [
        "imports",
        "operator",
        "pipeline",
        "training",
    ]
    assert (list(result.json["devices"]), result.json["devices"]["CPU"]) == (["CPU", "GPU", "Ascend"], True)


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("release", "extra", "failing", "cause", "pin"),
    [
        (NEW, "numpy>=2", "operator", "SystemError", "numpy<2"),
        ("2.0.0", "pillow>=10,<11", "imports", "AttributeError", "pillow<10"),
        ("2.0.0", "numpy>=2", "pipeline", "avoid copy", "numpy<2"),
    ],
)
def test_doctor_names_the_cause_and_the_pin(project, release, extra, failing, cause, pin):
    result = project.run("doctor", release, "--with", extra)
    check = next(check for check in result.json["checks"] if check["name"] == failing)
    assert (result.code, check["passed"], cause in check["cause"]) == (1, False, True)
    assert [remedy["pin"] for remedy in result.json["remedies"]] == [pin]
    assert f"pip install '{pin}'" in result.out


@pytest.mark.matrix
def test_a_numpy_upgrade_under_one_release(project):
    project.write("pyproject.toml", f"[tool.mscompat.targets.np2]\ntarget = '{NEW}'\npins = ['numpy>=2']")
    project.cases("@case\ndef add():\n import mindspore\n return mindspore.Tensor([1.0]) + 1")
    result = project.run("compare", NEW, "np2", "--cases", "cases")
    assert result.verdicts == {"mine.py::add": "broke"}
    assert f"also differs, {NEW} -> np2: numpy 1." in result.out


@pytest.mark.matrix
def test_a_release_that_no_table_lists(project, own_cache):
    result = project.run("compare", "golden@2.7.1", "2.7.1.post1", *ONE_CASE)
    assert (result.code, result.json["targets"][1]["release"]) == (0, "2.7.1.post1")


@pytest.mark.matrix
def test_a_wheel(project, own_cache):
    pip = [project.folder / "tools/bin/pip", "download", "--quiet", "--no-deps", f"mindspore=={OLD}"]
    subprocess.run([installed(OLD) / "bin/python", "-m", "venv", project.folder / "tools"], check=True)
    subprocess.run(pip, cwd=project.folder, check=True)
    wheel = next(project.folder.glob("mindspore-*.whl"))
    result = project.run("check", wheel.name, *ONE_CASE)
    wheel.unlink()
    assert (result.code, result.json["targets"][0]["name"]) == (0, f"golden@{OLD}")


def test_a_damaged_wheel(project, own_cache):
    project.write("mindspore-2.4.10-py3-none-any.whl", "not a zip")
    result = project.run("doctor", "mindspore-2.4.10-py3-none-any.whl")
    assert (result.code, "the wheel cannot be installed here" in result.out) == (3, True)
