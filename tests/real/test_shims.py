"""The shims, on real releases."""

import signal
import subprocess
from contextlib import contextmanager
from itertools import pairwise

import pytest
from msgspec.structs import replace

from harness import CHECKOUT, EXAMPLES, NEW, OLD, installed
from mscompat.base.settings import Settings
from mscompat.cases.discovery import choose_sources, discover
from mscompat.cases.observer import Conditions
from mscompat.changes import between, catalogue
from mscompat.changes.releases import RECORDED
from mscompat.goldens.lookup import bundled_observation
from mscompat.judge.arrays import tolerance_for
from mscompat.judge.verdicts import Comparer
from mscompat.protocol.job import ShimChoice
from mscompat.targets.pool import open_targets
from mscompat.targets.spec import TargetSpecs, parse_target

CASES = CHECKOUT / "tests" / "shim_cases"
FIRST = RECORDED[0]
matrix = pytest.mark.matrix


@contextmanager
def running(release):
    with open_targets(TargetSpecs([parse_target(release, Settings())], Settings())) as pool:
        (target,) = pool.targets()
        assert not target.info.error
        yield target


def shimmed_run(target, case, like, ids):
    return target.observe(case, Conditions(shims=ShimChoice(like, ids)))


def unrestored(result):
    """The cases that differ although every change that they witness was shimmed. Additions may stay."""
    skipped = [catalogue()[each] for each in result.json["targets"][1]["shims"]["skipped"]]
    return {
        case_id: verdict
        for case_id, verdict in result.verdicts.items()
        if verdict not in ("same", "fixed") and not any(change.is_witnessed_by(case_id) for change in skipped)
    }


@pytest.mark.parametrize(
    ("like", "release", "suite"),
    [
        pytest.param(FIRST, NEW, "quick", marks=matrix),
        *(pytest.param(FIRST, release, "all", marks=matrix) for release in RECORDED[1:]),
        pytest.param(RECORDED[1], NEW, "all", marks=matrix),
    ],
)
def test_all_shims_restore_their_witnesses_and_move_no_other_case(project, like, release, suite):
    result = project.run("compare", f"golden@{like}", release, "--shims", "--suite", suite)
    shims = result.json["targets"][1]["shims"]
    # Detection and the catalogue's ranges agree, and no shim fails on this build.
    assert set(shims["applied"]) == {
        c.id for c, arrives, _ in between(like, release) if arrives and c.undo
    } | {c.id for c, arrives, _ in between(like, release) if not arrives and c.port}
    assert unrestored(result) == {}


def with_a_shim(like, release):
    return [
        change for change, arrives, _ in between(release, like) if (change.port if arrives else change.undo)
    ]


@matrix
@pytest.mark.parametrize(
    ("like", "release"),
    [step for pair in pairwise(RECORDED) for step in (pair, pair[::-1]) if with_a_shim(*step)],
)
def test_each_shim_alone_turns_its_witnesses_from_different_to_same(like, release):
    cases = discover(choose_sources([], [], Settings()))
    crossed, shimmed = between(release, like), with_a_shim(like, release)
    with running(release) as target:
        wanted = replace(target.info, release=like)
        failures = {}
        for change in (each for each in shimmed if each.witnesses):
            verdicts, moves_a_shared_witness = [], False
            for case in (case for case in cases if change.is_witnessed_by(case.id)):
                comparer = Comparer(
                    tolerance_for(case.options, Settings(), is_unmeasured=True),
                    guesses_noise=True,
                    is_bundled=True,
                )
                goal = bundled_observation(wanted, case)
                if comparer.alike(goal, bundled_observation(target.info, case)):
                    continue
                if sum(other.is_witnessed_by(case.id) for other, _, _ in crossed) == 1:
                    verdicts.append(comparer.judge(goal, shimmed_run(target, case, like, [change.id]))[0])
                elif not moves_a_shared_witness:  # one shim alone cannot restore a witness of several changes
                    others = [c.id for c in shimmed if c is not change and c.is_witnessed_by(case.id)]
                    pair = (shimmed_run(target, case, like, ids) for ids in (others, [*others, change.id]))
                    moves_a_shared_witness = comparer.judge(*pair)[0] in ("changed", "broke", "fixed")
            # `fixed` is allowed, as a shim takes no name away; but a shim that does nothing gets it too.
            is_proven = "same" in verdicts or moves_a_shared_witness
            allowed = {"same", "fixed", "changed"} if change.shim_limits else {"same", "fixed"}
            if not (is_proven and set(verdicts) <= allowed):
                failures[change.id] = verdicts or "no witness shows that it does anything"
        assert failures == {}


