from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score, silhouette_samples

from tocluster.models import agreement
from tocluster.pipeline import scores
from tocluster.pipeline.steps import Partitions

seeds = st.integers(0, 10_000)


@given(seeds, st.integers(7, 50), st.sampled_from([1, 2, 3, 4, 9, 200]), st.integers(2, 6))
def test_widths_are_scikit_learns(seed, n, p, k):
    rng = np.random.default_rng(seed)
    values, labels = rng.normal(size=(n, p)), np.r_[0, 1, rng.integers(0, k, n - 2)]
    ours = scores.silhouette_widths(values[None], labels[None, None])[0, 0]
    np.testing.assert_allclose(ours, silhouette_samples(values, labels), atol=1e-7)


def test_unassigned_rows_are_no_cluster():
    rng = np.random.default_rng(0)
    values, labels = rng.normal(size=(40, 2)), rng.integers(-1, 2, 40)
    kept = labels >= 0
    every = np.stack([labels, np.full(40, -1), np.where(kept, 0, -1)])
    found = scores.silhouettes(values[None], Partitions(labels=every[None]), rng)[0]
    assert found == pytest.approx([silhouette_samples(values[kept], labels[kept]).mean(), 0, 0])


def test_fuzzy_silhouette_weights_by_the_gap_between_memberships():
    rng = np.random.default_rng(0)
    values, membership = rng.normal(size=(40, 2)), rng.dirichlet([1, 1, 1], 40)
    labels, ordered = membership.argmax(1), np.sort(membership)
    partitions = Partitions(labels=labels[None, None], membership=membership[None, None])
    expected = np.average(silhouette_samples(values, labels), weights=ordered[:, 2] - ordered[:, 1])
    assert scores.silhouettes(values[None], partitions, rng, fuzzy=True) == pytest.approx(expected)


@given(seeds, st.integers(3, 40), st.integers(1, 5), st.integers(1, 5))
def test_adjusted_rand_is_scikit_learns_with_unassigned_rows_alone(seed, n, k, m):
    rng = np.random.default_rng(seed)
    truth, labels = rng.integers(0, k, (3, n)), rng.integers(-1, m, (3, n))
    alone = np.where(labels < 0, 100 + np.arange(n), labels)
    expected = [adjusted_rand_score(a, b) for a, b in zip(truth, alone, strict=True)]
    assert agreement.adjusted_rand(truth, labels) == pytest.approx(expected)


@given(seeds, st.integers(3, 30))
def test_accuracy_is_the_best_of_all_matchings(seed, n):
    rng = np.random.default_rng(seed)
    truth, labels = rng.integers(0, 3, n), rng.integers(-1, 4, n)
    best = max((np.array(match)[truth] == labels).mean() for match in permutations(range(4), 3))
    assert agreement.accuracy(truth[None], labels[None]) == pytest.approx(best)


def test_separation_is_that_of_the_nearest_groups_present():
    values = np.array([[[0.0, 0], [2, 0], [4, 4], [50, 0]]] * 2)
    found = agreement.centroid_separation(values, np.array([[0, 0, 1, 3], [2, 2, 2, 2]]))
    np.testing.assert_allclose(found, [5, np.nan])


def test_widths_are_scikit_learns_across_tiles():
    rng = np.random.default_rng(0)
    values, labels = rng.normal(size=(300, 40)), rng.integers(0, 3, 300)
    ours = scores.silhouette_widths(values[None], labels[None, None])[0, 0]
    np.testing.assert_allclose(ours, silhouette_samples(values, labels), atol=1e-7)
