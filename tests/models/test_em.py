"""The EM against densities written out with scipy, and against a general optimiser's gradient."""

import json
from dataclasses import fields, replace

import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp

from tocluster._core.arrays import indicator
from tocluster.models import mixture
from tocluster.models.mixture import (
    COVARIANCES,
    Fits,
    Form,
    Mixture,
    Rows,
    Stack,
    fit,
    fitting,
    search,
    searches,
)
from tocluster.table.schema import Column

COLUMNS = [
    Column("a", "continuous"),
    Column("vote", "binary", codes=(0.0, 1.0)),
    Column("b", "continuous"),
    Column("visits", "count"),
    Column("c", "continuous"),
    Column("stage", "ordinal", codes=(1.0, 2.0, 5.0)),
]
NUMBERS = [0, 2, 4]


def mixed(n=300, missing=0.15, seed=0):
    rng, truth = np.random.default_rng(seed), (np.arange(n) % 3 == 0).astype(int)
    values = np.empty((n, 6))
    numbers = rng.normal(size=(n, 3)) @ [[1, 0.6, 0.3], [0, 1, 0.5], [0, 0, 1]]
    numbers = numbers * (1 + truth[:, None] / 2) + np.outer(truth, [3, -2, 1])
    values[:, NUMBERS] = numbers * [1, 2, 3] + [0, 500, -3]
    values[:, 1] = rng.random(n) < 0.25 + 0.5 * truth
    values[:, 3] = rng.poisson(rng.gamma(2, 1 + 2 * truth))
    values[:, 5] = np.array([1, 2, 5])[rng.binomial(2, 0.3 + 0.3 * truth)]
    values[rng.random(values.shape) < missing] = np.nan
    return values, truth


def fitted(form, weights=None, **data):
    values, truth = mixed(**data)
    return values, fit(Rows.of(values, COLUMNS, weights), form, indicator(truth, 2), 2000, 1e-13)


def by_hand(model, values):
    """Each row's log density in each component, with its share."""
    joint = np.tile(np.log(model.shares), (len(values), 1))
    seen = ~np.isnan(values)
    for j in range(model.k):
        for pattern in np.unique(seen[:, NUMBERS], axis=0):
            rows = (seen[:, NUMBERS] == pattern).all(axis=1)
            if pattern.any():
                place = model.means[j, pattern], model.covariances[j][np.ix_(pattern, pattern)]
                law = stats.multivariate_t(*place, model.df) if model.df else None
                law = law or stats.multivariate_normal(*place)
                joint[rows, j] += law.logpdf(values[rows][:, NUMBERS][:, pattern])
        for f, codes, first in ((1, [0, 1], 0), (5, [1, 2, 5], 2)):
            levels = first + np.searchsorted(codes, values[seen[:, f], f])
            joint[seen[:, f], j] += np.log(model.probabilities[j, levels])
        mean, spread = model.rates[j, 0], model.dispersions[0]
        law = stats.nbinom(1 / spread, 1 / (1 + spread * mean)) if spread else stats.poisson(mean)
        joint[seen[:, 3], j] += law.logpmf(values[seen[:, 3], 3])
    return joint


@pytest.mark.parametrize("df", [0, 5])
@pytest.mark.parametrize("covariance", COVARIANCES)
def test_densities_are_the_marginal_ones_and_the_fit_is_a_maximum(covariance, df):
    values, found = fitted(Form(covariance, df, overdispersed=df == 0))
    model = found.mixture
    joint = by_hand(model, values)
    density = logsumexp(joint, axis=1)
    assert found.converged and not found.collapsed
    assert found.log_likelihood == pytest.approx(density.sum(), abs=1e-7)
    np.testing.assert_allclose(model.log_density(values), density, atol=1e-9)
    np.testing.assert_allclose(model.memberships(values), np.exp(joint.T - density).T, atol=1e-9)
    np.testing.assert_allclose(found.memberships, model.memberships(values), atol=1e-9)

    rng = np.random.default_rng(1)
    for name in ("shares", "means", "shapes", "probabilities", "rates", "dispersions"):
        now = getattr(model, name)
        step = 1e-4 * rng.normal(size=now.shape) * (1 if name == "means" else now)
        if name == "shapes" and step.ndim == 3:
            step += step.swapaxes(1, 2)
        if name == "shapes" and covariance == "spherical":
            step = 1e-4 * now * [[1], [-1]]
        up, down = (replace(model, **{name: now + sign * step}) for sign in (1, -1))
        slope = (up.log_density(values).sum() - down.log_density(values).sum()) / 2e-4
        assert abs(slope) < 0.01, name


