"""The pytest plugin."""

import sys

import pytest

from harness import NEW, OLD

PYTEST = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "-p", "no:tmpdir"]
CASES = """
import mindspore

@case
def steady(): return 1

@case
def release(): return mindspore.__version__

@case
def fails_on_both(): return 1 / 0
"""


@pytest.mark.parametrize("spread", [[], ["-n", "2"]], ids=["alone", "xdist"])
def test_cases_pass_only_if_they_are_the_same(project, spread):
    project.cases(CASES)
    result = project.run("--mscompat", OLD, "--mscompat", NEW, "cases", *spread, program=PYTEST)
    assert (result.code, "2 failed, 1 passed" in result.out) == (1, True)
    assert f"'{OLD}'" in result.out
    assert "untested" in result.out
    assert f"mscompat target {NEW} (measured)" in result.out
    assert project.leftovers() == []


def test_one_target_meets_its_goldens_on_the_bundled_suites(project):
    result = project.run(f"--mscompat={NEW}", "-k", "batching.py and remainder", program=PYTEST)
    assert (result.code, "2 passed" in result.out) == (0, True)


def test_listing_installs_nothing_and_takes_the_ids_that_it_prints(project):
    project.cases(CASES, "mine.py")
    result = project.run("--mscompat=99.0", "--collect-only", "-q", "mine.py::steady", program=PYTEST)
    assert (result.code, result.out.splitlines()[0]) == (0, "mine.py::steady")


def test_a_faulty_case_file_is_a_usage_error(project):
    project.cases("def (")
    result = project.run(f"--mscompat={NEW}", "cases", program=PYTEST)
    assert (result.code, "syntax error" in result.err) == (4, True)


def test_it_does_nothing_unless_asked(project):
    project.cases(CASES)
    project.write("pyproject.toml", "[tool.mscompat]\nmisspelt = 1")
    project.write(
        "test_theirs.py",
        """
        import sys
        def test_theirs():
            ours = {name for name in sys.modules if name.startswith("mscompat")}
            assert ours == {"mscompat", "mscompat.probe", "mscompat.probe.marker", "mscompat.pytest_plugin"}
        """,
    )
    result = project.run("-q", program=PYTEST)
    assert (result.code, "1 passed" in result.out, "mscompat" in result.out) == (0, True, False)
