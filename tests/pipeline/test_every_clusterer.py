"""What must hold of every clusterer, and of scikit-learn's."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans, SpectralClustering
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline

from tocluster import InputError, Pipeline
from tocluster._core import progress
from tocluster.pipeline.clusterers import CLUSTERERS, hdbscan, hierarchy, soft
from tocluster.pipeline.clusterers.estimator import from_estimator, k_parameter
from tocluster.pipeline.clusterers.mixture import SHAPES
from tocluster.pipeline.steps import Request

VARIANTS = [
    *((name, {}) for name, clusterer in CLUSTERERS.items() if not clusterer.follows_valley),
    *(("gmm", {"covariance": shape}) for shape in SHAPES if shape != "full"),
    ("ward", {"neighbors": 3}),
]
every_variant = pytest.mark.parametrize(("name", "settings"), VARIANTS, ids=str)


def request(ks):
    return Request(ks=np.array(ks), rng=np.random.default_rng(0))


def fit(name, stack, ks, **settings):
    return CLUSTERERS[name].fit(stack, request(ks), **settings)


def groups(n, p=3):
    truth = np.arange(n) % 3
    return np.random.default_rng(0).normal(size=(n, p)) + 30 * np.eye(3, p)[truth], truth


@every_variant
@pytest.mark.parametrize(("p", "unit"), [(3, 1), (3, 1e200), (3, 1e-200), (200, 1)])
def test_clear_groups_come_back_in_every_set_at_any_unit(name, settings, p, unit):
    values, truth = groups(45, p)
    stack = np.array([values, values[::-1]]) * unit
    before = stack.copy()
    first, second = fit(name, stack, [2, 3], **settings).labels[:, -1]
    assert adjusted_rand_score(truth, first) == adjusted_rand_score(truth[::-1], second) == 1
    assert (stack == before).all()


@every_variant
@given(
    seed=st.integers(0, 10_000),
    n=st.integers(3, 30),
    p=st.sampled_from([1, 2, 5, 70]),
    kind=st.sampled_from(["binary", "copies", "collinear", "constant", "outlier"]),
)
def test_awkward_data_give_valid_partitions(name, settings, seed, n, p, kind):
    values = np.random.default_rng(seed).normal(size=(n, p))
    values = {
        "binary": (values > 0.5) * 1.0,
        "copies": values[np.arange(n) % 3],
        "collinear": np.outer(values[:, 0], values[0]),
        "constant": np.full((n, p), 0.1),
        "outlier": values + 1e9 * np.eye(n, p),
    }[kind]
    ks = np.arange(2, min(n, 6))
    found = fit(name, values[None], ks, **settings)
    if CLUSTERERS[name].finds_k:
        assert found.labels.shape == (1, 1, n) and found.labels.min() >= -1
    else:
        assert found.labels.min() >= 0 and (found.labels[0].max(axis=1) < ks).all()
    if found.membership is not None:
        np.testing.assert_allclose(found.membership.sum(axis=3), 1)
    if found.bic is not None:
        assert (found.bic > -np.inf).all() and found.bic_one_group > -np.inf


@every_variant
def test_past_the_size_limit_every_row_still_gets_its_group(name, settings, monkeypatch):
    for module, limit in ((hierarchy, "TREE_ROWS"), (hdbscan, "TREE_ROWS"), (soft, "START_ROWS")):
        monkeypatch.setattr(module, limit, 120)
    values, truth = groups(900)
    found = fit(name, values[None], [3], **settings)
    assert adjusted_rand_score(truth, found.labels[0, 0]) == 1
    said = any("120 of the 900 rows" in note for note in found.notes)
    assert said == (name in ("ward", "average-cosine", "hdbscan"))


@pytest.mark.parametrize("name", ["ward", "average-cosine", "hdbscan", "cmeans", "gmm"])
def test_it_can_be_cancelled(name):
    watcher = progress.Watcher()
    watcher.cancel.set()
    with progress.watching(watcher), pytest.raises(progress.Cancelled):
        fit(name, groups(30)[0][None], [2])


@pytest.mark.parametrize(
    ("estimator", "parameter"),
    [
        (KMeans(), "n_clusters"),
        (GaussianMixture(), "n_components"),
        (make_pipeline(PCA(2), KMeans()), "kmeans__n_clusters"),
        (DBSCAN(eps=6), None),
        (AgglomerativeClustering(None, distance_threshold=30), None),
    ],
)
def test_a_scikit_learn_clusterer_is_told_k_or_finds_its_own(estimator, parameter):
    values, truth = groups(45)
    labels = from_estimator(estimator)(values[None], request([2, 3])).labels[0]
    assert k_parameter(estimator) == parameter
    assert [len(set(one)) for one in labels] == ([2, 3] if parameter else [3])
    assert adjusted_rand_score(truth, labels[-1]) == 1


def test_the_dimensions_of_spectral_clustering_are_not_its_k():
    assert k_parameter(SpectralClustering(n_components=4)) == "n_clusters"


def test_a_scikit_learn_clusterer_gives_the_same_answer_twice():
    stack, cluster = np.random.default_rng(0).random((3, 60, 4)), from_estimator(KMeans(n_init=1))
    assert (cluster(stack, request([5])).labels == cluster(stack, request([5])).labels).all()


def test_noise_is_unassigned():
    values, _ = groups(45)
    values[7] = 500
    labels = from_estimator(DBSCAN(eps=6))(values[None], request([2])).labels[0, 0]
    assert np.flatnonzero(labels == -1).tolist() == [7]


def test_a_transformer_is_no_clusterer():
    with pytest.raises(InputError, match="fit_predict"):
        Pipeline(cluster=PCA())
