"""Verdicts, reruns, timelines and accepted differences, over scripted observations."""

import pytest

from mscompat.base.settings import Acceptance, Settings
from mscompat.cases.model import Case, Options
from mscompat.cases.observer import Observer
from mscompat.judge.judging import Judge
from mscompat.records.observation import Exited, Killed, Missing, Raised, Returned, TimedOut
from mscompat.records.results import TargetInfo, conclude

CASE = Case("a.py::one", "function")
ONE, TWO, THREE = Returned(1), Returned(2), Returned(3)
ERROR, DECLARED = Raised("TypeError", "bad"), Raised("TypeError", "bad", declared=True)
SEGFAULT, HUNG, ABSENT = Killed("SIGSEGV"), TimedOut(5), Missing("no golden")


class Scripted(Observer):
    def __init__(self, release, observations):
        self.info = TargetInfo(release, "measured", release)
        self.observations = observations if isinstance(observations, list) else [observations]

    def observe(self, case, conditions):
        return self.observations[conditions.attempt % len(self.observations)]


def judge(*timeline, releases=("1.0", "2.0", "3.0", "4.0"), case=CASE, **settings):
    observers = [Scripted(*each) for each in zip(releases, timeline, strict=False)]
    return Judge(observers, Settings(**settings)).compare(case)


@pytest.mark.parametrize(
    ("before", "after", "verdict", "exit_code"),
    [
        (ONE, ONE, "same", 0),
        (ONE, TWO, "changed", 1),
        (ONE, ERROR, "broke", 1),
        (ONE, DECLARED, "broke", 1),
        (ERROR, ONE, "fixed", 3),
        (SEGFAULT, ONE, "fixed", 3),
        (SEGFAULT, DECLARED, "fixed", 3),
        (ONE, SEGFAULT, "crashed", 1),
        (ONE, HUNG, "crashed", 1),
        (DECLARED, SEGFAULT, "crashed", 1),
        (ERROR, ERROR, "untested", 3),
        (ERROR, Raised("ValueError", "bad"), "untested", 3),
        (ERROR, DECLARED, "untested", 3),
        (SEGFAULT, SEGFAULT, "untested", 3),
        (HUNG, SEGFAULT, "untested", 3),
        (HUNG, ERROR, "untested", 3),
        (DECLARED, Raised("TypeError", "reworded", declared=True), "same", 0),
        (DECLARED, Raised("ValueError", "bad"), "changed", 1),
        (Returned(None), Returned(None), "untested", 3),
        (ONE, Returned(None), "changed", 1),
        (ABSENT, ABSENT, "not-run", 3),
        (ONE, ABSENT, "not-run", 3),
        (ONE, [TWO, ABSENT], "not-run", 3),
        (Exited(0, ["a"]), Exited(0, ["a"], ["loss 1"]), "changed", 1),
        (Exited(0, ["a"]), Exited(4, ["a"]), "broke", 1),
        (Exited(1, ["a"]), Exited(1, ["a"]), "untested", 3),
        (ONE, [TWO, ONE], "flaky", 1),
        ([ONE, ONE, THREE], TWO, "flaky", 1),
        (ERROR, [ONE, ERROR], "flaky", 1),
        (ONE, [SEGFAULT, SEGFAULT, ONE], "flaky", 1),
    ],
)
def test_verdict(before, after, verdict, exit_code):
    result = judge(before, after)
    assert (result.verdicts, result.exit_code) == ([verdict], exit_code)


def test_only_differences_are_run_again():
    assert [outcome.runs for outcome in judge(ONE, ONE, TWO).outcomes] == [1, 3, 3]


def test_repeat_finds_what_agrees_by_chance_and_gives_the_rate():
    result = judge(ONE, [ONE, ONE, ONE, TWO], repeat=8)
    assert result.verdicts == ["flaky"]
    assert result.details[0].reason == "2 of 8 runs disagree on 2.0"


def test_a_target_found_flaky_is_not_the_same_as_its_other_neighbour():
    result = judge(ONE, [ONE, THREE], TWO)
    assert (result.verdicts, result.timeline) == (["flaky", "flaky"], ["A", "?", "B"])


def test_timeline_shows_a_revert():
    assert judge(ONE, TWO, ONE, ERROR).timeline == ["A", "B", "A", "C"]


def test_a_case_may_have_its_own_tolerance():
    loose = Case("a", "function", options=Options(rtol=0.1))
    assert judge(Returned(1.0), Returned(1.05), case=loose).verdicts == ["same"]


def test_a_run_of_nothing_is_not_a_pass():
    assert conclude([], [], interrupted=False).exit_code == 3


