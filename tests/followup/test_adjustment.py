"""Sites and age are taken out, and groups are left in."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import tocluster as tc
from tocluster.preparation.adjustment import cases_adjusted

RECORDED = {
    "scores": lambda z, rng: (20 + 2.5 * z).round(),
    "skewed": lambda z, rng: np.exp(0.7 * z),
    "counts": lambda z, rng: rng.poisson(np.exp(1 + 0.5 * z)),
    "items": lambda z, rng: np.digitize(z, [-1.5, -0.5, 0.5, 1.5]),
    "yes or no": lambda z, rng: (z > 0) * 1,
}


def test_three_sites_are_three_clusters_until_they_are_adjusted_for(cohort):
    table, _ = cohort(delta=0, shift=4)
    found = tc.analyze(table, resamples=0)
    assert found.k == 3 and [one.name for one in found.coincides] == ["site"]
    for result in (found, tc.check(table), tc.checkup(table)):
        assert "`adjust='site'` takes it out" in " ".join(str(result).split())
    assert tc.check(table, adjust=["site"]).finding == "none"
    assert tc.classes(table, k=range(1, 4), starts=3, blrt=False, adjust="site").k == 1


def test_groups_within_sites_are_recovered_and_new_rows_are_adjusted_alike(cohort, tmp_path):
    table, groups = cohort(delta=5, shift=4)
    table.loc[:9, "site"] = None
    found = tc.analyze(table, adjust="site", resamples=0)
    assert adjusted_rand_score(groups, found.labels) > 0.9 and not found.coincides
    found.model.save(tmp_path / "model.json")
    model = tc.load_model(tmp_path / "model.json")
    assert np.array_equal(model.predict(table), found.labels)
    new, truth = cohort(seed=1, delta=5, shift=4)
    one_site = new["site"] == "B"
    assert adjusted_rand_score(truth[one_site], model.predict(new[one_site])) > 0.9
    with pytest.raises(tc.InputError, match="The model needs 'site'"):
        model.predict(new.drop(columns="site"))


def test_a_group_that_is_commoner_at_one_site_keeps_its_distance(cohort):
    table, groups = cohort(n=300, delta=5)
    rng = np.random.default_rng(0)
    table["site"] = np.where(rng.random(300) < 0.5, groups, rng.integers(3, size=300))
    values = cases_adjusted(table, "site").values
    assert values[groups == 1].mean() - values[groups == 0].mean() == pytest.approx(2.5, abs=0.15)


def test_one_group_gets_the_residuals_of_least_squares(cohort):
    table, _ = cohort(delta=0, shift=2)
    features = table.drop(columns="site")
    expected = features - features.groupby(table["site"]).transform("mean") + features.mean()
    assert cases_adjusted(table, "site").values == pytest.approx(expected.to_numpy())


def test_a_curved_effect_of_age_and_numbered_sites_are_taken_out(cohort):
    table, _ = cohort(n=400, delta=0)
    rng = np.random.default_rng(0)
    table["age"], table["site"] = rng.uniform(20, 80, 400), rng.integers(1, 21, 400)
    table["crp"] += ((table["age"] - 50) / 10) ** 2 + 5 * (table["site"] % 2)
    assert cases_adjusted(table, "age,site").values[:, 0].std() == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("kind", RECORDED)
def test_each_kind_stays_that_kind_and_forms_no_comb(kind):
    rng = np.random.default_rng(0)
    site, width = rng.integers(3, size=900), 3 if kind == "scores" else 6
    scores = rng.standard_normal((900, width)) + np.array([-0.8, 0.05, 0.9])[site, None]
    table = pd.DataFrame(RECORDED[kind](scores, rng)).add_prefix("v").assign(site=site)
    values = cases_adjusted(table, "site").values
    before, after = (
        np.ptp(pd.DataFrame(x).groupby(site).mean().mean(axis=1))
        for x in (table.iloc[:, :-1], values)
    )
    assert after < 0.1 * before
    assert kind == "skewed" or np.array_equal(values, values.round())
    assert tc.check(table, adjust="site").finding == "none"


def test_the_order_of_rows_does_not_matter(cohort):
    table = cohort(shift=1)[0].round(0)
    table["crp"] += np.arange(len(table)) / 1000  # no two rows are the same
    order = np.random.default_rng(0).permutation(len(table))
    shuffled = cases_adjusted(table.iloc[order], "site").values
    assert shuffled == pytest.approx(cases_adjusted(table, "site").values[order])


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (lambda table: "A", "does not vary"),
        (lambda table: [f"p{i // 2}" for i in table.index], "too few to adjust for"),
        (lambda table: 2 * table["crp"], "Nothing is left of 'crp'"),
    ],
)
def test_a_useless_covariate_is_refused(cohort, column, message):
    table = cohort()[0].assign(z=column)
    with pytest.raises(tc.InputError, match=message):
        tc.check(table, adjust="z")


def test_a_rare_answer_may_vanish(cohort):
    table, _ = cohort(n=60, shift=2, sites="AB")
    table.loc[:4, "site"] = "C"
    rare = pd.DataFrame({f"q{i}": np.arange(60) == i for i in range(5)})
    data = tc.read(table.join(rare), exclude="site")
    assert (np.ptp(cases_adjusted(data, "site").values, axis=0) == 0).any()
    assert tc.analyze(data, pipeline=tc.Pipeline(k=2), adjust="site", resamples=0).k == 2
    assert tc.classes(data, k=2, starts=2, blrt=False, adjust="site").k == 2


def test_recoded_items_keep_two_groups_as_far_apart_as_at_the_average_site():
    rng = np.random.default_rng(0)
    groups, site = np.arange(900) % 2, np.arange(900) % 3
    logits = 3.4 * (groups[:, None] - 0.5) + rng.logistic(size=(900, 12))
    shifts = rng.permuted(np.tile([[-1.8], [0], [1.8]], 12), axis=0)
    table = pd.DataFrame((logits + shifts[site] > 0) * 1).add_prefix("q").assign(site=site)
    adjusted, unshifted = cases_adjusted(table, "site").values, logits > 0
    gap, ideal = (x[groups == 1].mean() - x[groups == 0].mean() for x in (adjusted, unshifted))
    assert gap == pytest.approx(ideal, abs=0.04)
    within = np.corrcoef(adjusted[groups == 0].T)[np.triu_indices(12, 1)]
    assert abs(within.mean()) < 0.02
