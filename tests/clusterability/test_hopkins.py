"""The Hopkins test: its neighbours, its statistic and its level."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import KDTree
from scipy.stats import beta

import tocluster as tc
from tocluster.clusterability.published.neighbours import nearest_distances


@given(st.integers(0, 10_000), st.integers(2, 1500), st.integers(1, 12), st.booleans())
def test_neighbours_are_those_of_a_kd_tree(seed, n, p, tied):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(n, p)).round(0 if tied else 15)
    probes, rows = rng.uniform(-4, 4, (130, p)), rng.integers(n, size=130)
    to_probes, to_rows = nearest_distances(values, probes, rows)
    assert to_probes == pytest.approx(KDTree(values).query(probes)[0], abs=5e-6)
    assert to_rows == pytest.approx(KDTree(values).query(values[rows], 2)[0][:, 1], abs=5e-6)


@pytest.mark.parametrize(("n", "p", "runs"), [(60, 2, 600), (200, 10, 600), (2100, 2, 150)])
def test_holds_its_level_on_uniform_data(n, p, runs):
    rng = np.random.default_rng(p)
    results = [tc.hopkins(rng.random((n, p)), resamples=99, rng=seed) for seed in range(runs)]
    pvalues = np.array([result.pvalue for result in results])
    assert np.mean(pvalues <= 0.05) == pytest.approx(0.05, abs=3 * (0.05 / runs) ** 0.5)
    assert pvalues.mean() == pytest.approx(0.5, abs=0.08)


def test_near_one_for_clusters_and_below_a_half_for_a_lattice():
    clustered = tc.hopkins(tc.scenario(16).sample())
    assert clustered.statistic > 0.95 and clustered.pvalue == 0.001
    lattice = np.indices((20, 20)).reshape(2, -1).T * 0.37
    assert tc.hopkins(lattice, ties="keep").statistic < 0.3


def test_the_papers_variant_is_a_beta_test_of_plain_distances():
    result = tc.hopkins(tc.read("example:swiss"), exponent=1)
    u, w = result.probe_distances.sum(), result.row_distances.sum()
    assert result.n_probes == 5 and result.statistic == pytest.approx(u / (u + w))
    assert result.pvalue == pytest.approx(beta.sf(result.statistic, 5, 5))


@pytest.mark.parametrize("ties", ["spread", "keep"])
@pytest.mark.parametrize("exponent", [None, 1])
def test_finite_on_wide_data_and_with_repeated_rows(ties, exponent):
    rng = np.random.default_rng(0)
    for values in rng.normal(size=(300, 500)), np.tile(rng.normal(size=(20, 3)), (5, 1)):
        result = tc.hopkins(values, ties=ties, exponent=exponent)
        assert 0 <= result.statistic <= 1 and 0 < result.pvalue <= 1


def test_one_normal_cloud_fails_it_and_the_output_says_why():
    result = tc.hopkins(np.random.default_rng(0).normal(size=(500, 3)))
    assert result.pvalue < 0.01
    assert "tests uniformity, which one normal cloud also fails" in " ".join(str(result).split())
