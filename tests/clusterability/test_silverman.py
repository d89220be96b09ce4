"""Silverman's test, against theory and a direct implementation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import gaussian_kde

from tocluster.clusterability.published.line import Line
from tocluster.clusterability.published.silverman import critical_bandwidth, density, silverman


def direct_modes(values, bandwidth, points=512):
    offsets = values - np.linspace(values.min(), values.max(), points)[:, None]
    slope = (offsets * np.exp(-0.5 * (offsets / bandwidth) ** 2)).sum(axis=1)
    signs = np.r_[1, np.sign(slope[slope != 0]), -1]
    return np.count_nonzero(np.diff(signs) < 0)


def test_two_equal_heaps_merge_at_half_their_distance():
    assert critical_bandwidth(Line.of(np.repeat([3.0, 7.0], 20))) == pytest.approx(2, rel=0.002)


@given(st.integers(0, 10_000), st.integers(8, 80), st.integers(1, 3))
def test_the_critical_bandwidth_is_where_a_mode_appears(seed, n, modes):
    values = np.random.default_rng(seed).standard_t(4, n)
    bandwidth = critical_bandwidth(Line.of(values), modes)
    assert direct_modes(values, 1.01 * bandwidth, 3000) <= modes
    assert direct_modes(values, 0.99 * bandwidth, 3000) > modes


def test_a_far_outlier_is_one_mode_and_leaves_the_rest_resolved():
    values = np.random.default_rng(1).normal(size=100)
    with_outlier = critical_bandwidth(Line.of(np.r_[values, 1e9]), modes=2)
    assert with_outlier == pytest.approx(critical_bandwidth(Line.of(values)), rel=0.005)


@pytest.mark.parametrize(("n", "modes"), [(40, 1), (40, 2), (1500, 1)])
def test_resampled_counts_match_resampled_values(n, modes):
    rng = np.random.default_rng(n)
    values = rng.uniform(size=n) + rng.uniform(size=n)
    ours = silverman(Line.of(values), rng, modes=modes, resamples=4000)
    h = ours.bandwidth
    resamples = rng.choice(values, (400, n)) + h * rng.normal(size=(400, n))
    resamples /= np.sqrt(1 + h**2 / values.var(ddof=1))
    direct = np.mean([direct_modes(resample, h, 150) > modes for resample in resamples])
    assert ours.raw_pvalue == pytest.approx(direct, abs=0.075)
    assert (ours.pvalue == ours.raw_pvalue) == (modes > 1)


def test_holds_its_level_on_normal_data():
    rng = np.random.default_rng(0)
    lines = (Line.of(rng.normal(size=100)) for _ in range(600))
    rate = np.mean([silverman(line, rng, settle_at=0.05).pvalue <= 0.05 for line in lines])
    assert 0.025 < rate < 0.085


def test_as_many_modes_as_values_cannot_be_rejected():
    found = silverman(Line.of(np.repeat([0.0, 1.0], 9)), np.random.default_rng(0), modes=2)
    assert (found.bandwidth, found.pvalue) == (0, 1)


def test_the_plotted_density_is_the_kernel_estimate():
    values, at = np.random.default_rng(0).normal(size=200), np.linspace(-3, 3, 30)
    expected = gaussian_kde(values, 0.4 / values.std(ddof=1))(at)
    assert density(Line.of(values), 0.4, at) == pytest.approx(expected, abs=0.002)
