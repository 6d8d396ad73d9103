"""Where the reference runs. These tests install packages, so they need the package index."""

import zipfile

import pytest

from harness import NEW

pytestmark = pytest.mark.matrix

COMPARE = ("compare", "reference@2.9.0", f"reference@{NEW}", "--cases", "cases", "-n", 1)


def test_the_users_packages_are_installed_without_the_mindspore_that_they_ask_for(project):
    project.env["MSCOMPAT_HOME"] = str(project.tmp / "a home")
    with zipfile.ZipFile(project.folder / "mine-1-py3-none-any.whl", "w") as wheel:
        about = "Metadata-Version: 2.1\nName: mine\nVersion: 1\nRequires-Dist: mindspore\n"
        wheel.writestr("mine-1.dist-info/METADATA", about)
        wheel.writestr("mine-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr("mine-1.dist-info/RECORD", "")
        wheel.writestr("mine_too.py", "ANSWER = 42")
    project.cases("@case\ndef answer(): return __import__('mine_too').ANSWER")
    result = project.run(*COMPARE, "--with", wheel.filename)
    assert (result.code, result.summary("mine.py::answer")) == (0, "42"), result.out
    assert not list(project.tmp.glob("a home/envs/*/lib/*/site-packages/mindspore*"))
    assert "removed reference-" in project.run("envs", "remove", "--all").out


def test_a_requirement_for_numpy_2_is_refused(project):
    project.env["MSCOMPAT_HOME"] = str(project.tmp / "home")
    project.cases("@case\ndef one(): return 1")
    result = project.run(*COMPARE, "--with", "numpy>=2")
    assert (result.code, "needs NumPy 1" in result.json["targets"][0]["error"]) == (3, True)