def test_densities_hold_for_rows_with_any_number_of_gaps_side_by_side():
    rng = np.random.default_rng(5)
    values = rng.normal(size=(300, 18)) + rng.normal(size=(300, 1))
    model = fit(Rows.of(values), Form("full"), np.ones((1, 300))).mixture
    gaps = rng.random(values.shape) < rng.choice([0, 0.1, 0.9], (300, 1))
    gaps[16:48], gaps[:, 0] = False, False
    (means,), (covariance,) = model.means, model.covariances
    wanted = [
        stats.multivariate_normal.logpdf(row[seen], means[seen], covariance[np.ix_(seen, seen)])
        for row, seen in zip(values, ~gaps, strict=True)
    ]
    assert model.log_density(np.where(gaps, np.nan, values)) == pytest.approx(wanted)


def test_proportional_components_find_their_sizes():
    _, found = fitted(Form("proportional"), n=6000)
    sizes = found.mixture.sizes
    assert sizes[1] / sizes[0] == pytest.approx(1.5**2, rel=0.08)


@pytest.mark.parametrize("covariance", ["full", "tied-diagonal"])
def test_a_weight_is_so_many_copies(covariance):
    weights = np.random.default_rng(0).integers(0, 4, 300)
    values, weighted = fitted(Form(covariance), weights.astype(float))
    copies = Rows.of(np.repeat(values, weights, axis=0), COLUMNS)
    copied = search(copies, Form(covariance), 2, np.random.default_rng(0), tolerance=1e-12)
    assert weighted.log_likelihood == pytest.approx(copied.log_likelihood, abs=1e-5)
    assert weighted.bic == pytest.approx(copied.bic, abs=1e-4)


def test_squared_distances_are_over_the_observed_cells():
    values, found = fitted(Form("proportional", 8))
    model, distances = found.mixture, found.mixture.squared_distances(values)
    for row, own in zip(values[:40, NUMBERS], distances, strict=False):
        seen = ~np.isnan(row)
        for j in range(2):
            rest = (row - model.means[j])[seen]
            inverse = np.linalg.inv(model.covariances[j][np.ix_(seen, seen)])
            assert own[j] == pytest.approx(rest @ inverse @ rest, abs=1e-8)


@pytest.mark.parametrize("form", [Form("full"), Form("diagonal"), Form("proportional", 12)])
def test_drawn_rows_give_the_model_back_and_completed_ones_are_like_them(form):
    model, rng = fitted(form)[1].mixture, np.random.default_rng(2)
    drawn, labels = model.draw(20_000, rng)
    again = fit(Rows.of(drawn, COLUMNS), form, indicator(labels, 2)).mixture
    for name in ("shares", "means", "covariances", "probabilities", "rates", "dispersions"):
        np.testing.assert_allclose(getattr(again, name), getattr(model, name), 0.12, 0.1)

    gapped = drawn.copy()
    gapped[:, 1:][(rng.random((20_000, 5)) < 0.7) & (drawn[:, :1] > 0)] = np.nan
    chance = rng.random((1, 20_000)), rng.normal(size=(1, *drawn.shape))
    (completed,) = mixture.completed([model], gapped[None], *chance)
    np.testing.assert_array_equal(completed[~np.isnan(gapped)], drawn[~np.isnan(gapped)])
    np.testing.assert_allclose(np.corrcoef(completed.T), np.corrcoef(drawn.T), atol=0.025)
    np.testing.assert_allclose(completed.std(axis=0), drawn.std(axis=0), rtol=0.03)
    assert (np.abs(completed.mean(axis=0) - drawn.mean(axis=0)) < 0.03 * drawn.std(axis=0)).all()


def test_a_row_that_tells_nothing_gets_the_shares_and_smoothing_rules_out_no_category():
    values = np.repeat([[0.0, 0], [1, 1]], [30, 10], axis=0)
    columns = [Column(name, "nominal", codes=(0.0, 1.0, 2.0)) for name in "ab"]
    start = indicator(values[:, 0].astype(int), 2)
    model = fit(Rows.of(values, columns), Form(smoothing=1), start).mixture
    new = np.array([[np.nan, 7], [2, 2]])
    np.testing.assert_allclose(model.memberships(new)[0], model.shares)
    assert model.log_density(new)[0] == pytest.approx(0) and model.log_density(new)[1] > -20


