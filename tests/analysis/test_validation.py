"""Separation, stability and certainty against what is known."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.datasets import make_circles
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import NearestNeighbors

import tocluster as tc
from tocluster.analysis.condensing import condensed
from tocluster.analysis.doubts import OVERLAPPING
from tocluster.analysis.separation import separations
from tocluster.analysis.stability import jaccard
from tocluster.models.neighbours import Neighbours
from tocluster.pipeline.run import Run


def _mean_separations(delta, n, features):
    rng = np.random.default_rng(0)
    stack, _ = tc.Population(delta=delta, n_features=features).sample_stack(n, 60, rng)
    labels = Run(tc.Pipeline(scale=False, cluster="kmeans", k=2), stack, 0).labels
    pairs = [separations(*one, rng)[0] for one in zip(stack, labels, strict=True)]
    return np.mean([(pair.apparent, pair.separation) for pair in pairs], axis=0)


def test_the_halves_of_one_normal_group_look_as_far_apart_as_theory_says():
    apparent, corrected = _mean_separations(0, 2000, 1)
    assert apparent == pytest.approx(2 * np.sqrt(2 / (np.pi - 2)), abs=0.03) and corrected < 1


@pytest.mark.parametrize(("n", "features"), [(100, 20), (60, 300)])
def test_clusters_cut_from_noise_in_many_dimensions_are_corrected(n, features):
    apparent, corrected = _mean_separations(0, n, features)
    assert apparent > 3.5 and corrected < OVERLAPPING


@pytest.mark.parametrize("delta", [2.5, 4, 8])
def test_the_corrected_separation_is_near_the_truth(delta):
    assert _mean_separations(delta, 400, 5)[1] == pytest.approx(delta, rel=0.05)


def test_jaccard_takes_the_best_match_and_skips_an_absent_cluster():
    labels, found = np.array([0, 0, 0, 0, 2, 2, -1]), np.array([1, 1, 1, 0, 0, -1, 0])
    both = jaccard(np.array([labels, labels]), np.array([found, np.full(7, -1)]), 4)
    np.testing.assert_allclose(both, [[3 / 4, np.nan, 1 / 4, np.nan], [0, np.nan, 0, np.nan]])


def test_neighbour_agreement_is_that_of_scikit_learns_neighbours():
    rng = np.random.default_rng(0)
    values, labels = rng.normal(size=(1500, 3)), rng.integers(3, size=1500)
    nearest = NearestNeighbors(n_neighbors=10).fit(values).kneighbors(return_distance=False)
    votes = (labels[nearest, None] == np.arange(3)).mean(axis=1)
    found = Neighbours.of(values, np.isnan(values), labels, rng).memberships(values)
    agreed = votes[np.arange(1500), labels] == votes.max(axis=1)
    assert found[agreed] == pytest.approx(votes[agreed]) and (found.argmax(axis=1) == labels).all()


def test_the_default_certainty_is_calibrated():
    sample = tc.Population(delta=3.2, n_features=3).sample(4000, rng=0)
    result = tc.analyze(sample.values, resamples=0)
    right = result.labels == sample.labels
    right = right if right.mean() > 0.5 else ~right
    doubtful = result.certainty < 0.9
    assert result.certainty[doubtful].mean() == pytest.approx(right[doubtful].mean(), abs=0.05)


def test_resampling_stops_early_only_where_the_resamples_agree():
    clear = tc.Population(delta=10).sample(120, rng=0).values
    assert tc.analyze(clear).stability.resamples == 15
    assert tc.analyze(clear, resamples=18).stability.resamples == 18
    flat = np.random.default_rng(0).normal(size=(120, 2))
    shaky = [
        tc.analyze(flat, pipeline=tc.Pipeline(cluster="kmeans", k=3), n_jobs=jobs).stability
        for jobs in (1, 2)
    ]
    assert shaky[0].resamples == 50 and shaky[0] == shaky[1]


def test_condensed_wide_data_keep_their_distances_and_their_telling_features():
    rng, labels = np.random.default_rng(0), np.repeat([0, 1], 30)
    values = rng.normal(size=(60, 1500))
    values[:, [7, 900]] += 6 * labels[:, None]
    few = condensed(values, labels, rng)
    assert few.shape == (60, 62) and pdist(few) == pytest.approx(pdist(values))
    assert np.corrcoef(few[:, 0], labels)[0, 1] > 0.9
    assert min(tc.analyze(values, resamples=5).stability.jaccard) > 0.9


def test_the_rows_of_two_rings_belong_clearly_to_their_own():
    values, truth = make_circles(400, noise=0.06, factor=0.4, random_state=0)
    result = tc.analyze(values, resamples=0)
    assert adjusted_rand_score(truth, result.labels) == 1
    assert result.certainty.mean() > 0.97 and result.curved and not result.doubts
