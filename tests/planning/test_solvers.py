"""Each answer is checked by a fresh simulation, or by theory."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import tocluster as tc
from tocluster.reporting.planning.plan import grant_paragraph

KMEANS = tc.Pipeline(scale=False, cluster="kmeans", k=2, rule="silhouette", starts=3)


def fresh(plan, n_sims=2000):
    return tc.power(plan.population, n=plan.n, pipeline=plan.pipeline, n_sims=n_sims, rng=99)


@pytest.fixture(scope="module")
def plan():
    return tc.sample_size(tc.Population(delta=3.45), pipeline=KMEANS)


def test_a_fresh_simulation_at_the_sample_size_meets_the_target(plan):
    assert plan.group_sizes == (plan.n // 2,) * 2
    assert plan.power >= 0.8
    again = fresh(plan)
    assert again.power == pytest.approx(0.8, abs=0.04)
    assert again.usable


def test_the_grant_paragraph_holds_assumptions_result_seed_and_version(plan):
    text = grant_paragraph(plan)
    needed = ["Δ = 3.45 apart", f"{plan.n} observations", "k-means", "(seed 0)"]
    assert all(part in text for part in [*needed, tc.__version__, "Dalmaijer", "false-positive"])
    assert plan.plot().axes[0].get_title("left").endswith(f"n = {plan.n}")


def test_the_answer_does_not_depend_on_the_threads():
    one, two = (
        tc.sample_size(tc.Population(delta=3.5), pipeline=KMEANS, n_sims=100, n_jobs=jobs)
        for jobs in (1, 2)
    )
    assert one.to_dict() == two.to_dict()


def test_small_samples_whose_power_is_false_positives_are_passed_over():
    plan = tc.sample_size(tc.Population(delta=6), pipeline=KMEANS.replace(k=range(2, 6)))
    assert 10 in plan.unusable
    assert fresh(plan).false_positive_rate <= 0.1


def test_power_that_falls_with_n_is_found_and_the_fall_is_reported():
    plan = tc.sample_size(tc.Population(delta=2.9), pipeline=KMEANS, target=0.35, n_sims=400)
    assert plan.n < 30 < plan.falls_at
    assert "More is not safer" in grant_paragraph(plan)


def test_where_no_n_is_enough_the_needed_separation_is():
    plan = tc.sample_size(tc.Population(delta=2), pipeline=KMEANS, max_n=200)
    assert (plan.n, plan.power, plan.needed_n) == (None, None, 200)
    assert f"you would need a separation of Δ = {plan.needed_delta:g}" in str(plan)
    near = (plan.population.with_delta(plan.needed_delta * x) for x in (0.95, 1.05))
    less, more = (tc.power(one, n=200, pipeline=KMEANS, n_sims=200, null=False) for one in near)
    assert less.power < 0.8 < more.power


def test_a_rule_that_always_invents_groups_gets_no_answer():
    skewed = tc.Population(n_features=1, distribution="skewed")
    by_n = tc.sample_size(skewed, pipeline=KMEANS, max_n=100)
    by_delta = tc.detectable_delta(skewed, n=50, pipeline=KMEANS)
    assert (by_n.n, by_n.needed_delta, by_delta.delta) == (None, None, None)
    assert all("unusable" in str(plan) and not plan.usable for plan in (by_n, by_delta))


def test_a_fresh_simulation_at_the_detectable_separation_meets_the_target():
    plan = tc.detectable_delta(tc.Population(effects=[1, 2]), n=40, pipeline=KMEANS, target=0.9)
    assert plan.population.delta == pytest.approx(plan.delta)
    assert fresh(plan).power == pytest.approx(0.9, abs=0.04)


def test_the_separation_for_an_accuracy_is_that_of_theory():
    plan = tc.detectable_delta(
        tc.Population(direction="alternating"),
        n=300,
        pipeline=KMEANS,
        goal="accuracy",
        target=0.95,
        n_sims=200,
    )
    assert plan.delta == pytest.approx(2 * stats.norm.ppf(0.95), abs=0.05)


def test_the_right_k_needs_more_than_detection():
    three, pipeline = tc.Population(groups=3), KMEANS.replace(k=range(2, 6), threshold=0.45)
    detection, right_k = (
        tc.detectable_delta(three, n=45, pipeline=pipeline, goal=goal, n_sims=400)
        for goal in ("detection", "k")
    )
    assert right_k.delta > detection.delta
    assert fresh(right_k, 1000).found_k == pytest.approx(0.8, abs=0.06)


def test_one_feature_fewer_than_needed_is_not_enough():
    pipeline = KMEANS.replace(reduce="pca")
    plan = tc.features_needed(tc.Population(effects=1.2), n=60, pipeline=pipeline, n_sims=300)
    fewer = replace(plan, population=plan.population.with_features(plan.n_features - 1))
    assert plan.delta == pytest.approx(1.2 * plan.n_features**0.5)
    assert fresh(fewer, 500).power < 0.82
    assert fresh(plan, 500).power > 0.78


@pytest.mark.parametrize(
    ("solver", "population", "options", "cause"),
    [
        (tc.sample_size, {}, {"target": 80}, "target"),
        (tc.sample_size, {}, {"goal": "power"}, "goal"),
        (tc.sample_size, {}, {"max_n": 5}, "max_n"),
        (tc.sample_size, {"groups": 1}, {}, "one group"),
        (tc.sample_size, {"weights": (0.1, 0.9)}, {"goal": "accuracy"}, "already 90%"),
        (tc.sample_size, {"groups": 3}, {"goal": "k", "pipeline": KMEANS}, "never chosen"),
        (tc.detectable_delta, {"groups": 5}, {"n": 4}, "5 groups"),
        (tc.features_needed, {}, {"n": 80}, "only add noise"),
        (tc.features_needed, {"effects": [1, 2]}, {"n": 80}, "cannot vary"),
    ],
)
def test_an_impossible_request_is_refused(solver, population, options, cause):
    with pytest.raises(tc.InputError, match=cause):
        solver(tc.Population(**population), **options)


@pytest.mark.parametrize("keyed", [1, [1, -1, -1, 1]])
def test_what_could_be_found_is_found_by_check_however_the_items_are_keyed(keyed):
    population = tc.Population(n_features=4, correlation=0.4)
    result = tc.what_could_be_found(keyed * population.without_groups().sample(100).values)
    planted = population.with_delta(result.delta)
    found = [tc.check(planted.sample(100, rng=seed).values).clusterable for seed in range(60)]
    assert np.mean(found) == pytest.approx(0.8, abs=0.19)
    assert "100 rows and 4 features like these, two equal groups are found 80%" in str(result)


def test_too_few_rows_could_show_nothing():
    result = tc.what_could_be_found(np.random.default_rng(0).normal(size=(3, 2)))
    assert result.delta is None
    assert "are not found 80% of the time" in str(result)


def test_large_data_are_simulated_smaller_and_that_is_said():
    result = tc.what_could_be_found(np.random.default_rng(0).normal(size=(30_000, 2)))
    assert result.n < 30_000
    assert "your 30,000 rows lower the difference needed" in " ".join(str(result).split())


def test_the_separation_needed_is_not_sought_where_clustering_is_slow():
    pipeline = tc.Pipeline(cluster="kmeans", k=2, rule="silhouette")
    plan = tc.sample_size(tc.Population(delta=1), pipeline=pipeline, n_sims=100, max_n=1_500)
    assert plan.n is None
    assert 500 < plan.needed_n <= 1_000
    assert 3 < plan.needed_delta < 4.5


@pytest.mark.parametrize(
    "said",
    [
        {"delta": 3, "n_features": 15, "correlation": 0.3},
        {"delta": 1.5, "n_features": 3, "weights": (20, 80), "reliability": 0.7},
        {"delta": 2, "n_features": 2, "weights": (50, 30, 20)},
        {"effects": 1, "n_features": 1, "groups": 4},
    ],
)
def test_the_ceiling_of_accuracy_is_that_of_a_discriminant_that_knows_the_groups(said):
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    population = tc.Population(**said)
    rows = population.sample(40_000)
    peer = LinearDiscriminantAnalysis("lsqr").fit(rows.values, rows.labels)
    best = peer.score(rows.values, rows.labels)
    assert population.accuracy_ceiling == pytest.approx(best, abs=0.008)


def test_no_large_sample_is_tried_for_an_accuracy_above_the_ceiling():
    kmeans = tc.Pipeline(cluster="kmeans", k=2, rule="silhouette")
    plan = tc.sample_size(tc.Population(delta=1), pipeline=kmeans, goal="accuracy", n_sims=20)
    assert (plan.n, plan.limit) == (None, 5000)
    assert max(point.setting for point in plan.searched) <= 100
    # Groups of unlike spread can be told apart even where their centres are close.
    assert tc.Population(delta=1, sd=(1, 10)).accuracy_ceiling == 1
