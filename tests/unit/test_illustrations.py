"""The diff of two texts, and the map of an array's gaps."""

import numpy as np
import png
from hypothesis import given
from hypothesis import strategies as st

from mscompat.judge.arrays import Tolerance
from mscompat.judge.illustrations import MAX_DIFF_LINES, diff_of, illustrate_array
from mscompat.records.results import Difference

LINES = st.lists(st.sampled_from(["a", "b", "c", "-d", ""]), min_size=2, max_size=30)


def patched(before, diff):
    after, done = [], 0
    for line in diff:
        if line.startswith("@@"):
            start = int(line[4:].partition(",")[0]) - 1
            after, done = after + before[done:start], start
            continue
        if line[0] != "+":
            assert before[done] == line[1:]
            done += 1
        after += [line[1:]] if line[0] != "-" else []
    return after + before[done:]


@given(LINES, LINES)
def test_a_diff_turns_one_text_into_the_other(before, after):
    assert patched(before, diff_of(before, after)) == after
    after = (after + before)[: len(before)]
    unequal = [at for at, line in enumerate(before) if line != after[at]]
    assert patched(before, diff_of(before, after, unequal)) == after


def test_a_long_diff_shows_both_sides_and_says_that_it_is_cut():
    before = [f"old {at}" for at in range(5000)]
    for after in ([f"new {at}" for at in range(length)] for length in (5000, 400)):
        diff = diff_of(before, after)
        assert {"-old 0", "+new 0"} <= set(diff) and len(diff) == MAX_DIFF_LINES + 1 and diff[-1][0] == "?"


def test_a_map_hides_no_gap_and_marks_no_rounding():
    before = np.ones((2, 100, 128), np.float32)
    after = before + np.float32(1e-7)
    after[0, 0, 127], after[1, 99, 0], after[1, 0, 64] = 1.5, 9, np.nan
    difference = Difference("", "", "", "")
    illustrate_array(difference, before.ravel(), after.ravel(), before.shape, Tolerance(1e-5, 0))
    colours = np.array([list(row) for row in png.Reader(bytes=difference.gaps.image).read()[2]])
    assert {tuple(at): colours[tuple(at)] for at in np.argwhere(colours).tolist()} == {
        (0, 63): 1,
        (32, 32): 15,
        (63, 0): 15,
    }
    assert [(each.index, each.after) for each in difference.worst] == [
        ("[1, 0, 64]", "nan"),
        ("[1, 99, 0]", "9.0"),
        ("[0, 0, 127]", "1.5"),
    ]
