"""Power for latent classes, against `classes` itself on data that `Population` did not draw."""

import numpy as np
import pytest

import tocluster as tc
from tocluster.models.mixture.series import Series

CHANCES = np.array([[0.72] * 5, [0.28] * 5])
POPULATION = tc.Population(weights=(0.6, 0.4), probabilities=CHANCES)
BIC, BLRT = (tc.Pipeline(cluster="classes", rule=rule, k=(2, 3)) for rule in ("bic", "blrt"))


def test_power_by_bic_and_the_entropy_are_those_of_classes():
    rng, groups = np.random.default_rng(0), np.repeat([0, 1], [60, 40])
    fits = [
        tc.classes(rng.binomial(1, CHANCES[groups]), k=(1, 2), blrt=False, starts=5)
        for _ in range(60)
    ]
    planned = tc.power(POPULATION, n=100, pipeline=BIC, n_sims=200, null=False)
    assert 0.3 < planned.found_k < 0.9
    assert planned.found_k == pytest.approx(np.mean([fit.k == 2 for fit in fits]), abs=0.15)
    entropies = [fit.to_frame().set_index("k").entropy[2] for fit in fits]
    assert planned.entropy == pytest.approx(np.mean(entropies), abs=0.04)


def test_a_designs_one_null_keeps_the_level_and_no_data_set_is_bootstrapped(monkeypatch):
    monkeypatch.setattr(Series, "test", None)
    result = tc.power(POPULATION, n=200, pipeline=BLRT.replace(starts=4), n_sims=200)
    assert result.failures == 0
    assert result.false_positive_rate == pytest.approx(0.05, abs=0.045)
    assert result.power - result.found_k == pytest.approx(0.05, abs=0.045)
    assert result.continuum_rate > 0.9
    assert "will not show that there are groups" in " ".join(str(result).split())


def test_where_no_n_is_enough_a_class_model_is_planned_with_its_errors():
    dip = tc.Pipeline(cluster="kmeans", k=2, rule="dip-pca")
    plan = tc.sample_size(
        tc.Population(effects=1, n_features=5), pipeline=dip, max_n=400, n_sims=600, rng=1
    )
    classes = plan.with_classes
    assert plan.n is None
    assert classes.false_positive_rate < 0.1 < 0.25 < classes.continuum_rate
    again = tc.power(
        plan.population, n=classes.n, pipeline=classes.pipeline, n_sims=100, null=False
    )
    assert again.found_k == pytest.approx(0.8, abs=0.17)
    assert f"would need about {classes.n} observations" in " ".join(str(plan).split())


def test_a_plan_that_asks_for_very_many_says_what_a_class_model_would_need():
    dip = tc.Pipeline(cluster="kmeans", k=2, rule="dip-pca")
    options = {"pipeline": dip, "n_sims": 40, "what_if": False}
    many, few = (tc.sample_size(tc.Population(delta=delta), **options) for delta in (2.9, 5))
    assert many.with_classes.n < 500 < many.n
    assert few.with_classes is None
