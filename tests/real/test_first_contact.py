"""A new user's whole walk: behind a mirror, with a project that pins MindSpore, a ported branch and msrun."""

import os
import shutil
import subprocess
import sys

import pytest

from harness import CHECKOUT, EXAMPLES, NEW, OLD, git, msrun
from local_index import USER, serving
from mscompat.targets.install.uv import run_uv


@pytest.mark.matrix
def test_from_the_wheel_to_the_report(project, tmp_path):
    tools, wheels = tmp_path / "tools", tmp_path / "wheels"
    subprocess.run([sys.executable, "-m", "venv", tools], check=True)
    run_uv("build", "--wheel", "--out-dir", tmp_path / "dist", CHECKOUT)
    run_uv("pip", "install", "--compile-bytecode", "--python", tools, next(tmp_path.glob("dist/*.whl")))
    for release in (OLD, NEW):
        download = [tools / "bin/pip", "download", "--quiet", "--dest", wheels, "--only-binary=:all:"]
        subprocess.run([*download, f"mindspore=={release}", "numpy<2", "pyyaml"], check=True)

    shutil.copy(EXAMPLES / "distributed/train.py", project.folder)
    project.write("requirements.txt", f"mindspore=={OLD}\npyyaml\n")
    git(project.folder, "init", "-b", "main")
    git(project.folder, "add", ".")
    git(project.folder, "commit", "-m", "Train on two ranks")
    git(project.folder, "switch", "-c", "port")
    script = (project.folder / "train.py").read_text()
    project.write("train.py", script.replace('"SLOPE", 0.2', '"SLOPE", 0.3'))
    git(project.folder, "commit", "-am", "Port, with a slip on rank 1")

    mscompat, out = [tools / "bin/mscompat"], tmp_path / "out"
    with serving(wheels) as host:
        project.env = {
            name: value for name, value in project.env.items() if not name.startswith(("PIP_", "UV_"))
        }
        project.env |= {"PIP_CONFIG_FILE": os.devnull, "PIP_INDEX_URL": f"http://{USER}@{host}/private"}
        project.env |= {"MSCOMPAT_HOME": str(tmp_path / "cache"), "UV_CACHE_DIR": str(tmp_path / "cache/uv")}
        options = "-r", "requirements.txt", "--base", "main", "--no-trials", "--no-cost", "--out", out
        result = project.run(
            "compare", OLD, NEW, *options, "--", *msrun("--join=True"), "train.py", program=mscompat
        )
    for folder in (wheels, tmp_path / "cache"):  # several GB
        shutil.rmtree(folder)

    assert result.code == 1, result.out + result.err
    assert f"mindspore=={OLD} (requirements.txt:1), but the target wins: {NEW}" in result.out
    (detail,) = next(iter(result.cases.values()))["details"]
    assert [(each["rank"], each["differs"]) for each in detail["ranks"]] == [(0, False), (1, True)]
    assert [(each["stream"], each["type"]) for each in detail["origins"]] == [("rank 1", "LeakyReLU")]
    assert subprocess.check_output(["git", "status", "--porcelain", "--ignored"], cwd=project.folder) == b""
    assert project.run("report", out, "--out", tmp_path / "report", program=mscompat).code == 1
    page = (tmp_path / "report/report.html").read_text()
    assert all(each in page for each in ("Unsafe", "rank 1 differs", f"{OLD} at main (", "LeakyReLU"))
    assert "opensesame" not in page
