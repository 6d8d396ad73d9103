"""Users' pytest suites: their project, their hashes, and runs on the reference, which starts at once."""

import sys

import pytest

from harness import NEW, OLD
from mscompat.cases.discovery import find_rootdir
from mscompat.cases.hashing import NodeHasher

pytestmark = pytest.mark.slow

COMPARE = ("compare", f"reference@{OLD}", f"reference@{NEW}", "-n", 1, "--no-trials", "--pytest")
IS_NEW = f"import mindspore, os, pytest, time\nNEW = mindspore.__version__ == '{NEW}'\n"
SOURCE = """
import pytest
from helpers import scale

def setup_function(): return 1

@pytest.fixture
def test_data(): return 2

def test_base(): return 3
def test_other(): return 4

def test_it(test_data):
    '''Says 5.'''
    test_base()
"""


@pytest.mark.parametrize(
    ("files", "here", "root"),
    [
        ({"a/tox.ini": "\ufeff[pytest]\r\n", "a/b/pyproject.toml": "[tool.ruff]"}, ".", "a"),
        ({"a/setup.py": "", "a/b/pyproject.toml": "", "a/b/c/setup.cfg": "[flake8]"}, ".", "a/b"),
        ({"a/setup.py": ""}, "a/b/c", "a"),
        ({}, "a", "a"),
        ({"a/b/c/__init__.py": ""}, "a/b/c", "a/b"),
        ({"a/conftest.py": ""}, "elsewhere", "a"),
        ({}, "elsewhere", "a/b/c"),
    ],
)
def test_the_project_is_the_rootdir(tmp_path, monkeypatch, files, here, root):
    for folder in ("a/b/c", "elsewhere"):
        (tmp_path / folder).mkdir(parents=True)
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path / here)
    assert find_rootdir(tmp_path / "a/b/c") == tmp_path / root


@pytest.mark.parametrize(
    ("name", "old", "new", "is_stale"),
    [
        ("tests/test_a.py", "return 1", "return 0", True),
        ("tests/test_a.py", "return 2", "return 0", True),
        ("tests/test_a.py", "return 3", "return 0", True),
        ("tests/test_a.py", "return 4", "return 0", False),
        ("tests/test_a.py", "Says 5", "Says 0", False),
        ("tests/test_a.py", "\n", "\r\n", False),
        ("conftest.py", "6", "0", True),
        ("helpers.py", "7", "0", True),
    ],
)
def test_a_hash_covers_what_the_test_depends_on(project, name, old, new, is_stale):
    for each, text in {"tests/test_a.py": SOURCE, "conftest.py": "n = 6", "helpers.py": "scale = 7"}.items():
        project.write(each, text)
    before = NodeHasher(project.folder).hash("tests/test_a.py::test_it[row]")
    (project.folder / name).write_text((project.folder / name).read_text().replace(old, new))
    assert (NodeHasher(project.folder).hash("tests/test_a.py::test_it[row]") != before) == is_stale


def test_trouble_in_collection_is_never_a_pass(project):
    project.write("one/conftest.py", IS_NEW + "assert not NEW")
    project.write("one/test_a.py", "def test_it(): pass")
    project.write("two/test_a.py", IS_NEW + "os.environ['TAKEN'] = '1'\ndef test_it(): pass")
    project.write("two/test_b.py", IS_NEW + "assert not (NEW and 'TAKEN' in os.environ)\ndef test_it(): pass")
    project.write("two/test_c.py", "raise SystemExit(0)")
    result = project.run(*COMPARE, "one", "--pytest", "two", "-k", "test_it")
    assert result.verdicts == {
        "one/test_a.py::test_it": "broke",
        "two/test_a.py::test_it": "same",
        "two/test_b.py::test_it": "same",
        "two/test_b.py": "not-run",
        "two/test_c.py": "untested",
    }


def test_shards_merge_and_differences_can_be_accepted(project):
    project.write("test_a.py", IS_NEW + "def test_one(): pass\ndef test_two(observe): observe('new', NEW)")
    for part in (1, 2, 3):
        project.run(*COMPARE, ".", "--shard", f"{part}/3", "--out", project.tmp / str(part))
    merged = project.run("report", *(project.tmp / part for part in "123"), "--json", project.json_file)
    assert merged.verdicts == {"test_a.py::test_one": "same", "test_a.py::test_two": "changed"}
    project.write(
        "pyproject.toml",
        "[tool.mscompat]\n"
        f"accept = [{{ case = 'test_a.py::test_two', versions = '=={NEW}', reason = 'meant', "
        f"difference = '{merged.detail('test_a.py::test_two')['fingerprint']}' }}]",
    )
    accepted = project.run(*COMPARE, "test_a.py::test_two")
    assert (accepted.code, accepted.verdicts) == (0, {"test_a.py::test_two": "changed"})


@pytest.mark.parametrize(
    ("ini", "options", "code", "words"),
    [
        ("python_functions = none", [], 2, "pytest collects no tests in"),
        ("addopts = --html=out", [], 3, "unrecognized arguments: --html=out; --with and -r install plugins"),
        ("", ["--only", "test_a.py::test_ti"], 2, "Did you mean 'test_a.py::test_it'?"),
        ("", ["--tx", "popen"], 2, "not with --tx"),
    ],
)
def test_a_run_of_nothing_says_why(project, ini, options, code, words):
    project.write("test_a.py", "def test_it(): pass")
    project.write("pytest.ini", f"[pytest]\n{ini}")
    result = project.run(*COMPARE, ".", *options)
    assert (result.code, words in result.out + result.err) == (code, True)


def test_the_fixture_works_under_plain_pytest(project):
    project.write(
        "test_a.py",
        "def test_good(observe): observe('loss', [0.5])\ndef test_bad(observe): observe('net', object())",
    )
    result = project.run("-q", program=[sys.executable, "-m", "pytest", "-pno:hypothesispytest"])
    assert ("FAILED test_a.py::test_bad" in result.out, "1 failed, 1 passed" in result.out) == (True, True)


@pytest.mark.matrix
def test_a_hang_costs_no_other_test_its_verdict(project):
    project.write("test_a.py", IS_NEW + "time.sleep(999 * NEW)\ndef test_it(): pass")
    project.write("test_b.py", IS_NEW + "def test_hangs(): time.sleep(999 * NEW)\ndef test_it(): pass")
    assert project.run(*COMPARE, ".", "--timeout", 8).verdicts == {
        "test_a.py::test_it": "crashed",
        "test_b.py::test_hangs": "crashed",
        "test_b.py::test_it": "same",
    }
