import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tocluster.clusterability.ties import find_levels, spread_ties


def spread(values, seed=0):
    return spread_ties(
        np.asarray(values, float).reshape(len(values), -1), np.random.default_rng(seed)
    )


def test_rounded_values_fill_their_interval_evenly():
    values = np.repeat([1.0, 2, 3, 4, 5], [100, 400, 1000, 400, 100])
    offsets = spread(values)[:, 0] - values
    assert np.abs(offsets).max() <= 0.5
    assert np.histogram(offsets[values == 3], 10, (-0.5, 0.5))[0] == pytest.approx(100, abs=8)


def test_values_without_a_tie_stay():
    values = np.random.default_rng(0).normal(size=(50, 2))
    values[:2, 0] = 0.25
    moved = spread(values) != values
    assert np.argwhere(moved).tolist() == [[0, 0], [1, 0]]


def test_a_real_gap_stays_empty():
    values = np.repeat([1.0, 2, 3, 11, 12, 13], 50)
    assert not ((spread(values) > 4.01) & (spread(values) < 9.99)).any()


def test_heaps_are_levelled():
    rng = np.random.default_rng(1)
    exact = rng.uniform(0, 100, 30_000)
    heaped = np.where(rng.random(exact.size) < 0.5, exact.round(-1), exact.round())
    counts = np.histogram(spread(heaped), np.arange(19.5, 80))[0]
    assert counts == pytest.approx(300, rel=0.25)


def test_a_floor_goes_below_the_floor():
    values = np.maximum(np.random.default_rng(2).normal(size=1000), -0.5)
    on_floor = spread(values)[values == -0.5]
    assert np.mean(on_floor < -0.5) > 0.98
    assert on_floor.min() < -1.5


@pytest.mark.parametrize("origin", [0, 1e6])
def test_floating_point_noise_is_a_tie(origin):
    values = origin + np.array([0.3, 0.1 + 0.2, 0.7 - 0.4, 0.4, 0.4000001, 0.0, 0.3 - 0.1 - 0.2])
    assert find_levels(values[:, None]).tolist() == [[1, 1, 1, 2, 3, 0, 0]]


@given(st.integers(0, 1000), st.floats(-6, 6), st.floats(-1000, 1000))
def test_row_order_unit_and_origin_carry_through(seed, power, shift):
    rng, unit = np.random.default_rng(seed), 10**power
    values = np.column_stack([rng.poisson(3, 60), rng.normal(size=60).round(1), rng.random(60)])
    order = rng.permutation(60)
    changed = spread((values[order] + shift) * unit) / unit - shift
    assert changed == pytest.approx(spread(values)[order], abs=1e-8)
