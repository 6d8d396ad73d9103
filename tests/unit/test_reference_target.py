"""The reference as a target. None of this needs MindSpore."""

from contextlib import closing
from itertools import pairwise
from pathlib import Path

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import NEW, quick_ones
from mscompat.base.settings import Settings
from mscompat.cases.discovery import choose_sources, discover
from mscompat.changes import RECORDED, between
from mscompat.judge.attribution import fewest
from mscompat.run.worker import ReferenceRunner
from mscompat.targets.workspace import Workspace

pytestmark = pytest.mark.slow

UNINSTALLABLE = ("2.2.14", "2.4.0", "2.4.10", "2.5.0")


@pytest.mark.parametrize("release", quick_ones(RECORDED, NEW))
def test_it_agrees_with_each_real_release_and_runs_nine_cases_in_ten(project, release):
    result = project.run("check", f"reference@{release}")
    assert [target["evidence"] for target in result.json["targets"]] == ["recorded", "modelled"]
    assert {
        key: verdict for key, verdict in result.verdicts.items() if verdict not in ("same", "not-run")
    } == {}
    assert result.json["counts"]["same"] >= 0.9 * len(result.cases)


@pytest.mark.matrix
@pytest.mark.parametrize("release", RECORDED)
def test_it_is_never_wrong_on_the_whole_surface(project, release):
    result = project.run("check", f"reference@{release}", "--suite", "all", "--no-trials")
    assert result.json["counts"].keys() == {"same", "not-run"}, result.out


@pytest.mark.matrix
def test_it_shows_every_change_between_the_releases_that_cannot_be_installed(project):
    crossed = [each for step in pairwise(UNINSTALLABLE) for each in between(*step)]
    # A change that is placed only between 2.2.14 and 2.4.0 is still certain for that step.
    expected = {change for change, _, is_certain in crossed if is_certain and change.kind != "docs"}
    expected = {c for c in expected if not all(each.startswith("surface/") for each in c.witnesses)}
    witnesses = sorted(
        {witness.partition("::")[2].partition("[")[0] for c in expected for witness in c.witnesses}
    )
    targets = [f"reference@{release}" for release in UNINSTALLABLE]
    result = project.run("compare", *targets, "-k", " or ".join(witnesses))
    named = {change for case in result.json["cases"] for change in case["changes"]}
    assert expected and {change.id for change in expected} <= named
    assert not {"untested", "flaky", "crashed"} & result.json["counts"].keys()
    assert "unexplained" not in result.out


DECLINED = {
    "name": ("import mindspore as ms; ms.ops.einsum", "mindspore.ops.einsum"),
    "module": ("import mindspore.scipy", "mindspore.scipy"),
    "probed": ("import mindspore as ms; print(hasattr(ms, 'vmap'))", "mindspore.vmap"),
    "swallowed": ("try:\n from mindspore import vmap\nexcept BaseException:\n print(1)", "mindspore.vmap"),
    "forked": (
        "import os, mindspore as ms\nif not os.fork():\n ms.vmap\nos.wait()\nprint(1)",
        "mindspore.vmap",
    ),
    "library": ("import mindspore, mindcv", "lacks mindcv"),
    "wording": (
        "import mindspore.dataset as ds\ntry:\n ds.config.set_seed(-1)\n"
        "except ValueError as error:\n assert 'other words' in str(error)",
        "the wording of errors",
    ),
    "accident": (
        "from mindspore.train._checkpoint_file import _decoded; _decoded(b'')",
        "this use of mindspore.train._checkpoint_file._decoded",
    ),
}


def test_what_it_does_not_model_is_not_run_and_named(project):
    for name, (source, _) in DECLINED.items():
        project.write(f"scripts/{name}.py", source)
    project.write("scripts/own_error.py", "import mindspore; 1 / 0")
    result = project.run("compare", "reference@2.4.0", "reference@2.5.0", "--scripts", "scripts")
    assert result.code == 3
    assert result.verdicts == {f"{name}.py": "not-run" for name in DECLINED} | {"own_error.py": "untested"}
    for name, (_, reason) in DECLINED.items():
        assert reason in result.detail(f"{name}.py")["reason"]