@matrix
def test_the_shims_give_back_four_in_five_of_the_example_scripts(project):
    command = ("compare", FIRST, NEW, "--scripts", EXAMPLES / "scripts")
    plain = project.run(*command)
    different = [name for name, verdict in plain.verdicts.items() if verdict in ("changed", "broke")]
    assert [name for name in different if not plain.cases[name]["changes"]] == []
    shimmed = project.run(*command, "--shims").verdicts
    assert sum(shimmed[name] == "same" for name in different) >= 0.8 * len(different) > 0
    assert {shimmed[name] for name, verdict in plain.verdicts.items() if verdict == "same"} == {"same"}


@matrix
def test_the_legacy_transforms_give_their_old_results(project):
    result = project.run("compare", OLD, NEW, "--shims", "--cases", CASES / "legacy_transforms.py")
    assert set(result.verdicts.values()) == {"same"}, result.out


@pytest.mark.parametrize(
    ("like", "release"),
    [("2.4.10", NEW), pytest.param("2.5.0", FIRST, marks=matrix)],
    ids=["undone", "ported"],
)
def test_both_watchdogs_entry_points_work_with_real_kills(like, release):
    cases = discover(choose_sources([str(CASES / "watchdog.py")], [], Settings()))
    with running(release) as observer:
        seen = {
            case.id.partition("::")[2]: shimmed_run(observer, case, like, ["watchdog-in-cpp"])
            for case in cases
        }
    assert {name: getattr(each, "value", each) for name, each in seen.items()} == {
        "killed_worker_ends_the_parent": -signal.SIGTERM,
        "killed_parent_ends_the_workers": {"type": "tuple", "items": [-signal.SIGKILL, 2, False]},
        "a_finished_pipeline_raises_no_alarm": 0,
        "old_watch_dog[watching]": -signal.SIGTERM,
        "old_watch_dog[stopped]": 0,
        "new_registration[registered]": -signal.SIGTERM,
        "new_registration[deregistered]": 0,
        "aborted_watchdog_spares_the_parent[old]": 0,
        "aborted_watchdog_spares_the_parent[new]": 0,
    }


def test_a_scripts_silent_change_is_named_by_a_trial_and_a_faulty_witness_is_not(project):
    script = EXAMPLES / "scripts" / "string_column_type.py"
    result = project.run("compare", OLD, NEW, "--no-origins", "--scripts", script)
    assert (result.cases[script.name]["changes"], result.detail(script.name)["grounds"]) == (
        ["string-columns-as-arrays"],
        "shims",
    )
    project.write(
        "fault/sitecustomize.py",
        """
        from mindspore.dataset.engine import iterators
        iterators._transform_md_to_tensor = lambda *_: "something else"
        """,
    )
    project.write("pyproject.toml", f"[tool.mscompat]\nenv.PYTHONPATH = '{project.folder / 'fault'}'")
    witness = "dataset/iterators.py::string_column_type"
    faulty = project.run("compare", f"golden@{OLD}", NEW, "--only", witness)
    assert (faulty.verdicts[witness], faulty.detail(witness)["grounds"]) == ("changed", "unexplained")


def test_vendored_shims_are_idempotent_reversible_and_hold_in_spawned_workers(project):
    assert project.run("vendor", ".").code == 0
    python = installed(NEW) / "bin" / "python"
    program = project.write("program.py", (CASES / "_lifecycle.py").read_text())
    done = subprocess.run(
        [python, program], cwd=project.folder, env=project.env, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout.strip()) == (0, "all held"), done.stderr
