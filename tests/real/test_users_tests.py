"""How users' pytest suites run on real releases. One project holds all the situations, for one run."""

import shlex
import subprocess

import pytest

from harness import NEW, OLD, Project, installed, snapshot

HEAD = "import os, signal, unittest\nimport pytest\nfrom shop import NEW\n"
PROJECT = {
    # None of these plugins is installed, and each option would lose or falsify a verdict.
    "pytest.ini": """
        [pytest]
        addopts = -x -n 4 --cov=shop --cov-report term --lf --lfnf=none --setup-only -p local_plugin
            -m "not slow" --strict-config
        markers = slow
        filterwarnings = error::pytest.PytestWarning
    """,
    "shop/__init__.py": "import mindspore\nNEW = mindspore.__version__ == '2.10.0'",
    "local_plugin.py": "import pytest\n@pytest.fixture\ndef from_plugin(): return 2",
    "conftest.py": "import pytest\n@pytest.fixture(scope='session')\ndef from_above(): return 1",
    "data/rows.txt": "rows",
}
TESTS = {
    "tests/test_outcomes.py": """
        def test_has_its_project(from_above, from_plugin, tmp_path):
            assert (from_above, from_plugin, open("data/rows.txt").read()) == (1, 2, "rows")
            open("data/rows.txt", "w").write("overwritten")

        def test_breaks(): assert not NEW
        def test_fails_on_both(): assert False
        def test_dies(): NEW and os.kill(os.getpid(), signal.SIGSEGV)
        def test_leaves(): os._exit(0)
        def test_ends_the_session(): pytest.exit("enough", returncode=0)

        @pytest.mark.slow
        def test_deselected(): pass

        @pytest.mark.skip(reason="no GPU")
        def test_skipped(): pass

        def test_skipped_on_one(): NEW and pytest.skip("later")

        @pytest.mark.xfail
        def test_xfails(): assert False

        @pytest.mark.xfail(raises=KeyError)
        def test_xfails_as_declared(): raise KeyError

        @pytest.mark.xfail(raises=KeyError)
        def test_xfails_after_a_value(observe):
            observe("new", NEW)
            raise KeyError

        @pytest.mark.xfail(strict=True)
        def test_xpasses(): assert NEW

        @pytest.fixture
        def untidy():
            yield
            assert not NEW

        def test_tear_down(untidy): pass
        def test_set_up(absent): pass

        @pytest.mark.parametrize("row", ["a::b [é]", os.path.abspath("data"), "new" if NEW else "old"])
        def test_rows(row): pass

        @pytest.mark.parametrize("path", [os.path.abspath("é" * 100)])
        def test_long_path(path): pass

        class TestGroup:
            def test_method(self): pass

        class Classic(unittest.TestCase):
            def test_subtest(self):
                with self.subTest(): self.assertFalse(NEW)

            @unittest.expectedFailure
            def test_expected(self): self.fail()
    """,
    "tests/test_values.py": """
        import random
        import mindspore as ms

        def test_within_tolerance(observe):
            observe("sum", ms.Tensor([1.0 + 2e-6 * NEW]) + 1)

        def test_series(observe):
            losses = [1.0]
            for step in range(2):
                observe("losses", losses)
                losses[0] += NEW

        def test_unseeded(observe): observe("draw", random.random())

        def test_swallows_a_refusal(observe):
            with pytest.raises(Exception): observe("net", object())

        def test_string_column(observe):
            data = ms.dataset.NumpySlicesDataset(["a"], ["x"])
            observe("type", type(next(data.create_tuple_iterator(num_epochs=1))[0]).__name__)
    """,
    "tests/test_import.py": "if NEW: from mindspore import gone\ndef test_inside(): pass",
    "tests/test_dies_at_import.py": "NEW and os.abort()\ndef test_inside(): pass",
    "tests/test_never_imports.py": "import gone\ndef test_inside(): pass",
    "tests/test_optional.py": "pytest.importorskip('gone')\ndef test_inside(): pass",
    "tests/sub dir é/conftest.py": "assert not NEW",
    "tests/sub dir é/test_below.py": "def test_inside(): pass",
}
# The verdict, and some of what the later release did.
EXPECTED = {
    "test_outcomes.py::test_has_its_project": ("same", "passed"),
    "test_outcomes.py::test_breaks": ("broke", "AssertionError: assert not True"),
    "test_outcomes.py::test_fails_on_both": ("untested", "assert False"),
    "test_outcomes.py::test_dies": ("crashed", "SIGSEGV"),
    "test_outcomes.py::test_leaves": ("untested", "status 0"),
    "test_outcomes.py::test_ends_the_session": ("untested", "enough"),
    "test_outcomes.py::test_skipped": ("not-run", "skipped: no GPU"),
    "test_outcomes.py::test_skipped_on_one": ("not-run", f"{NEW}: skipped: later"),
    "test_outcomes.py::test_xfails": ("untested", "assert False"),
    "test_outcomes.py::test_xfails_as_declared": ("same", "KeyError"),
    "test_outcomes.py::test_xfails_after_a_value": ("untested", "KeyError"),
    "test_outcomes.py::test_xpasses": ("fixed", "passed"),
    "test_outcomes.py::test_tear_down": ("broke", "(in tear-down)"),
    "test_outcomes.py::test_set_up": ("untested", "fixture 'absent' not found (in set-up)"),
    "test_outcomes.py::test_rows[a::b [\\xe9]]": ("same", "passed"),
    "test_outcomes.py::test_rows[<cases>/data]": ("same", "passed"),
    "test_outcomes.py::test_long_path[<cases>/" + "\\xe9" * 100 + "]": ("same", "passed"),
    "test_outcomes.py::test_rows[old]": ("not-run", "collects no test with this id"),
    "test_outcomes.py::test_rows[new]": ("not-run", "passed"),
    "test_outcomes.py::TestGroup::test_method": ("same", "passed"),
    "test_outcomes.py::Classic::test_subtest": ("broke", "True is not false"),
    "test_outcomes.py::Classic::test_expected": ("untested", "XFailed"),
    "test_values.py::test_within_tolerance": ("same", "Tensor(Float32"),
    "test_values.py::test_series": ("changed", "series([1.0], [2.0])"),
    "test_values.py::test_unseeded": ("flaky", "draw"),
    "test_values.py::test_swallows_a_refusal": ("not-run", "cannot be compared"),
    "test_values.py::test_string_column": ("changed", "ndarray"),
    "test_import.py::test_inside": ("broke", "ImportError: cannot import name 'gone'"),
    "test_dies_at_import.py::test_inside": ("crashed", "SIGABRT"),
    "test_never_imports.py": ("untested", "No module named 'gone' (in collection)"),
    "test_optional.py": ("not-run", "skipped: could not import 'gone'"),
    "sub dir é/test_below.py::test_inside": ("broke", "assert not True"),
}
STRINGS = "tests/test_values.py::test_string_column"


