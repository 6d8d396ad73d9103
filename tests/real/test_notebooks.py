"""A notebook as the command, or as a script."""

import json

import pytest

from harness import NEW, OLD

SET_UP = """%matplotlib inline
!pip install mindspore==2.2.14 \\
    --quiet
import mindspore as ms
from mindspore import nn, ops
from helper import LIMIT"""
COMPILED = """class Clip(nn.Cell):
    @ms.jit
    def construct(self, x):
        return x + 1

Clip()(ms.Tensor([1.0]))"""


def write_notebook(project, name, *cells):
    """Each cell is its code, or that and its tag. The first cell of the file is prose."""
    listed = [{"cell_type": "markdown", "source": "Notes", "metadata": {}}]
    for cell in cells:
        text, *tags = [cell] if isinstance(cell, str) else cell
        listed.append({"cell_type": "code", "source": text.splitlines(True), "metadata": {"tags": tags}})
    project.write(name, "\ufeff" + json.dumps({"nbformat": 4, "cells": listed}))


def test_cells_run_in_order_with_magics_and_install_nothing(project):
    project.write("book/helper.py", "LIMIT = 3")
    cells = [
        "%env WHO=me\nif True:\n    %pip install numpy==0\nfrom helper import LIMIT",
        ("1 / 0", "raises-exception"),
        ("1 / 0", "skip-execution"),
        "%%bash\npip uninstall -y mindspore\necho $WHO > who.txt",
        "import asyncio\nawait asyncio.sleep(0)\nopen('who.txt').read(), LIMIT",
    ]
    write_notebook(project, "book/My Notes.IPYNB", *cells)
    for words in (["--", "book/My Notes.IPYNB"], ["--scripts", "book/My Notes.IPYNB"]):
        result = project.run("compare", NEW, NEW, *words)
        (case,) = result.cases.values()
        assert result.code == 0, result.out
        assert "cell 3 raised ZeroDivisionError" in case["outcomes"][0]["summary"]
        assert "('me\\\\n', 3)" in case["outcomes"][0]["summary"]
        assert [each[:6] for each in case["details"][0]["notes"]] == ["cell 2", "cell 5"]


def test_an_error_names_its_cell(project):
    write_notebook(project, "a.ipynb", "def fail():\n    return {}['key']", "fail()", "print('never')")
    result = project.run("compare", NEW, NEW, "--", "a.ipynb")
    assert (result.code, "KeyError" in result.out) == (3, True)
    assert "a.ipynb:cell 2:2: return {}['key']" in result.out


@pytest.mark.matrix
def test_a_difference_gets_its_cell_and_line(project):
    project.write("helper.py", "LIMIT = 255.0")
    clamp = "%%time\npixels = ms.Tensor([-3, 300], ms.int32)"
    write_notebook(project, "a.ipynb", SET_UP, COMPILED, clamp, "x = 1\nops.clamp(pixels, 0, LIMIT)")
    result = project.run("compare", OLD, NEW, "--with", "matplotlib", "--no-trials", "--", "a.ipynb")
    (origin,) = result.detail("$ a.ipynb")["origins"]
    assert (origin["operator"], origin["file"], origin["line"]) == ("ops.clamp", "a.ipynb:cell 5", 2)
