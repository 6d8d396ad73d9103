"""Real releases beside a stand-in for CANN. They run on the CPU: none of this has run on Ascend."""

import os
import platform

import pytest

from harness import NEW, OLD, installed
from stand_in_cann import make_toolkit

pytestmark = pytest.mark.skipif(os.path.exists("/dev/davinci_manager"), reason="this machine has Ascend")
SYSTEM = {"architecture": platform.machine(), "CANN": "8.5.0", "driver": "25.2.0", "chip": "Ascend 910B3"}


def name_targets(project, **targets):
    tables = (
        f"[tool.mscompat.targets.{name}]\ntarget = '{target}'\nsource = '{script}'\n{more}\n"
        for name, (target, script, more) in targets.items()
    )
    project.write("pyproject.toml", "".join(tables))


def test_each_target_has_its_own_toolkit_and_results_and_goldens_say_which(project):
    old, new = make_toolkit(project, "8.1.RC1", "7.7.0.1"), make_toolkit(project, "8.5.0")
    new.write_text(new.read_text() + "export HUB_TOKEN=from-the-script\n")
    more = "device = 'CPU'\nenv.PATH = '/nowhere:$PATH'"
    name_targets(project, old=(NEW, old, more), new=(NEW, new, more))
    project.cases(
        """
        @case
        def toolkit():
            import os, shutil, sys, te

            is_own = shutil.which("msrun").startswith(sys.prefix)
            return te.VERSION, is_own, os.environ["PATH"].split(":")[1], os.environ.get("HUB_TOKEN")
        """
    )
    result = project.run("compare", "old", "new", "--cases", "cases", "--no-trials", "--no-origins")
    assert result.summary("mine.py::toolkit") == "('8.5.0', True, '/nowhere', '<secret>')"
    assert result.json["targets"][1]["system"] == SYSTEM
    assert "also differs, old -> new: CANN 8.1.RC1 -> 8.5.0" in result.out
    assert project.run("record", "new", "--cases", "cases", "--this-machine").code == 0
    stored = project.run("compare", f"golden@{NEW}", f"golden@{NEW}", "--cases", "cases")
    assert stored.json["targets"][0]["system"] == SYSTEM


def test_doctor_says_that_a_toolkit_does_not_fit_and_why_the_device_does_not_load(project):
    script = make_toolkit(project, "8.1.RC1", "7.7.0.1")
    name_targets(project, new=(installed(NEW), script, "device = 'Ascend'"))
    result = project.run("doctor", "new")
    assert "CANN 8.1.RC1 (compiler 7.7)" in result.out and "needs 8.2 or 8.3 or 8.5" in result.out
    assert (result.code, "libge_runner.so: cannot open shared object file" in result.out) == (3, True)


@pytest.mark.matrix
def test_a_release_is_installed_with_what_cann_needs(project):
    project.env["MSCOMPAT_HOME"] = str(project.folder / "home")
    name_targets(project, old=(OLD, make_toolkit(project, "8.1.RC1", "7.7.0.1"), ""))
    result = project.run("doctor", "old")
    project.run("envs", "remove", "--all")
    assert {"attrs", "decorator", "sympy"} <= result.json["target"]["dependencies"].keys()
    assert result.json["target"]["dependencies"]["numpy"].startswith("1.")
    # The toolkit fits, but MindSpore has taken the CPU.
    assert [each["name"] for each in result.json["checks"] if not each["passed"]] == ["Ascend"]
    assert result.code == 1
