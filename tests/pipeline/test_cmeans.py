import numpy as np
import pytest
import skfuzzy
from scipy.spatial.distance import cdist

from tocluster.pipeline.clusterers import soft
from tocluster.pipeline.clusterers.cmeans import TOLERANCE, cmeans, converge
from tocluster.pipeline.steps import Request


def fit(values, ks):
    return cmeans(values[None], Request(ks=np.array(ks), rng=np.random.default_rng(0)))


def groups(seed, n, p, gap=4):
    values = np.random.default_rng(seed).normal(size=(n, p))
    values[:, 0] += gap * (np.arange(n) % 3)
    return values


def objective(values, membership):
    weights = membership**2
    centres = weights.T @ values / weights.sum(axis=0)[:, None]
    return (weights * cdist(values, centres, "sqeuclidean")).sum()


@pytest.mark.parametrize(("p", "k"), [(1, 2), (2, 3), (5, 4), (15, 2)])
def test_memberships_are_scikit_fuzzys_from_the_same_start(p, k):
    values = groups(p, 160, p)
    _, theirs, start, _, objectives, *_ = skfuzzy.cmeans(values.T, k, 2, TOLERANCE, 1000, seed=0)
    ours = converge(values.T.copy()[None], soft.Fits.at(start.copy()[None]))
    np.testing.assert_allclose(ours.membership[0], theirs, atol=1e-9)
    assert ours.loss[0] == pytest.approx(objectives[-1], rel=1e-5)


def test_the_objective_is_no_worse_than_scikit_fuzzys():
    ratios = []
    for seed in range(8):
        values = groups(seed, 80, 2)
        for k, membership in zip(range(2, 6), fit(values, range(2, 6)).membership[0], strict=True):
            theirs = skfuzzy.cmeans(values.T, k, 2, TOLERANCE, 1000, seed=seed)[1]
            ratios.append(objective(values, membership[:, :k]) / objective(values, theirs.T))
    assert np.mean(ratios) <= 1
    assert max(ratios) < 1.03


def test_it_says_when_many_features_flatten_the_memberships():
    assert "nearly the same membership" in fit(groups(0, 200, 60, gap=1), [2, 3]).notes[0]
    assert fit(groups(0, 200, 2), [2, 3]).notes == ()
