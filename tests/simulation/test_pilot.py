"""A population estimated from a pilot is the one that the pilot came from."""

import numpy as np
import pytest

import tocluster as tc
from tocluster.simulation import uncertainty

from_pilot = tc.Population.from_pilot


def test_a_large_labelled_pilot_gives_its_population_back():
    truth = tc.Population(weights=(0.3, 0.7), delta=3, n_features=4, correlation=0.5, sd=10)
    found = from_pilot(truth.sample(20_000).to_frame(), labels="group")
    assert sorted(found.weights) == pytest.approx([0.3, 0.7])
    assert (found.delta, found.mahalanobis) == pytest.approx((3, truth.mahalanobis), rel=0.02)
    assert found.covariance() == pytest.approx(truth.covariance(), abs=4)
    assert found.names == ("x1", "x2", "x3", "x4")


def test_small_pilots_do_not_overstate_the_separation():
    truth = tc.Population(delta=2, n_features=12, correlation=0.3, direction="alternating")
    samples = [truth.sample(40, rng=seed) for seed in range(60)]
    found = [from_pilot(sample.values, labels=sample.labels) for sample in samples]
    naive = [
        np.linalg.norm(s.values[s.labels == 0].mean(0) - s.values[s.labels == 1].mean(0))
        for s in samples
    ]
    assert np.mean(naive) > 2.15
    assert np.mean([one.delta for one in found]) == pytest.approx(2, abs=0.1)
    assert np.mean([one.mahalanobis for one in found]) < 1.03 * truth.mahalanobis


def test_without_labels_the_groups_are_the_users_and_the_features_the_pilots():
    kinds = ["normal", "skewed", "likert", "binary"]
    values = tc.Population(groups=1, distribution=kinds, correlation=0.4).sample(2_000).values
    found = from_pilot(values, groups=3, delta=5)
    assert (found.k, found.delta, found.settings()["distribution"]) == (3, pytest.approx(5), kinds)
    assert "shrunk" in " ".join(found.settings()["notes"])


def test_binary_features_show_the_separation_that_the_pilot_showed():
    truth = tc.Population(delta=3, n_features=6, distribution="binary")
    sample = truth.sample(10_000)
    assert from_pilot(sample.values, labels=sample.labels).delta == pytest.approx(3, rel=0.04)


def test_a_total_score_adds_no_direction_in_which_anything_is_found():
    items = np.random.default_rng(0).normal(size=(500, 3))
    found = from_pilot(np.column_stack([items, items.sum(axis=1)]), delta=3)
    assert found.n_features == 3
    assert found.mahalanobis == pytest.approx(3, rel=0.1)


def test_a_pilot_with_more_features_than_rows_gives_a_valid_population():
    found = from_pilot(np.random.default_rng(0).normal(size=(10, 40)), delta=3)
    assert found.mahalanobis == pytest.approx(3, rel=0.15)


def test_labels_follow_the_rows_that_are_kept():
    sample = tc.Population(delta=8).sample(200)
    values = sample.values.copy()
    values[::7, 0] = np.nan
    assert from_pilot(values, labels=sample.labels).delta == pytest.approx(8, rel=0.15)


@pytest.mark.parametrize(
    ("labels", "options", "cause"),
    [
        ([0] * 30, {}, "from 2 to"),
        ([0] * 29 + [1], {}, "3 rows in every group"),
        ([0, 1] * 5, {}, "each of the 30 rows"),
        ([0] * 15 + [1] * 15, {}, "no more than chance"),
        (None, {"correlation": 0.3}, "no meaning"),
    ],
)
def test_an_unusable_pilot_is_refused(labels, options, cause):
    half = np.random.default_rng(0).normal(size=(15, 3))
    with pytest.raises(tc.InputError, match=cause):
        from_pilot(np.vstack([half, half[::-1] * 1.01]), labels=labels, **options)


def _items(n, shift, rng):
    """Rare and common symptoms, a Likert item with a floor, and a score, in two groups."""
    groups = (rng.random(n) < 0.3).astype(int)
    z = 0.75 * rng.normal(size=(n, 1)) * [1, 1, 1, -1, 1] + 0.66 * rng.normal(size=(n, 5))
    z += np.outer(groups, shift)
    items = [z[:, 0] > 1.5, z[:, 1] > 1, z[:, 2] > -0.5, np.digitize(z[:, 3], [0, 0.8, 1.2, 2])]
    return np.column_stack([*items, 10 * z[:, 4]]), groups


def test_a_pilots_items_keep_their_shares_and_correlations():
    values, _ = _items(5_000, np.zeros(5), np.random.default_rng(0))
    found = from_pilot(values, delta=3)
    drawn = found.without_groups().sample(100_000).values
    assert np.corrcoef(drawn.T) == pytest.approx(np.corrcoef(values.T), abs=0.015)
    for sample in (drawn, found.sample(100_000).values):
        assert sample[:, :3].mean(axis=0) == pytest.approx(values[:, :3].mean(axis=0), abs=0.005)
        shares = np.bincount(sample[:, 3].astype(int))[1:] / len(sample)
        assert shares == pytest.approx(np.bincount(values[:, 3].astype(int)) / 5_000, abs=0.005)


