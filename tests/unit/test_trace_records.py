"""From arrays to an answer, through a trace's own writer and reader."""

import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mscompat.base.settings import Settings
from mscompat.cases.model import Options
from mscompat.features.trace.describing import describe
from mscompat.features.trace.runs import TracedRun
from mscompat.features.trace.search import record_pairs, search
from mscompat.features.trace.tracing import MAX_POINTS, loss_curve
from mscompat.judge.arrays import tolerance_for
from mscompat.judge.captured_gaps import Gauge
from mscompat.probe.capture.writer import NamedValue, Writer
from mscompat.protocol.job import CaptureOptions
from mscompat.protocol.sketch import LONG, SHORT, SIZES, digest_of, sketch
from mscompat.records.observation import Exited, Killed

GAUGE = Gauge(tolerance_for(Options(), Settings()), computes_in_half=False)
AT = ("train.py", 7)
IMAGES = np.random.RandomState(0).rand(40, 6).astype("f")
LABELS = np.arange(40) // 10
SHUFFLED = np.random.RandomState(1).permutation(40)


@pytest.fixture
def written(tmp_path):
    def write(*records):
        path = tmp_path / str(len(list(tmp_path.iterdir())))
        path.mkdir()
        options = CaptureOptions(folder=str(path), max_bytes=1 << 30)
        writer = Writer(options, on_full=pytest.fail)
        for kind, step, items, facts in records:
            writer.record(kind, step, items, at=AT, **facts)
        return TracedRun(0, options, Exited(0, []), 0, None)

    return write


def batches(*columns, size=4):
    starts = range(0, len(columns[0]), size)
    for index, start in enumerate(starts, 1):
        items = [NamedValue(f"c{at}", column[start : start + size]) for at, column in enumerate(columns)]
        place = {"dataset": 1, "epoch": 1, "index": index}
        yield "batch", index, items, {"rows": len(items[0].value), "place": place}
    yield "end", len(starts), [], {"place": {"dataset": 1, "epoch": 1, "index": len(starts) + 1}}


def weights(step, **values):
    roles = {"w": "trainable", "m": "slot", "s": "state", "l": "setting"}
    return (
        "weights",
        step,
        [NamedValue(name, np.float32(value), roles[name[0]]) for name, value in values.items()],
        {},
    )


def answer(ours, theirs, nudged=()):
    finding = search(ours, theirs, GAUGE, nudged).finding
    return finding and describe(finding, ours, theirs)


@given(st.integers(1, 200_000), st.data())
def test_a_sketch_is_short_and_loses_no_single_element(size, data):
    changed = np.zeros(size, "f")
    changed[data.draw(st.integers(0, size - 1))] = 1
    _, folded = sketch(changed, SHORT)
    assert len(folded) <= SIZES[SHORT][0]
    assert np.array_equal(sketch(sketch(changed, LONG)[1], SHORT)[1], folded)
    assert abs(folded).max() > 1e-4


@pytest.mark.parametrize("shape", [(257,), (64, 64), (512, 512, 3, 3)])
def test_a_sketch_keeps_the_size_of_a_shift_and_of_noise(shape):
    noise = np.random.RandomState(2).normal(0, 0.5, shape).astype("f")
    assert sketch(np.full(shape, 0.25, "f").ravel(), SHORT)[1].max() == pytest.approx(0.25, rel=0.6)
    assert sketch(noise.ravel(), SHORT)[1].std() == pytest.approx(0.5, rel=0.3)


@given(st.sampled_from(["f2", "f4", "f8"]), st.integers(0, 40_000), st.integers(0, 40_000))
def test_the_digest_of_a_long_array_shows_a_last_bit_a_swap_and_two_signs(dtype, one, other):
    original = np.random.RandomState(0).uniform(1, 2, 40_001).astype(dtype)
    nudged, swapped, negated = original.copy(), original.copy(), original.copy()
    nudged[one] = np.nextafter(nudged[one], np.inf, dtype=dtype)
    swapped[[one, other]] = swapped[[other, one]]
    negated[[one, other]] *= -1
    for changed in (original.copy(), nudged, swapped, negated):
        assert (digest_of(changed) == digest_of(original)) == np.array_equal(changed, original)


@pytest.mark.parametrize("name", ["w", "m"])
def test_a_fault_in_a_long_weight_or_slot_is_found_at_its_step(written, name):
    long = np.random.RandomState(0).rand(300, 400)
    ours, theirs = (written(weights(1, **{name: long}), weights(2, **{name: long * by})) for by in (2, 2.1))
    assert (answer(ours, theirs).step, answer(ours, ours)) == (2, None)


def test_the_writer_goes_on_if_the_program_reuses_its_descriptors(tmp_path):
    options, before = CaptureOptions(folder=str(tmp_path), max_bytes=1 << 30), set(os.listdir("/dev/fd"))
    writer = Writer(options, on_full=pytest.fail)
    with open(tmp_path / "theirs", "wb") as theirs:
        writer.record("weights", 1, weights(1, w=1)[2], at=AT)
        for number in set(os.listdir("/dev/fd")) - before:
            if os.path.realpath(f"/dev/fd/{number}").endswith(".records"):
                os.dup2(theirs.fileno(), int(number))
        writer.record("weights", 2, weights(2, w=2)[2], at=AT)
    records = TracedRun(0, options, Exited(0, []), 0, None).records()
    assert ([each.sketch(0)[0] for each in records], (tmp_path / "theirs").read_bytes()) == ([1, 2], b"")


