"""From made-up runs and profiles to a finding. Nothing here is timed; benchmarks/cost_alarms.py does that."""

import random
from xml.etree import ElementTree

import msgspec
import pytest

from mscompat.base.settings import Settings
from mscompat.features.compare.text import run_lines
from mscompat.features.output import report_of
from mscompat.judge.cost.layers import best_of, culprits, origin_of, parts_of
from mscompat.judge.cost.rule import MAX_PAIRS, QUANTITIES, Answer, Threshold
from mscompat.judge.cost.timing import fingerprint_of
from mscompat.records.results import (
    CaseResult,
    Cost,
    Origin,
    Outcome,
    PairDetail,
    TargetInfo,
    Verdict,
    conclude,
)
from mscompat.records.usage import Charge, ProcessUsage, Profile, Usage
from mscompat.report.junit import junit_xml
from mscompat.report.markdown import markdown
from mscompat.report.page import page

THRESHOLD = Threshold.of(Settings())


def usage(seconds, cpu=None, megabytes=50):
    return Usage(seconds if cpu is None else cpu, seconds, seconds, megabytes)


def decide(old, new):
    """What rose, and how many pairs of runs it took. `old` and `new` each make a run."""
    runs = [], []
    while True:
        runs[0].append(old())
        runs[1].append(new())
        answers = {each: THRESHOLD.has_risen(*runs, each) for each in QUANTITIES}
        if Answer.MAYBE not in answers.values():
            return [each for each, answer in answers.items() if answer == Answer.YES], len(runs[0])


def busy_machine(seed):
    """Gives how much longer each run takes. Load comes and goes, and stretches a run up to three times."""
    draw, load = random.Random(seed), 1
    while True:
        load = draw.choice([1, 1, 2, 3]) if draw.random() < 0.5 else load
        yield load * draw.lognormvariate(0, 0.12)


@pytest.mark.parametrize(
    ("old", "new", "risen", "pairs"),
    [
        (usage(10), usage(10), [], 1),
        (usage(10), usage(12), [], 1),
        (usage(10), usage(3), [], 1),
        (usage(10), usage(14), [], 3),
        (usage(10), usage(16), ["CPU time", "elapsed time"], 4),
        (usage(0.1), usage(7), ["CPU time", "elapsed time"], 3),
        (usage(0.01), usage(0.4), [], 1),  # forty times, and too little to matter
        (usage(0), usage(2), ["CPU time", "elapsed time"], 3),
        (usage(2), usage(6, cpu=2), ["elapsed time"], 3),  # a sleep
        (usage(2), usage(2, cpu=60), [], 1),  # idle threads that spin
        (usage(2, megabytes=5), usage(2, megabytes=100), [], 1),
        (usage(2, megabytes=4000), usage(2, megabytes=4500), [], 1),
        (usage(2, megabytes=100), usage(2, megabytes=400), ["peak memory"], 3),
    ],
)
def test_what_counts_as_a_rise_on_a_quiet_machine(old, new, risen, pairs):
    assert decide(lambda: old, lambda: new) == (risen, pairs)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([10] * 7, [30, *[10] * 6]),  # a cold cache in one first run
        ([10, *[30] * 6], [30] * 7),  # the machine became busy after the very first run
    ],
)
def test_one_odd_run_is_no_rise(before, after):
    risen, pairs = decide(*(iter(map(usage, each)).__next__ for each in (before, after)))
    assert (risen, pairs <= 3) == ([], True)


def on_a_busy_machine(seed, ratio):
    stretch = busy_machine(seed)
    return decide(lambda: usage(5 * next(stretch)), lambda: usage(5 * ratio * next(stretch)))


def test_a_busy_machine_seldom_raises_an_alarm_or_hides_a_rise():
    same, slower = ([on_a_busy_machine(seed, ratio) for seed in range(2000)] for ratio in (1, 3))
    assert sum(bool(risen) for risen, _ in same) <= 2
    assert sum(bool(risen) for risen, _ in slower) >= 0.85 * len(slower)
    assert max(pairs for _, pairs in same + slower) == MAX_PAIRS


def test_start_up_is_taken_off_once_however_processes_overlap():
    def process(began, ended, start_up, megabytes=10):
        return ProcessUsage(began, ended, start_up, own=0, cpu=1, queued=0, cores=2, megabytes=megabytes)

    launcher = process(100, 120, 1)
    ranks, in_turn = (
        [process(102, 120, 3, 70), process(102, 120, 3)],
        [process(102, 110, 3), process(111, 120, 3)],
    )
    assert (Usage.of([launcher, *ranks], []).wall, Usage.of([launcher, *in_turn], []).wall) == (16, 13)
    assert (Usage.of(ranks, []).cpu, Usage.of(ranks, []).megabytes) == (2, 70)


@pytest.mark.parametrize(("queued", "cpu", "elapsed"), [(0, 1, 10), (6, 4, 4), (9, 8, 4)])
def test_the_wait_for_a_core_is_taken_off_unless_the_programs_own_threads_had_it(queued, cpu, elapsed):
    process = ProcessUsage(0, 10, start_up=0, own=0, cpu=cpu, queued=queued, cores=2, megabytes=0)
    assert Usage.of([process], []).elapsed == elapsed


