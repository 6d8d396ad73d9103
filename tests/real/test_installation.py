"""mscompat installed outside the checkout."""

import subprocess
import sys

import pytest

from harness import CHECKOUT, NEW, OLD, installed, quick_ones
from mscompat.targets.install.uv import run_uv


@pytest.mark.parametrize("source", quick_ones(["wheel", "git"], "wheel"))
def test_an_installed_copy_carries_its_suites_and_goldens(project, source):
    environment = project.folder / "tools"
    run_uv("venv", "--python", sys.executable, environment)
    requirement = f"git+{CHECKOUT.as_uri()}"
    if source == "wheel":
        run_uv("build", "--out-dir", project.folder / "dist", CHECKOUT)
        requirement = next(project.folder.glob("dist/*.whl"))
    run_uv("pip", "install", "--python", environment, requirement)

    mscompat = [environment / "bin/mscompat"]
    result = project.run(
        "compare", f"golden@{OLD}", NEW, "-k", "string_column or batching.py and remainder", program=mscompat
    )
    assert (result.code, result.json["counts"]) == (1, {"changed": 1, "same": 2})
    assert result.json["targets"][0]["location"].startswith(str(environment))
    for name in ("compat", "suites", "golden"):
        assert subprocess.run([environment / "bin/python", "-I", "-c", f"import {name}"]).returncode

    # `current` is the environment that mscompat itself is in.
    theirs = next(installed(NEW).glob("lib/python*/site-packages"))
    assert "has no MindSpore" in project.run("check", "current", program=mscompat).out
    project.write("pyproject.toml", f"[tool.mscompat]\nenv.PYTHONPATH = '{theirs}'")
    assert project.run("check", "current", "-k", "batching.py and remainder", program=mscompat).json[
        "counts"
    ] == {"same": 2}