@pytest.mark.parametrize(
    ("columns", "kind", "words"),
    [
        ((IMAGES[SHUFFLED], LABELS[SHUFFLED]), "order", "the same 40 rows in another order"),
        ((IMAGES[:36], LABELS[:36]), "rows", "only the first run has this batch"),
        ((IMAGES[4:], LABELS[4:]), "rows", "40 -> 36"),
        ((IMAGES[np.arange(40) // 2 * 2], LABELS), "rows", "20 of 40"),
        ((IMAGES[::-1] + 1, LABELS[::-1] + 4), "rows", "0 of 40"),
        ((IMAGES[:, ::-1], LABELS), "values", "other values in 40 of 40 rows"),
        ((IMAGES, LABELS + (np.arange(40) == 17)), "values", "other values in 1 of 40 rows"),
        ((IMAGES[:, :5], LABELS), "values", "shape (4, 6) -> (4, 5)"),
        ((IMAGES, LABELS.astype("i")), "dtype", "dtype int64 -> int32"),
        ((IMAGES, LABELS, LABELS), "values", "only the second run has it"),
    ],
)
def test_how_data_differs(written, columns, kind, words):
    found = answer(written(*batches(IMAGES, LABELS)), written(*batches(*columns)))
    assert (found.stage, found.kind, words in found.detail) == ("data", kind, True), found.detail


def test_one_column_of_rescaled_rows_has_other_values(written):
    assert answer(written(*batches(IMAGES)), written(*batches(IMAGES * 2))).kind == "values"


def test_rounding_in_data_and_the_padding_of_text_are_no_divergence(written):
    names = np.array(["a", "bb"] * 20)
    assert not answer(
        written(*batches(IMAGES, names)), written(*batches(IMAGES * 1.000001, names.astype("U9")))
    )
    assert answer(written(*batches(names)), written(*batches(names[::-1]))).kind == "order"


def test_large_integers_are_compared_exactly(written):
    ids = np.arange(40) + 2**60
    assert answer(written(*batches(ids)), written(*batches(ids + 1))).stage == "data"


@pytest.mark.parametrize(
    ("theirs", "expected"),
    [
        ({"w": 1.000001, "m": 1, "s": 1, "lr": 9}, None),
        ({"w_renamed": 1, "s": 1}, None),
        ({"w": 1, "m": 2, "s": 2, "lr": 1}, ("update", "m", [])),
        ({"w": 2, "m": 2, "s": 2, "lr": 1}, ("update", "w", ["m"])),
        ({"w": 1, "m": 1, "s": np.nan, "lr": 1}, ("state", "s", [])),
        ({"m": 1, "s": 1, "lr": 1}, ("update", "w", [])),
    ],
)
def test_which_weight_is_blamed(written, theirs, expected):
    found = answer(written(weights(1, w=1, m=1, s=1, lr=1)), written(weights(1, **theirs)))
    assert (found and (found.stage, found.name, found.also)) == expected


def test_the_band_allows_what_nudged_runs_have_done_so_far_and_no_more(written):
    def run(*values):
        return written(*(weights(step, w=value) for step, value in enumerate(values, 1)))

    ours, nudged = run(1, 1, 1, 1), [run(1, 1.01, 1, 1.05)]
    assert not answer(ours, run(1, 1.05, 1.05, 1.4), nudged)
    assert answer(ours, run(1.05, 1, 1, 1), nudged).step == 1
    assert answer(ours, run(1, 1, 1.2, 1), nudged).step == 3


@pytest.mark.parametrize("garbage", [np.inf, np.nan, 1e30, 2])
def test_a_band_as_large_as_the_signal_explains_nothing(written, garbage):
    ours, theirs, nudged = (written(weights(1, w=value)) for value in (1, 5, garbage))
    assert answer(ours, theirs, [nudged]).step == 1


def test_training_is_judged_by_the_update_as_well_as_the_weight(written):
    def run(move):
        return written(weights(1, w=1), weights(2, w=1 + move))

    found = answer(run(2e-6), run(0))
    assert (found.step, found.detail.startswith("in its move")) == (2, True)
    assert not answer(run(2e-6), run(2.1e-6))  # one unit in the weight's last place


def test_a_large_element_does_not_hide_its_neighbour_even_in_a_band(written):
    ours, theirs, nudged = (
        written(weights(1, w=w)) for w in ([1e4, 0.001], [1e4, 0.002], [1e4 + 0.01, 0.001])
    )
    assert answer(ours, theirs, [nudged]).size == pytest.approx(0.001)


def test_a_trace_that_a_kill_cut_short_agrees_as_far_as_it_goes(written):
    ours, theirs = (written(*(weights(step, w=step) for step in range(1, 6))) for _ in range(2))
    with open(theirs.streams[""].path, "r+b") as stream:
        stream.truncate(stream.seek(-3, 2))
    assert answer(ours, theirs).step == 5
    theirs.ending = Killed("SIGKILL")
    found = search(ours, theirs, GAUGE)
    assert (found.finding, found.steps, found.unfinished.record.step) == (None, 4, 5)


def test_a_long_curve_is_thinned_but_keeps_its_ends_and_its_widest_gap(written):
    def run(spike):
        return written(
            *(("forward", n, [NamedValue("loss", 1.0 + spike * (n == 2))], {}) for n in range(1, 2501))
        )

    curve = loss_curve(record_pairs(run(0), run(3), GAUGE), band_ends=0)
    assert MAX_POINTS / 2 <= len(curve.points) <= MAX_POINTS
    assert (curve.points[0].step, curve.points[-1].step, curve.widest) == (1, 2500, 3)
