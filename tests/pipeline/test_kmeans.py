import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans

from tocluster.pipeline.clusterers.kmeans import kmeans
from tocluster.pipeline.steps import Request


def fit(values, ks, seed=0):
    request = Request(ks=np.array(ks), rng=np.random.default_rng(seed))
    return kmeans(values[None], request).labels[0]


def inertia(values, labels):
    return sum(
        ((values[labels == j] - values[labels == j].mean(0)) ** 2).sum() for j in set(labels)
    )


def test_inertia_is_no_worse_than_scikit_learns():
    rng, ratios = np.random.default_rng(0), []
    for p in (2, 2, 2, 2, 3, 5, 8, 15, 15, 15):
        values = rng.normal(size=(160, p))
        values[:80, 0] += 3
        for k, labels in zip((2, 3, 4, 5), fit(values, [2, 3, 4, 5]), strict=True):
            theirs = KMeans(k, n_init=10, random_state=0).fit(values).inertia_
            ratios.append(inertia(values, labels) / theirs)
    assert np.mean(ratios) <= 1
    assert max(ratios) < 1.03


@pytest.mark.parametrize("p", [1, 2, 3, 14, 15, 16, 17, 31, 32, 700])
def test_every_feature_counts_at_every_width(p):
    rng = np.random.default_rng(p)
    truth = np.arange(2500 if p < 100 else 60) % 3
    for telling in {0, p // 2, max(p - 2, 0), p - 1}:
        values = rng.normal(size=(len(truth), p))
        values[:, telling] += 100 * truth
        assert len(set(zip(truth, fit(values, [3])[0], strict=True))) == 3


@given(st.integers(0, 10_000), st.integers(6, 70), st.integers(1, 18), st.integers(2, 5))
def test_no_row_gains_by_moving(seed, n, p, k):
    values = np.random.default_rng(seed).normal(size=(n, p))
    labels = fit(values, [k], seed)[0]
    centroids = np.array([values[labels == j].mean(0) for j in range(k)])
    distances, sizes = ((values[:, None] - centroids) ** 2).sum(2), np.bincount(labels)
    saving = (distances * sizes / np.maximum(sizes - 1, 1))[np.arange(n), labels]
    cost = np.where(labels[:, None] == np.arange(k), np.inf, distances * sizes / (sizes + 1))
    assert (saving <= cost.min(1) + 0.02).all()


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_units_and_origin_do_not_matter(unit):
    values = np.random.default_rng(1).normal(size=(50, 3))
    assert (fit(values, [3]) == fit((values + 1e6) * unit, [3])).all()


def test_identical_rows_stay_together():
    values = np.repeat([[0.1, 0.7], [0.3, 0.2], [0.9, 0.9]], 20, axis=0)
    labels = fit(values, [5])[0].reshape(3, 20)
    assert (labels == labels[:, :1]).all()


@pytest.mark.parametrize("far", [1e2, 1e4])
def test_a_far_outlier_does_not_blur_the_other_groups(far):
    truth = np.r_[np.arange(200) % 2, 2]
    values = np.random.default_rng(0).normal(size=(201, 5))
    values[:, 0] += np.array([0, 12, far])[truth]
    for seed in range(10):
        assert len(set(zip(truth, fit(values, [3], seed)[0], strict=True))) == 3