def accepting(before, after, versions=">=2"):
    return [Acceptance(CASE.id, judge(before, after).details[0].fingerprint, versions, "expected")]


@pytest.mark.parametrize(
    ("timeline", "releases", "exit_code", "is_stale"),
    [
        ((ONE, TWO), ("1.0", "2.0"), 0, False),
        ((ONE, TWO), ("1.0", "3.0.dev1"), 0, False),
        ((ONE, TWO, TWO), ("1.0", "2.0", "3.0"), 0, False),
        ((TWO, TWO), ("2.0", "3.0"), 0, False),  # past the upgrade, and still true
        ((ONE, ONE), ("1.0", "1.5"), 0, False),  # not about these releases
        ((ONE, TWO), ("1.0", "1.5"), 1, False),
        ((THREE, TWO), ("1.0", "2.0"), 1, False),
        ((ONE, TWO, ONE), ("1.0", "2.0", "3.0"), 1, False),  # the revert is another difference
        ((ONE, [TWO, THREE]), ("1.0", "2.0"), 1, False),
        ((ONE, ABSENT), ("1.0", "2.0"), 3, False),
        ((ONE, THREE), ("1.0", "2.0"), 1, True),
        ((ONE, ERROR), ("1.0", "2.0"), 1, True),
        ((ONE, ONE), ("1.0", "2.0"), 1, True),
        ((TWO, TWO), ("1.0", "2.0"), 1, True),
    ],
)
def test_an_entry_covers_its_own_difference_only(timeline, releases, exit_code, is_stale):
    result = judge(*timeline, releases=releases, accept=accepting(ONE, TWO))
    assert (result.exit_code, bool(result.stale)) == (exit_code, is_stale)


def test_an_entry_outlasts_rounding_but_not_a_small_change():
    def printed(loss):
        return Exited(0, [f"loss {loss}"])

    accept = accepting(printed(1.3), printed(1.7))
    assert judge(printed(1.3), printed(1.7000001), accept=accept).exit_code == 0
    assert judge(printed(1.3), printed(1.701), accept=accept).exit_code == 1


def test_an_entry_for_one_tiny_value_does_not_cover_another():
    accept = accepting(Returned(1e-7), Returned(5e-7))
    assert [judge(Returned(1e-7), Returned(each), accept=accept).exit_code for each in (5e-7, 3e-7)] == [0, 1]


def test_what_is_fixed_can_be_accepted():
    assert judge(ERROR, ONE, accept=accepting(ERROR, ONE)).exit_code == 0


@pytest.mark.parametrize(
    "nothing", [[], [None, None], ["<masked>", "<masked>"], {"type": "dict", "items": {"loss": None}}]
)
def test_a_result_that_says_nothing_is_untested(nothing):
    assert judge(Returned(nothing), Returned(nothing)).verdicts == ["untested"]


@pytest.mark.parametrize(
    ("asked", "against", "verdict"),
    [((None, None), None, "untested"), (("CPU", "GPU"), None, "same"), ((None, None), "CPU", "same")],
)
def test_two_devices_are_the_same_only_if_the_user_asked_for_both(asked, against, verdict):
    observers = [Scripted(release, ONE) for release in ("1.0", "2.0")]
    for observer, device, wanted in zip(observers, ("CPU", "GPU"), asked, strict=True):
        observer.info.device, observer.asked_device = device, wanted
    assert Judge(observers, Settings(against=against)).compare(CASE).verdicts == [verdict]


def test_an_accepted_error_does_not_cover_another_of_its_type():
    assert judge(ONE, Raised("TypeError", "something else"), accept=accepting(ONE, ERROR)).exit_code == 1


class OnTwoMachines(Scripted):
    """It returns a number, which a nudge moves by `slope`, and which is another one on another machine."""

    can_vary = True

    def __init__(self, release, here, elsewhere, slope):
        super().__init__(release, [])
        self.here, self.elsewhere, self.slope = here, elsewhere, slope

    def observe(self, case, conditions):
        value = self.elsewhere if conditions.older_instructions else self.here
        return Returned(value + self.slope * conditions.nudge)


@pytest.mark.parametrize(("slope", "verdict"), [(1, "changed"), (0, "same")])
def test_another_machine_shows_rounding_only_where_nudges_cannot(slope, verdict):
    targets = [OnTwoMachines("1.0", 1.0002, 1.0, slope), OnTwoMachines("2.0", 1.0, 1.0002, slope)]
    assert Judge(targets, Settings(origins=False, trials=False)).compare(CASE).verdicts == [verdict]