def test_a_labelled_pilot_of_items_gives_the_variables_beneath_them():
    shift = np.array([1.5, -0.5, 1, 2, 1])
    values, groups = _items(40_000, shift, np.random.default_rng(1))
    found = from_pilot(values, labels=groups)
    sd = np.sqrt(np.diag(found.covariance()))
    difference = np.diff(found.centroids, axis=0)[0] / sd
    assert difference * np.sign(difference[0]) == pytest.approx(shift, abs=0.07)
    correlations = (found.covariance() / np.outer(sd, sd))[np.triu_indices(5, 1)]
    assert np.abs(correlations) == pytest.approx(0.75**2, abs=0.04)


def test_items_that_follow_from_each_other_still_give_a_population():
    ladder = np.random.default_rng(0).normal(size=(60, 1)) > np.linspace(-1, 1, 6)
    found = from_pilot(ladder.astype(float), delta=3)
    assert tc.Population(**found.settings()) == found
    assert np.isfinite(found.mahalanobis)


@pytest.mark.parametrize("unit", [1e-160, 1e160])
def test_a_pilot_in_extreme_units_is_refused_by_name(unit):
    values = np.random.default_rng(0).normal(size=(50, 2)) * [1, unit]
    with pytest.raises(tc.InputError, match=r"x2.*Change its unit"):
        from_pilot(values, delta=3)


@pytest.mark.parametrize("labelled", [True, False])
def test_a_pilots_uncertainty_is_how_much_pilots_differ(labelled):
    truth = tc.Population(delta=7, n_features=8, correlation=0.3)
    found = []
    for seed in range(30):
        sample = (truth if labelled else truth.without_groups()).sample(40, rng=seed)
        told = {"labels": sample.labels} if labelled else {"delta": 7}
        found.append(from_pilot(sample.values, **told))
    errors = np.log([one.mahalanobis / truth.mahalanobis for one in found])
    assert errors.mean() == pytest.approx(0, abs=0.05)
    assert np.mean([one.uncertainty for one in found]) == pytest.approx(errors.std(), rel=0.3)


def test_each_simulated_study_has_its_own_separation_and_shares_but_a_sample_has_the_estimate():
    population = tc.Population(weights=(25, 75), n_features=1, uncertainty=0.1, shares_from=99)
    stack, labels = population.sample_stack(2_000, 400, np.random.default_rng(0))
    gaps = [x[g == 1].mean() - x[g == 0].mean() for x, g in zip(stack, labels, strict=True)]
    assert (np.median(gaps), np.std(gaps)) == pytest.approx((4, 0.4), rel=0.1)
    assert labels.mean(axis=1).std() == pytest.approx(np.sqrt(0.25 * 0.75 / 100), rel=0.1)
    assert population.sample(2_000).labels.mean() == 0.75


@pytest.mark.parametrize("smaller", [0.5, 0.4, 0.25])
def test_chance_adds_little_to_the_imbalance_that_is_planned_from_pilots(smaller):
    rng = np.random.default_rng(0)
    pilots = rng.multinomial(40, [smaller, 1 - smaller], 300)
    planned = np.vstack([uncertainty.shares(seen, 10, rng) for seen in pilots])
    # Power falls with the square of the imbalance, to which a posterior would add chance twice.
    chance = smaller * (1 - smaller) / 40
    excess = np.mean((planned - 0.5) ** 2) - (smaller - 0.5) ** 2
    assert 0 < excess < 1.25 * chance


def test_a_pilot_with_gaps_and_categories_gives_a_population_with_both():
    truth = tc.Population(
        effects=[2.0, 1.0],
        probabilities=[[[0.1, 0.8, 0.1], 0.9], [[0.5, 0.1, 0.4], 0.3]],
        rates=[[1], [3]],
        missing=0.2,
    )
    pilot = truth.sample(5_000)
    found = from_pilot(pilot, labels=pilot.labels)
    assert [x.kind for x in found.features] == [x.kind for x in truth.features]
    again = found.sample(20_000)
    assert np.isnan(again.values).mean() == pytest.approx(0.2, abs=0.01)
    for group, (largest, yes, rate) in enumerate([(0.8, 0.9, 1), (0.5, 0.3, 3)]):
        _, _, nominal, binary, counts = again.values[again.labels == group].T
        shares = np.bincount(nominal[~np.isnan(nominal)].astype(int))
        assert shares.max() / shares.sum() == pytest.approx(largest, abs=0.06)
        assert (np.nanmean(binary), np.nanmean(counts)) == pytest.approx((yes, rate), rel=0.07)
    assert np.diff(found.profiles, axis=0)[0, :2] == pytest.approx([2, 1], abs=0.1)


def test_a_sample_is_the_same_table_as_its_file(tmp_path):
    kinds = ["normal", "likert", "binary", "nominal", "nominal"]
    sample = tc.Population(distribution=kinds, missing=0.05).sample(300)
    sample.to_frame(labels=False).to_csv(tmp_path / "sample.csv", index=False)
    direct, saved = tc.read(sample), tc.read(tmp_path / "sample.csv", columns="x1,x2,x3,x4,x5")
    assert direct.kinds == saved.kinds == {x.name: x.kind for x in sample.features}
    assert direct.values == pytest.approx(saved.values, nan_ok=True)
