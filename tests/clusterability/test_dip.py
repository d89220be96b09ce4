"""The dip and its p-value, against the diptest package, theory and simulation."""

import diptest
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tocluster as tc
from tocluster.clusterability.published.dip import dip_pvalue, uniform_dips
from tocluster.clusterability.published.line import Line


@given(st.integers(0, 10_000), st.integers(4, 300), st.integers(0, 6))
def test_equals_diptest_with_and_without_ties(seed, n, decimals):
    rng = np.random.default_rng(seed)
    values = (rng.normal(size=n) + rng.integers(3, size=n) * rng.uniform(0, 5)).round(decimals)
    expected = max(diptest.dipstat(values), 1 / (2 * n))
    assert Line.of(values).dip().statistic == pytest.approx(expected, abs=1e-12)


def test_the_extremes_are_those_of_theory():
    assert Line.of(np.arange(50.0)).dip().statistic == pytest.approx(1 / 100)
    assert Line.of(np.repeat([0.0, 1.0], 50)).dip().statistic == pytest.approx(1 / 4)


def test_the_modal_interval_is_on_the_larger_group():
    rng = np.random.default_rng(0)
    low, high = Line.of(np.r_[rng.normal(0, 1, 100), rng.normal(9, 1, 400)]).dip().modal_interval
    assert 7 < low < 9 < high < 11


@pytest.mark.parametrize("n", [9, 19, 67, 430])
def test_pvalues_are_uniform_under_the_null(n):
    pvalues = np.array([dip_pvalue(d, n) for d in uniform_dips(n, np.random.default_rng(n), 4000)])
    for level in 0.01, 0.05, 0.3:
        assert np.mean(pvalues <= level) == pytest.approx(level, abs=3.5 * (level / 4000) ** 0.5)


def test_pvalues_are_continuous_in_n_past_the_table():
    sizes = np.unique(np.geomspace(40, 1e12, 400).astype(np.int64))
    pvalues = np.array([dip_pvalue(0.5 / n**0.5, int(n)) for n in sizes])
    assert np.abs(np.diff(pvalues)).max() < 0.002
    assert pvalues[-1] == pytest.approx(0.104, abs=0.01)


def test_pvalues_fall_with_the_dip_but_never_to_zero():
    pvalues = [dip_pvalue(dip, 5000) for dip in np.linspace(1e-4, 0.25, 2000)]
    assert pvalues[0] == 1 and pvalues[-1] > 0 and (np.diff(pvalues) <= 0).all()


def test_a_simulated_pvalue_brackets_the_tabled_one():
    data, options = tc.read("example:USArrests"), {"view": "pca", "ties": "keep"}
    simulated = tc.modality_test(data, simulate=True, resamples=4000, **options)
    low, high = simulated.pvalue_interval
    assert low < simulated.pvalue < high < low + 0.03
    assert tc.modality_test(data, **options).pvalue == pytest.approx(simulated.pvalue, abs=0.02)