def charge(cell, seconds, calls=10, operator=None, **others):
    fields = {"type": "Dense", "network": "Net", "made_at": "", "is_compiled": False, "is_backward": False}
    fields |= {"file": "net.py", "line": 1, "text": "", "cpu": seconds, "elapsed": seconds, "megabytes": 0.0}
    return Charge(**{**fields, **others}, cell=cell, operator=operator, calls=calls)


def profile(charges, sees_backward=True):
    return Profile(charges, has_compiled=False, sees_backward=sees_backward)


def named(before, after):
    parts = parts_of(before, after)
    origins = (origin_of(each, parts, "CPU time") for each in culprits(parts, "CPU time", THRESHOLD.ratio))
    return [(each.cell, each.operator, each.pass_) for each in origins]


ROOT, BLOCK, INNER, HEAD = charge("", 0.1), charge("block", 0.1), charge("block.fc", 2), charge("head", 1)


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ([ROOT, BLOCK, INNER, HEAD], []),
        (
            [charge("", 0.3), BLOCK, charge("block.fc", 6), charge("head", 1.4)],
            [("block.fc", None, "forward")],
        ),
        (
            [ROOT, BLOCK, charge("block.fc", 6), charge("head", 3)],
            [("block.fc", None, "forward"), ("head", None, "forward")],
        ),
        (
            [ROOT, BLOCK, INNER, HEAD, charge("head", 3, 0, "ops.MatMul", is_backward=True)],
            [("head", "ops.MatMul", "backward")],
        ),
        ([ROOT, BLOCK, charge("block.fc", 6, calls=30), HEAD], [("block", None, "forward")]),
        ([ROOT, BLOCK, INNER, HEAD, charge("head.extra.deep", 3)], [("head", None, "forward")]),
        (
            [ROOT, BLOCK, INNER, HEAD, charge(None, 3, 10, "ops.sort", network="")],
            [(None, "ops.sort", "forward")],
        ),
        (
            [
                msgspec.structs.replace(each, network="Ported")
                for each in (ROOT, BLOCK, INNER, charge("head", 4))
            ],
            [("head", None, "forward")],
        ),
    ],
)
def test_the_layers_that_account_for_a_rise(after, expected):
    assert named(profile([ROOT, BLOCK, INNER, HEAD]), profile(after)) == expected


def test_two_bare_layers_of_one_class_are_told_apart():
    before, after = (
        profile([charge("", 1, made_at="a.py:1"), charge("", seconds, made_at="a.py:2")])
        for seconds in (1, 1.9)
    )
    parts = parts_of(before, after)
    assert [each.sample.made_at for each in culprits(parts, "CPU time", THRESHOLD.ratio)] == ["a.py:2"]


def test_a_backward_pass_that_one_release_cannot_split_is_not_blamed_on_a_layer():
    whole = charge(None, 3, type="gradient", network="")
    split = [charge(None, 0.1, type="gradient", network=""), charge("head", 3, 0, is_backward=True)]
    assert named(profile([HEAD, whole], sees_backward=False), profile([HEAD, *split])) == []


def test_a_second_profile_removes_what_only_one_run_showed():
    first, second = (profile([charge("block.fc", 6), charge("head", each)]) for each in (3, 1))
    assert named(profile([INNER, HEAD]), best_of(first, second)) == [("block.fc", None, "forward")]


def run_with(verdict, accepted=""):
    origin = Origin(cell="body", type="Conv2d", kind="cost", file="net.py", line=7, detail="1 s -> 3 s")
    cost = Cost("time", 3.0, [origin], "CPU time", 1.0, 3.0, 4, fingerprint_of("time"), accepted)
    case = CaseResult("$ a.py", [verdict], [PairDetail(cost=cost)], [Outcome("", 1)] * 2, ["A", "A"])
    return conclude([TargetInfo(each, "measured", each) for each in ("2.7.0", "2.10.0")], [case], False)


@pytest.mark.parametrize("verdict", [Verdict.SAME, Verdict.CHANGED])
def test_a_slowdown_shows_in_every_format_beside_the_verdict(verdict):
    run = run_with(verdict)
    report, terminal = report_of([run]), "\n".join(each.plain for each in run_lines(run))
    assert (run.exit_code, run.counts, report.headline) == (1, {verdict: 1}, "Unsafe")
    for text in (terminal, markdown(report, 1), page(report, 1), junit_xml(report).decode()):
        assert "3.0 times the CPU time" in text and "layer body (Conv2d)" in text
    tests = ElementTree.fromstring(junit_xml(report)).iter("testcase")
    failed = [each.get("name").partition(" [")[0] for each in tests if each.find("failure") is not None]
    assert failed == (["$ a.py (time)"] if verdict == Verdict.SAME else ["$ a.py", "$ a.py (time)"])


def test_an_accepted_slowdown_passes_but_does_not_excuse_other_values():
    same, changed = (run_with(each, "known") for each in (Verdict.SAME, Verdict.CHANGED))
    assert (same.exit_code, report_of([same]).headline, changed.exit_code) == (0, "Safe", 1)
    assert "3.0 times the CPU time: 1.00 s -> 3.00 s, 2.7.0 -> 2.10.0: known" in str(list(run_lines(same)))


def test_users_entries_stay_valid_and_the_json_always_has_a_cost():
    assert (fingerprint_of("time"), fingerprint_of("memory")) == ("737b2166:eaca2afd", "711dc15f:7c35d8b9")
    assert msgspec.to_builtins(PairDetail())["cost"] is None