def write(project, tests):
    for name, text in PROJECT.items():
        project.write(name, text)
    for name, text in tests.items():
        path = project.write(name, text)
        path.write_text(HEAD + path.read_text())


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("tests"))
    write(project, TESTS)
    before = snapshot(project.folder)
    result = project.run("compare", OLD, NEW, "--pytest", "tests", "--no-trials", "-n", 2)
    return project, before, result


def test_each_test_gets_its_own_verdict(run):
    project, before, result = run
    assert result.verdicts == {f"tests/{name}": verdict for name, (verdict, _) in EXPECTED.items()}
    for name, (_, words) in EXPECTED.items():
        assert words in result.summary(f"tests/{name}")
    assert (result.code, snapshot(project.folder), project.leftovers()) == (1, before, [])
    rerun = f"mscompat compare {OLD} {NEW} --pytest tests --no-trials --only {STRINGS}"
    assert result.detail(STRINGS)["rerun"] == rerun


@pytest.mark.matrix
def test_the_rerun_finds_the_change_and_its_shim_undoes_it(run):
    project, _, result = run
    rerun = [word for word in shlex.split(result.detail(STRINGS)["rerun"])[1:] if word != "--no-trials"]
    detail = project.run(*rerun).detail(STRINGS)
    assert (detail["changes"], detail["grounds"]) == (["string-columns-as-arrays"], "shims")
    assert project.run(*rerun, "--shims").verdicts == {STRINGS: "same"}


