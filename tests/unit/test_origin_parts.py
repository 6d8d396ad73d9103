"""The parts of the search for origins that need no MindSpore: the log, the choice of calls, and the gaps."""

from collections import namedtuple
from itertools import count

import numpy as np
import pytest

from mscompat.base.settings import Settings
from mscompat.cases.model import Options
from mscompat.changes import catalogue
from mscompat.judge.arrays import tolerance_for
from mscompat.judge.origins.describing import fitting
from mscompat.judge.origins.gaps import ArrayJudge
from mscompat.probe.calls import nested
from mscompat.probe.calls.choosing import Chooser
from mscompat.probe.calls.forcing import changes_its_input
from mscompat.protocol.calls import CallWriter, LoggedCall, Operand, read_log, read_logs
from mscompat.protocol.job import Following
from mscompat.records.results import Origin

rng = np.random.RandomState(0)


@pytest.fixture
def writer(tmp_path):
    return CallWriter(str(tmp_path), "first", "")


@pytest.fixture
def apart(writer):
    judge = ArrayJudge(tolerance_for(Options(), Settings()))

    def store(array):
        return None if array is None else writer.store(str(array.dtype), array)

    def apart(before, after, start=None):
        return judge.apart(store(before), store(after), store(start))

    apart.judge, apart.store = judge, store
    return apart


def test_a_log_that_a_crash_cut_short_shows_the_call_that_had_begun(writer, tmp_path):
    array = writer.store("float32", np.arange(6, dtype="f").reshape(2, 3))
    for number in range(2):
        writer.begin(LoggedCall(number, None, "key", "operator", "ops.é", inputs={"x0": Operand(array)}))
    (path,) = tmp_path.glob("*.calls")
    with path.open("ab") as file:
        file.write(b'{"what": "outp')
    calls = read_logs(str(tmp_path), "first")[""].calls
    assert [(each.name, each.has_ended) for each in calls] == [("ops.é", False)] * 2
    assert calls[1].inputs["x0"].array.load().tolist() == [[0, 1, 2], [3, 4, 5]]


def test_a_later_run_stores_only_what_the_first_lacks(writer, tmp_path):
    known = rng.rand(100)
    writer.begin(LoggedCall(0, None, "", "read", "", inputs={"x0": Operand(writer.store("float64", known))}))
    second = CallWriter(str(tmp_path), "second", "", "first")
    assert (second.store("float64", known).load() == known).all()
    assert second.stored_bytes == 0
    assert (second.store("float64", known[::-1]).load() == known[::-1]).all()


def followed(folder, writer, places, first=None, **focus):
    """The positions of the calls that are followed, once the easy ones are used up."""
    chooser, chosen, numbers = (
        Chooser(Following(str(folder), "", max_bytes=1, **focus), writer, first),
        [],
        count(),
    )
    for at, place in enumerate(places):
        key = chooser.key_of(place)
        if chooser.follows(place, key, 10_000):
            chosen.append(at)
            writer.begin(LoggedCall(next(numbers), None, key, "layer", place))
            if place == "gradient":
                chooser.note_gradient(place)
    return chosen


def test_a_long_training_is_followed_at_its_start_at_its_focus_and_in_its_evaluation(writer, tmp_path):
    places = ["gradient", "update"] * 1000 + ["evaluate"] * 1000
    expected = [0, 1, 996, 997, 998, 999, 2000]  # steps 1, 499 and 500
    assert followed(tmp_path, writer, places, step=500, occurrence=500) == expected
    second = CallWriter(str(tmp_path), "second", "", "first")
    assert followed(tmp_path, second, places, read_log(str(tmp_path), "first", "")) == expected


def test_a_long_evaluation_is_followed_where_it_first_differs(writer, tmp_path):
    places = ["gradient"] + ["evaluate"] * 1000
    assert followed(tmp_path, writer, places, step=1, occurrence=700) == [0, 1, 2, 699, 700]


@pytest.mark.parametrize("size", [12, 100_000])
def test_one_calls_rounding_is_no_gap_but_a_tenth_of_a_percent_is(apart, size):
    before = rng.randn(size).astype("f")
    assert apart(before, np.nextafter(before, np.float32(9))) is None
    assert apart(before, before * np.float32(1.001)).share == pytest.approx(1e-3, rel=0.01)
    broken = before.copy()
    broken[-1] = np.nan
    assert apart(before, broken).gap.at == size - 1


def test_an_update_is_judged_by_its_move(apart):
    start, move = 1 + rng.rand(50).astype("f"), np.float32(3e-6)
    assert apart(start + move, start + 2 * move) is None
    assert apart(start + move, start + 2 * move, start).gap.beyond


def test_a_sum_that_cancels_needs_a_nudged_run_which_then_excuses_it(apart):
    before, after, nudged = (1e-6 * rng.randn(64).astype("f") for _ in range(3))
    found = apart(before, after)
    assert not apart.judge.is_plain(found, [apart.store(rng.randn(64, 100).astype("f"))])
    assert apart.judge.beyond_nudge(found, 1, apart.store(nudged)) is None
    assert apart.judge.beyond_nudge(found, 1, apart.store(after)).beyond


def test_replacing_tensors_keeps_the_kind_of_each_container():
    point = namedtuple("point", "x y")
    value, untouched = {"a": point(1.5, [slice(2.5, 3)]), "b": (4,)}, [1, (2,)]
    changed = nested.mapped(value, int, lambda each: isinstance(each, float))
    assert (changed, type(changed["a"])) == ({"a": point(1, [slice(2, 3)]), "b": (4,)}, point)
    assert nested.mapped(untouched, int, lambda each: isinstance(each, float)) is untouched


def test_operators_that_work_in_place_are_told_from_those_that_do_not():
    in_place = ["Tensor.add_", "Tensor.__iadd__", "Tensor.__setitem__", "ops.AssignAdd", "ops.scatter_update"]
    others = [
        "Tensor.__invert__",
        "Tensor.__add__",
        "ops.tensor_scatter_add",
        "mint.scatter_add",
        "ops.scatter_nd",
    ]
    assert list(filter(changes_its_input, in_place + others)) == in_place


@pytest.mark.parametrize(
    ("layer", "kind", "pass_", "suspects"),
    [
        ("FastGelu", "call", "backward", ["fast-gelu-gradient-is-finite"]),
        ("FastGelu", "call", "forward", []),
        ("Dense", "weights", "forward", ["dense-default-init"]),
        ("Dense", "call", "forward", []),
        ("Dense", "compiled", "forward", ["compiled-dense-bias-reaches-every-row"]),
        ("AvgPool2d", "call", "forward", []),
    ],
)
def test_a_change_is_suspected_only_if_it_fits_the_origin(layer, kind, pass_, suspects):
    assert fitting(catalogue().values(), Origin(cell="0", type=layer, kind=kind, pass_=pass_)) == suspects
