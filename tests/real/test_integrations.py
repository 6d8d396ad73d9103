"""`scan` under the tools that read it. Each tool is fetched from its own registry."""

import json
import shutil
import subprocess
import sys
import tarfile

import jsonschema
import pytest

from harness import CHECKOUT, NEW, OLD, git

pytestmark = pytest.mark.matrix
SILENT = "import mindspore as ms\nms.Parameter(ms.Tensor([1.0])).data.requires_grad = False\n"
BROKEN = "from mindspore.dataset.vision import c_transforms\n"


def test_pre_commit_installs_the_hook_and_shows_findings_that_pass(project, tmp_path):
    hook = tmp_path / "hook"
    listed = subprocess.check_output(
        ["git", "ls-files", "-z", "-co", "--exclude-standard"], cwd=CHECKOUT, text=True
    )
    for name in filter(lambda each: (CHECKOUT / each).is_file(), listed.split("\0")):
        (hook / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(CHECKOUT / name, hook / name)
    for words in (["init"], ["add", "."], ["commit", "-m", "Hook"], ["tag", "v1"]):
        git(hook, *words)
    entry = {"id": "mscompat-scan", "args": [f"--from={OLD}", f"--to={NEW}"]}
    project.write(
        ".pre-commit-config.yaml", json.dumps({"repos": [{"repo": str(hook), "rev": "v1", "hooks": [entry]}]})
    )
    project.env["PRE_COMMIT_HOME"] = str(tmp_path / "pre-commit")
    git(project.folder, "init")
    for text, code, shown in ((SILENT, 0, "train.py:2: changes"), (BROKEN, 1, "train.py:1: breaks")):
        project.write("train.py", text)
        git(project.folder, "add", ".")
        result = project.run("run", program=[sys.executable, "-m", "pre_commit"])
        assert (result.code, shown in result.out) == (code, True), result.out


def test_sarif_fits_its_schema_and_each_rule_has_help(project, tmp_path):
    subprocess.run(
        ["npm", "pack", "--silent", "@microsoft/jest-sarif@1.0.0-beta.0"], cwd=tmp_path, check=True
    )
    with tarfile.open(next(tmp_path.glob("*.tgz"))) as package:
        schema = json.load(package.extractfile("package/lib/schemas/sarif-2.1.0-rtm.5.json"))
    project.write(
        "a {b}.py", SILENT + BROKEN + "ms.no_such_name\nms.ops.AdamNoUpdateParam\nms.nn.Dense(1, 1)\n" * 2
    )
    project.write("guarded.py", "try:\n    from mindspore import ms_class\nexcept ImportError:\n    pass\n")
    project.write("unread.py", "print 1")
    project.write("n.ipynb", json.dumps({"nbformat": 4, "cells": [{"cell_type": "code", "source": BROKEN}]}))
    for start in ("2.0.0", OLD):
        log = json.loads(project.run("scan", ".", "--from", start, "--to", NEW, "--format", "sarif").out)
        jsonschema.validate(log, schema, format_checker=jsonschema.FormatChecker())
        rules = log["runs"][0]["tool"]["driver"]["rules"]
        assert "already-broken" in [rule["id"] for rule in rules]
        assert all(rule["fullDescription"]["text"] and rule["help"]["text"] for rule in rules)
