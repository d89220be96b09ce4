import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from tocluster.models.mixture import starts
from tocluster.pipeline.clusterers.mixture import SHAPES, gmm
from tocluster.pipeline.steps import Request


def fit(stack, ks, covariance="full"):
    request = Request(ks=np.array(ks), rng=np.random.default_rng(0))
    return gmm(stack if stack.ndim == 3 else stack[None], request, covariance=covariance)


def peer(values, k, covariance, **settings):
    kind = covariance.replace("diagonal", "diag")
    return GaussianMixture(k, covariance_type=kind, random_state=0, **settings).fit(values)


def groups(n, p, gap=6, seed=0):
    rng, truth = np.random.default_rng(seed), np.arange(n) % 3
    values = rng.normal(size=(n, p)) * rng.uniform(0.7, 1.3, (3, p))[truth]
    values[:, -1] += 0.5 * values[:, 0] + gap * truth
    return values * 7 + 100, truth


@pytest.mark.parametrize("covariance", SHAPES)
@pytest.mark.parametrize(("n", "p"), [(90, 1), (160, 2), (700, 7)])
def test_bic_and_memberships_are_scikit_learns(covariance, n, p):
    values, _ = groups(n, p, gap=8)
    ours, theirs = fit(values, [3], covariance), peer(values, 3, covariance, tol=1e-9)
    assert ours.bic[0, 0] == pytest.approx(theirs.bic(values), abs=0.01)
    assert ours.bic_one_group[0] == pytest.approx(peer(values, 1, covariance).bic(values))
    posterior = np.sort(theirs.predict_proba(values))
    np.testing.assert_allclose(np.sort(ours.membership[0, 0]), posterior, atol=0.02)
    assert ours.notes == ()


@pytest.mark.parametrize("covariance", SHAPES)
def test_likelihood_is_no_worse_than_scikit_learns_where_groups_overlap(covariance):
    sets = [groups(160, 2, gap=2.5, seed=seed)[0] for seed in range(5)]
    theirs = [[peer(x, k, covariance, n_init=3).bic(x) for k in (2, 3)] for x in sets]
    assert (fit(np.array(sets), [2, 3], covariance).bic < np.array(theirs) + 0.5).all()


def test_the_best_sampled_start_is_finished_on_all_rows(monkeypatch):
    values, _ = groups(1500, 3)
    whole = fit(values, [3]).bic
    monkeypatch.setattr(starts, "START_ROWS", 100)
    assert fit(values, [3]).bic == pytest.approx(whole, abs=0.05)


@pytest.mark.parametrize("covariance", ["full", "tied"])
def test_it_finds_groups_that_lie_along_a_strong_correlation(covariance):
    rng, truth = np.random.default_rng(0), np.arange(200) % 2
    values = rng.normal(size=(200, 2)) * [30, 1] + np.outer(truth, [0, 8])
    labels = fit(values @ [[1, 1], [1, -1]], [2], covariance).labels[0, 0]
    assert adjusted_rand_score(truth, labels) > 0.95


def test_it_finds_groups_beside_a_factor_that_all_features_share():
    rng, truth = np.random.default_rng(0), np.arange(160) % 2
    stack = 0.45 * rng.normal(size=(20, 160, 15)) + 0.9 * rng.normal(size=(20, 160, 1))
    found = fit(stack + np.outer(truth, (-1) ** np.arange(15)), [2], "tied")
    assert np.mean([adjusted_rand_score(truth, one[0]) for one in found.labels]) > 0.9


@pytest.mark.parametrize("covariance", SHAPES)
@pytest.mark.parametrize(("n", "p", "step"), [(30, 2, 0), (100, 2, 0), (200, 3, 1), (200, 3, 2)])
def test_a_few_close_rows_or_one_level_make_no_component(covariance, n, p, step):
    stack = np.random.default_rng(0).normal(size=(40, n, p))
    found = fit(np.round(stack / step) if step else stack, range(2, 6), covariance)
    assert (found.bic.min(axis=1) < found.bic_one_group).mean() <= 0.15
    assert any("rounded" in note for note in found.notes) == bool(step)


@pytest.mark.parametrize(("n", "p"), [(12, 2), (20, 2), (25, 15), (45, 15), (70, 50)])
def test_a_tied_mixture_is_not_fitted_where_chance_would_win(n, p):
    found = fit(np.random.default_rng(0).normal(size=(40, n, p)), range(2, 9), "tied")
    assert np.isinf(found.bic[:, -1]).all()
    assert (found.bic.min(axis=1) < found.bic_one_group).mean() <= 0.3


def test_groups_are_still_found_in_likert_items():
    rng, truth = np.random.default_rng(0), np.arange(200) % 2
    values = (rng.normal(0, 0.7, (200, 4)) + 2 + 2 * truth[:, None]).round().clip(1, 5)
    found = fit(values, range(2, 6))
    assert found.bic.argmin() == 0 and found.bic[0, 0] < found.bic_one_group[0]
    assert adjusted_rand_score(truth, found.labels[0, 0]) > 0.9


def test_an_outlier_does_not_stop_the_fit():
    values, truth = groups(150, 2, gap=9)
    values[0] = 5_000
    found = fit(values, range(2, 7))
    assert adjusted_rand_score(truth, found.labels[0, found.bic.argmin()]) > 0.95


def test_constant_and_collinear_features_change_nothing():
    values, _ = groups(120, 3)
    total = values.sum(axis=1)
    redundant = np.column_stack([np.full(120, 0.1), values, total])
    varied = redundant + np.random.default_rng(1).normal(size=redundant.shape)
    found = fit(np.array([redundant, varied]), [3])
    assert found.bic[0] == pytest.approx(fit(values, [3]).bic[0], abs=0.01)
    assert np.isfinite(found.bic[1, 0]) and "left out" in found.notes[0]


def test_more_features_than_rows_need_a_simpler_covariance():
    values, truth = groups(30, 100)
    values += 30 * truth[:, None]
    full, diagonal = fit(values, [2, 3]), fit(values, [2, 3], "diagonal")
    assert np.isinf(full.bic).all() and "for any k" in full.notes[0]
    assert diagonal.bic.argmin() == 1 and diagonal.notes == ()
    assert adjusted_rand_score(truth, full.labels[0, 1]) == 1