def test_a_component_on_one_value_is_flagged():
    values = np.append(np.zeros(50), np.random.default_rng(0).normal(5, 1, 50))[:, None]
    found = fit(Rows.of(values), Form("diagonal"), indicator(np.arange(100) // 50, 2))
    assert found.collapsed and np.isfinite(found.log_likelihood)


@pytest.mark.parametrize(("covariance", "k"), [("tied", 1), ("full", 2)])
def test_a_variance_that_shrinks_to_nothing_among_gaps_leaves_a_model(covariance, k):
    rng = np.random.default_rng(0)
    values = rng.poisson([0.02, 5, 1] * 3, (60, 64, 9)).astype(float)
    values[rng.random(values.shape) < 0.6] = np.nan
    starts, form = rng.dirichlet(np.ones(k), (60, 64)).mT, Form(covariance, 8, 0.1)
    fits = Fits.of(Stack.of(values), form, starts, np.arange(60))
    assert np.isfinite(fits.models).all() and np.isfinite(fits.likelihoods).all()


@pytest.mark.parametrize("kept", [slice(None), slice(1, 2), slice(0, 1)])
def test_a_mixture_survives_json_and_a_damaged_one_is_refused(kept):
    values, truth = mixed()
    model = fit(Rows.of(values[:, kept], COLUMNS[kept]), Form(), indicator(truth, 2)).mixture
    parts = {field.name: getattr(model, field.name) for field in fields(model)}
    saved = json.loads(json.dumps(parts, default=np.ndarray.tolist))
    arrays = {n: np.array(saved[n]) for n, part in parts.items() if isinstance(part, np.ndarray)}
    loaded = Mixture(**saved | arrays)
    assert (loaded.memberships(values[:, kept]) == model.memberships(values[:, kept])).all()
    with pytest.raises(ValueError, match="sizes"):
        replace(model, sizes=np.ones(3))


@pytest.mark.parametrize("covariance", ["full", "spherical", "proportional"])
def test_each_set_of_a_stack_is_fitted_as_it_is_alone(covariance, monkeypatch):
    sets = [mixed(280, missing, seed) for seed, missing in enumerate([0.1, 0, 0.3])]
    values = np.array([own * [seed + 1, 1, 1, 1, 1, 1] for seed, (own, _) in enumerate(sets)])
    rng, owners, shrinkages = np.random.default_rng(0), np.array([0, 0, 0, 1, 2, 2]), [0, 0.2, 0.5]
    weights, starts = rng.uniform(0.5, 2, (3, 280)), indicator(rng.integers(2, size=(6, 280)), 2)
    stack, form = Stack.of(values, COLUMNS, weights), Form(covariance, 6)
    alone = [
        fit(
            Rows.of(values[s], COLUMNS, weights[s]), replace(form, shrinkage=shrinkages[s]), own, 12
        )
        for s, own in enumerate(np.split(starts, [3, 4]))
    ]
    monkeypatch.setattr(fitting, "_WORK_AT_A_TIME", 30 * 280 * alone[0].model.size)
    fits = Fits.of(stack, form, starts, owners, 12, shrinkages=np.take(shrinkages, owners)).best()
    fits.carry_on(np.array([1]), 9, 1e-9)
    alone[1] = alone[1].continued(9, 1e-9)
    for s, one in enumerate(alone):
        assert fits[s].form == one.form
        assert fits[s].log_likelihood == pytest.approx(one.log_likelihood, abs=1e-7)
        np.testing.assert_allclose(fits.report[s, :, :2], one.memberships, atol=1e-7)
        np.testing.assert_allclose(fits[s].log_densities, one.log_densities, atol=1e-7)


def test_a_stack_is_searched_as_each_of_its_sets_is_alone():
    rng, form = np.random.default_rng(11), Form("tied")
    values = rng.normal(size=(4, 60, 3)) + 3 * rng.integers(3, size=(4, 60, 1))
    values[1, :, 2], values[3, :9, 0] = 0, np.nan
    stack, sets, fewer = Stack.of(values), np.array([0, 1, 3]), None
    rngs, alone = [np.random.default_rng(s) for s in sets], [None] * 3
    others = [np.random.default_rng(s) for s in sets]
    for k in (1, 2, 3):
        fewer = searches(stack, sets, form, k, rngs, 8, steps=3, fewer=fewer)
        for i, s in enumerate(sets):
            alone[i] = search(Rows.of(values[s]), form, k, others[i], 8, steps=3, fewer=alone[i])
        assert fewer.likelihoods == pytest.approx([one.log_likelihood for one in alone])
