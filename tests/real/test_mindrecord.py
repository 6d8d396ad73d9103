"""The hash shim on real releases, and files that pass between them, the reference and `verify`."""

import shutil
from pathlib import Path

import pytest

from harness import CHECKOUT, NEW, OLD

WITH_THE_CHECK = "reference@2.4.10"
UNENCRYPTED = "2.0.0"


@pytest.fixture
def compare(project):
    """Run the chosen cases on the reference of 2.4.10 and on shimmed releases; return how many agreed."""
    cases, exchange = project.folder / "cases", project.folder / "exchange"
    shutil.copytree(Path(__file__).with_name("records"), cases)
    shutil.copy(CHECKOUT / "tests" / "generated" / "parts.py", cases)
    exchange.mkdir()
    project.env["EXCHANGE"] = str(exchange)

    def run(keyword, *releases):
        # A trial runs without a shim, and would leave half of its files in the exchange.
        options = ["--shims", "--no-trials", "--cases", cases, "-k", keyword, "-n", 1]
        result = project.run("compare", WITH_THE_CHECK, *releases, *options)
        assert result.code == 0, result.out
        return len(result.verdicts)

    return run


def test_hashing_and_the_exchange_of_files(project, compare):
    assert compare("hashing or write_files", NEW) == 7
    assert compare("read_and_append or read_protected", NEW) == 2
    protected = list(project.folder.glob("exchange/*/protected"))
    project.write("key", "0123456789abcdef\n")
    result = project.run("verify", *protected, "--key-file", "key")
    assert (result.code, result.out.splitlines()[-1]) == (0, "4 files: 4 verified.")


@pytest.mark.matrix
def test_hashing_with_the_older_layout_of_the_package(compare):
    assert compare("hashing", "2.5.0.dev20250119", OLD) == 6


@pytest.mark.matrix
def test_a_release_without_encryption(compare):
    assert compare("(hashing and not encrypted) or write_files", UNENCRYPTED) == 6
    assert compare("read_and_append", UNENCRYPTED) == 1
