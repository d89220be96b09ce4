import sys

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE, smacof, trustworthiness
from sklearn.manifold._t_sne import _joint_probabilities, _kl_divergence
from sklearn.preprocessing import FunctionTransformer, KBinsDiscretizer
from sklearn.random_projection import GaussianRandomProjection

from tocluster import InputError
from tocluster._kernels.embedding import guttman_transform, tsne_gradient
from tocluster.pipeline.reducers import REDUCERS, from_transformer, mds, tsne

OURS = ["pca", "mds", "tsne"]


def reduce(name, values, dimensions=2):
    return REDUCERS[name](values[None], np.random.default_rng(0), dimensions=dimensions)


def groups(n, p, gap=4, seed=0):
    values = np.random.default_rng(seed).normal(size=(n, p))
    values[:, 0] += gap * (np.arange(n) % 2)
    return values


def stress(values, points):
    return ((pdist(values) - pdist(points)) ** 2).sum()


@pytest.mark.parametrize(("n", "p"), [(50, 6), (12, 300)])
def test_pca_is_scikit_learns_up_to_sign(n, p):
    values = groups(n, p) * 3 + 1e4
    ours = reduce("pca", values, 3).values[0]
    theirs = PCA(3, svd_solver="full").fit_transform(values)
    np.testing.assert_allclose(ours * np.sign(ours[0] * theirs[0]), theirs, atol=1e-8)


def test_pca_of_collinear_features_has_no_second_component():
    scores = reduce("pca", np.outer(groups(30, 1), [1, 0.3, -7])).values[0]
    assert scores[:, 0].std() > 1 and not scores[:, 1].any()


def test_one_step_of_mds_is_scikit_learns():
    values, start = groups(40, 6), groups(40, 2, seed=1)
    targets, points, moved = squareform(pdist(values)), start.T.copy(), np.empty((2, 40))
    assert guttman_transform(points, points, targets, moved) == pytest.approx(
        2 * stress(values, start)
    )
    np.testing.assert_allclose(moved.T, smacof(targets, init=start, n_init=1, max_iter=1)[0])


def test_stress_is_no_worse_than_scikit_learns_from_the_same_start():
    ratios = []
    for seed in range(8):
        values = groups(100, 15, seed=seed)
        start = PCA(2).fit_transform(values)
        theirs = smacof(squareform(pdist(values)), init=start, n_init=1, eps=1e-6)[0]
        ratios.append(stress(values, reduce("mds", values).values[0]) / stress(values, theirs))
    assert np.mean(ratios) <= 1
    assert max(ratios) < 1.005


def test_mds_keeps_every_distance_when_there_is_room():
    values = groups(30, 2)
    np.testing.assert_allclose(pdist(reduce("mds", values, 3).values[0]), pdist(values))


def test_rows_placed_after_mds_have_nearly_its_stress(monkeypatch):
    values = groups(600, 10)
    whole = stress(values, reduce("mds", values).values[0])
    monkeypatch.setattr(mds, "MDS_ROWS", 200)
    sampled = reduce("mds", values)
    assert stress(values, sampled.values[0]) < 1.04 * whole
    assert "200 of the 600 rows" in sampled.notes[0]


def test_affinities_and_gradient_of_tsne_are_scikit_learns():
    values, points = groups(61, 5), groups(61, 2, seed=1)
    joint = _joint_probabilities(squareform(pdist(values, "sqeuclidean")), 20, 0)
    np.testing.assert_allclose(tsne.affinities(values), squareform(joint), atol=1e-6)
    gradient = np.empty((2, 61))
    tsne_gradient(points.T.copy(), squareform(joint), 1.0, gradient)
    np.testing.assert_allclose(
        gradient.T.ravel(), _kl_divergence(points.ravel(), joint, 1, 61, 2)[1]
    )


def test_tsne_keeps_neighbours_as_well_as_scikit_learns():
    values = groups(120, 8)
    theirs = trustworthiness(values, TSNE(random_state=0).fit_transform(values))
    assert trustworthiness(values, reduce("tsne", values).values[0]) > theirs - 0.02


def test_rows_placed_after_tsne_land_in_their_own_group(monkeypatch):
    monkeypatch.setattr(tsne, "TSNE_ROWS", 100)
    found = reduce("tsne", groups(400, 5, gap=15))
    points = found.values[0] - found.values[0].mean(axis=0)
    side = points @ points[::2].mean(axis=0) > 0
    assert side[::2].all() and not side[1::2].any()
    assert "100 of the 400 rows" in found.notes[0]


@pytest.mark.parametrize("name", OURS)
@pytest.mark.parametrize(
    "values",
    [
        groups(3, 5),
        groups(6, 1),
        groups(6, 40),
        np.ones((10, 4)),
        groups(20, 4) * 1e200,
        groups(20, 4) * 1e-200,
        np.outer(groups(20, 1), [1, 2, 3]),
        np.sign(groups(60, 4)),
    ],
)
def test_awkward_data_give_finite_coordinates_and_copies_stay_together(name, values):
    points = reduce(name, np.vstack([values, values[:1]])).values[0]
    assert np.isfinite(points).all() and points.shape[1] == min(2, values.shape[1])
    np.testing.assert_allclose(points[0], points[-1], atol=1e-6 * np.abs(points).max())


def test_umap_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "umap", None)
    with pytest.raises(InputError, match="'umap' extra"):
        reduce("umap", groups(30, 4))


def transform(transformer, stack, seed=0):
    return from_transformer(transformer)(stack, np.random.default_rng(seed)).values


def test_a_transformer_is_seeded_and_left_unfitted():
    stack, projection = groups(20, 5)[None], GaussianRandomProjection(2)
    assert (transform(projection, stack) == transform(projection, stack)).all()
    assert (transform(projection, stack) != transform(projection, stack, seed=1)).all()
    assert projection.random_state is None and not hasattr(projection, "components_")


def test_a_transformer_may_be_sparse_or_vary_in_width():
    stack = np.array([groups(40, 4, gap=100), groups(40, 4, gap=0)])
    assert transform(KBinsDiscretizer(3, strategy="uniform"), stack).shape == (2, 40, 12)
    assert transform(PCA(0.99), stack).any(axis=1).sum(axis=1).tolist() == [1, 4]


def test_a_transformer_may_not_return_nan():
    with pytest.raises(ValueError, match="NaN"):
        transform(FunctionTransformer(lambda values: values * np.nan), groups(10, 2)[None])