def test_a_test_that_fails_on_the_wording_of_an_error_is_not_run(project):
    project.write(
        "tests/test_errors.py",
        """
        import unittest
        import pytest
        from mindspore.dataset import config

        def test_match():
            with pytest.raises(ValueError, match="other words"):
                config.set_seed(-1)

        def test_afterwards():
            with pytest.raises(ValueError) as caught:
                config.set_seed(-1)
            assert "other words" in str(caught.value)

        def test_unittest():
            with unittest.TestCase().assertRaises(ValueError) as caught:
                config.set_seed(-1)
            assert "other words" in str(caught.exception)

        def test_own_error():
            with pytest.raises(ValueError) as caught:
                int("x")
            assert "other words" in str(caught.value)
        """,
    )
    result = project.run("compare", "reference@2.4.0", "reference@2.5.0", "-n", 1, "--pytest", "tests")
    verdicts = {key.rpartition("::test_")[2]: verdict for key, verdict in result.verdicts.items()}
    assert verdicts.pop("own_error") == "untested"
    assert verdicts == dict.fromkeys(["match", "afterwards", "unittest"], "not-run")


def test_the_users_code_has_the_arithmetic_of_numpy_1(project):
    project.write(
        "scripts/promotes.py",
        """
        import mindspore.dataset as ds
        import numpy as np

        data = ds.GeneratorDataset([np.array(3, np.int32)], ["x"]).map(lambda x: x * 2)
        assert data.output_types() == [np.int64]
        print(np.uint8(200) + 300)  # NumPy 2 raises
        """,
    )
    result = project.run("compare", "reference@2.4.0", "reference@2.5.0", "--scripts", "scripts", "-n", 1)
    assert result.verdicts == {"promotes.py": "same"}, result.out


def test_it_refuses_to_run_on_numpy_2(project):
    check = ("check", f"reference@{NEW}", "-k", "string_column_type", "-n", 1)
    result = project.run(*check, "--pythonpath", Path(numpy.__file__).parents[1])
    assert result.code == 3 and f"its path has {numpy.__version__}" in result.json["targets"][1]["error"]

    project.env["MSCOMPAT_HOME"] = str(project.tmp / "empty")  # and there is no index
    result = project.run(*check)
    assert result.code == 3 and "install `numpy<2` beside mscompat" in result.json["targets"][1]["error"]


def test_a_difference_is_explained_even_where_numpy_1_cannot_be_installed(project, monkeypatch):
    monkeypatch.setenv("MSCOMPAT_HOME", str(project.tmp / "empty"))
    project.cases("@case\ndef version(): return __import__('numpy').__version__")
    (case,) = discover(choose_sources([str(project.folder / "cases")], [], Settings()))
    with closing(ReferenceRunner(Settings(), Workspace(project.tmp, Settings()))) as runner:
        assert runner.observe(case).value == numpy.__version__


def test_a_users_difference_is_traced_to_the_changes_that_it_needs(project):
    project.write(
        "scripts/two_causes.py",
        """
        import inspect
        import mindspore.dataset as ds
        from mindspore.dataset.engine import validators

        row = next(ds.NumpySlicesDataset({"s": ["ab"]}).create_tuple_iterator(num_epochs=1))
        print(type(row[0]).__name__, hasattr(validators, "check_paddeddataset"))
        """,
    )
    project.write("scripts/no_cause.py", "import mindspore; print(mindspore.__version__.split('.'))")
    command = ("compare", "reference@2.4.10", "reference@2.10.0", "--scripts", "scripts")
    result = project.run(*command)
    assert set(result.cases["two_causes.py"]["changes"]) == {"string-columns-as-arrays", "validators-renamed"}
    assert [result.detail(name)["grounds"] for name in ("two_causes.py", "no_cause.py")] == [
        "reference",
        "unexplained",
    ]
    assert project.run(*command, "--no-trials").cases["two_causes.py"]["changes"] == []


@given(
    st.integers(1, 40).flatmap(lambda n: st.tuples(st.just(n), st.sets(st.integers(0, n - 1), min_size=1)))
)
def test_the_search_finds_exactly_the_needed_changes(problem):
    count, needed = problem
    assert set(fewest(tuple(range(count)), lambda chosen: needed <= set(chosen))) == needed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("record", "reference@2.4.10"), "never from the reference"),
        (("doctor", "reference@2.4.10"), "no environment"),
        (("compare", "reference@2.4.10", "reference@2.11.0"), "comes one of 2.0.0, 2.2.14"),
        (("compare", "reference@2.4.10", "refrence@2.5.0"), "reference@2.5.0"),
        (("compare", "reference@2.4.10", f"golden@{NEW}", "--shims"), "only the first may be goldens"),
    ],
)
def test_wrong_usage_is_named(project, arguments, message):
    result = project.run(*arguments)
    assert (result.code, message in result.err) == (2, True)
    assert not (project.folder / "golden").exists()


def test_shims_turn_its_changes_round(project):
    result = project.run(
        "compare", "reference@2.4.10", "reference@2.10.0", "--shims", "-k", "integrity or legacy"
    )
    assert "mindrecord-hash-check" in result.json["targets"][1]["shims"]["applied"]
    assert set(result.verdicts.values()) == {"same"}, result.out