RECORDED = {
    "tests/test_a.py": """
        def test_reads(observe): observe("rows", open("data/rows.txt").read())
        def test_edited(): assert 1
        def test_kept(): pass
        def test_removed(): pass
    """,
    "tests/test_b.py": "open('data/rows.txt').read().index('rows')\ndef test_inside(): pass",
    "tests/test_c.py": "open('data/rows.txt').read().index('other')\ndef test_inside(): pass",
}


@pytest.mark.matrix
def test_goldens_hold_values_and_go_stale_one_test_at_a_time(project):
    write(project, RECORDED)
    project.write("pyproject.toml", "[tool.mscompat]\npytest = ['tests']\nportable = false")
    recording = project.run("record", NEW, "-n", 1)
    assert (recording.code, list(recording.json["failing"])) == (0, ["tests/test_c.py"])

    project.write("data/rows.txt", "other")
    edited = project.folder / "tests/test_a.py"
    edited.write_text(
        edited.read_text().replace("assert 1", "assert 2").replace("test_removed", "test_added")
    )
    result = project.run("check", NEW, "-n", 1)
    assert {
        name: (result.verdicts[name], result.detail(name).get("reason", "")[:7]) for name in result.cases
    } == {
        "tests/test_a.py::test_reads": ("changed", ""),
        "tests/test_a.py::test_edited": ("not-run", "stale g"),
        "tests/test_a.py::test_kept": ("same", ""),
        "tests/test_a.py::test_added": ("not-run", "missing"),
        "tests/test_a.py::test_removed": ("not-run", "unused "),
        "tests/test_b.py::test_inside": ("broke", ""),
        "tests/test_c.py::test_inside": ("fixed", ""),
    }
    offline = project.run("compare", f"golden@{NEW}", f"golden@{NEW}", "-k", "kept or edited")
    assert offline.verdicts == {
        "tests/test_a.py::test_edited": "not-run",
        "tests/test_a.py::test_kept": "same",
    }


def borrowing(release, folder):
    """An environment of the user's own, which has a real release and no pytest."""
    environment = installed(release)
    subprocess.run([environment / "bin/python", "-m", "venv", "--without-pip", folder], check=True)
    (packages,) = environment.glob("lib/python*/site-packages")
    (folder / packages.relative_to(environment) / "release.pth").write_text(str(packages))
    return folder


def test_an_environment_of_your_own_is_not_given_pytest(project, tmp_path):
    project.write("test_a.py", "def test_it(): pass")
    result = project.run("check", borrowing(NEW, tmp_path / "own"), "--pytest", "test_a.py")
    assert (result.code, result.verdicts) == (3, {"test_a.py": "not-run"})
    assert "--pytest needs pytest 7 or later" in result.json["targets"][1]["error"]


@pytest.mark.matrix
def test_the_oldest_release_and_its_pytest_give_the_same_verdicts(run):
    project, _, result = run
    assert (
        project.run("compare", "2.0.0", NEW, "--pytest", "tests", "--no-trials").verdicts == result.verdicts
    )


@pytest.mark.matrix
def test_plugins_are_installed_and_hide_nothing(project):
    plugins = ("mock", "xdist", "cov", "forked", "rerunfailures")
    # pytest-forked 1.7.5 cannot pass on the reports of pytest 9.2.
    project.write("plugins.txt", "\n".join(["pytest<9.2", *(f"pytest-{name}" for name in plugins)]))
    project.write("pytest.ini", "[pytest]\naddopts = -n 2 --cov --cov-fail-under=100 --reruns 2")
    project.write(
        "test_a.py",
        """
        import os, pytest
        NEW, tries = "new" in os.environ, []

        def test_fixtures(mocker, worker_id, no_cover): assert worker_id == "master"

        @pytest.mark.forked
        def test_forked(observe): observe("new", NEW)

        @pytest.mark.flaky(reruns=2)
        def test_tried_again():
            tries.append(1)
            assert len(tries) > NEW
        """,
    )
    project.write("pyproject.toml", f"[tool.mscompat.targets.new]\ntarget = '{NEW}'\nenv = {{ new = '' }}")
    result = project.run("compare", NEW, "new", "--pytest", ".", "-r", "plugins.txt")
    assert list(result.verdicts.values()) == ["same", "changed", "broke"]
