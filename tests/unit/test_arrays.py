"""The one rule for arrays."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from mscompat.base.settings import Settings
from mscompat.cases.model import Options
from mscompat.judge.arrays import Band, measure, spread_of, tolerance_for
from mscompat.probe.capture.steering import NUDGE, nudged, nudged_once

TOLERANCE = tolerance_for(Options(), Settings())


def beyond(before, after, *twins, tolerance=TOLERANCE):
    before, after, *twins = (np.asarray(each, np.float32).ravel() for each in (before, after, *twins))
    gap = measure(before, after, tolerance, Band(spread_of(before, twins)) if twins else None)
    return gap.beyond if gap else 0


@pytest.mark.parametrize("odd", [np.nan, np.inf, -np.inf])
def test_nan_or_infinity_on_one_side_differs_whatever_the_band(odd):
    assert (beyond([1, odd], [1, odd]), beyond([1, 2], [1, odd]), beyond([1, 2], [1, odd], [1, odd])) == (
        0,
        1,
        1,
    )


def test_a_value_that_is_rounding_alone_needs_a_band_to_be_the_same():
    before, after, twin = [3e-9, -1e-9], [-2e-9, 4e-9], [1e-9, 2e-9]
    assert (beyond(before, after), beyond(before, after, twin), beyond(before, after, before)) == (2, 0, 2)


@pytest.mark.parametrize("is_unmeasured", [False, True])
def test_a_tiny_value_is_judged_by_its_own_size(is_unmeasured):
    assert beyond([1e-7], [5e-7], tolerance=tolerance_for(Options(), Settings(), is_unmeasured=is_unmeasured))


def test_a_given_atol_holds_as_it_is():
    assert not beyond([1e-7], [5e-7], tolerance=tolerance_for(Options(), Settings(atol=1e-6)))


def products(size, seed):
    """One product as two kernels sum it, and as the first does from nudged inputs."""
    left, right = np.random.RandomState(seed).randn(2, size, size).astype("f") * 3
    twins = (nudged(left, "float32", sign * NUDGE, 0) @ right for sign in (1, -1))
    return left @ right, (left[:, ::-1].copy() @ right[::-1].copy()), *twins


@pytest.mark.parametrize("seed", range(5))
def test_another_order_of_summing_is_rounding_and_one_planted_element_is_not(seed):
    before, after, *twins = products(300, seed)
    assert (beyond(before, after) > 0, beyond(before, after, *twins)) == (True, 0)
    after[7, 7] += 0.02
    assert beyond(before, after, *twins) == 1


def test_rounding_in_large_elements_does_not_excuse_a_small_one_that_is_shown_to_be_steady():
    before, after, *twins = (np.append(each, 1e-5) for each in products(40, 0))
    twins[0][-1] *= 1 + NUDGE
    after[-1] = 5e-5
    assert beyond(before, after, *twins) == 1


FLOATS = arrays.arrays(np.float32, 12, elements=st.floats(width=32))


@given(FLOATS, FLOATS)
def test_the_rule_is_symmetric_and_an_array_equals_itself(one, other):
    assert (beyond(one, other), beyond(one, one.copy())) == (beyond(other, one), 0)


def test_a_nudge_breaks_no_tie_and_moves_no_exact_number():
    values = np.float32([0.1, 0.1, 2.5, 0, 123457, np.inf, *np.linspace(0.3, 0.4, 50)])
    up, down = (nudged(values, "float32", size, 1) for size in (NUDGE, -NUDGE))
    assert up[0] == up[1] and np.array_equal(up[2:6], values[2:6])
    assert 0 < abs(up[6:] / values[6:] - 1).max() < 1.2 * NUDGE
    assert ((up[6:] - values[6:]) * (down[6:] - values[6:]) <= 0).all()


@pytest.mark.parametrize("dtype", ["float16", "float32"])
@pytest.mark.parametrize("given_as", ["float32", "float64"])
def test_a_pair_of_runs_stays_opposite_when_a_nudged_input_becomes_a_weight(dtype, given_as):
    values = np.random.default_rng(0).uniform(1, 2, 200).astype(dtype)
    inputs = (nudged_once(values.astype(given_as), dtype, size, 0) for size in (NUDGE, -NUDGE))
    up, down = (
        nudged_once(each.astype(dtype), dtype, size, 256).astype(float) - values
        for each, size in zip(inputs, (NUDGE, -NUDGE), strict=True)
    )
    assert up.any() and (up * down <= 0).all()
