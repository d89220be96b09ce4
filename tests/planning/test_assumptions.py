"""What a plan says of its own assumptions. Each figure is checked by a plan or power of its own."""

import pytest

import tocluster as tc
from tocluster.planning.enough import class_covariance
from tocluster.reporting import figures, present
from tocluster.reporting.document import Headline
from tocluster.reporting.simulation.population import population_sentence

KMEANS = tc.Pipeline(scale=False, cluster="kmeans", k=2, rule="silhouette", starts=3)
DIP = tc.Pipeline(cluster="kmeans", k=2, rule="dip-pca")
QUICK = {"goal": "detection", "pipeline": DIP, "max_n": 400, "n_sims": 100, "n_jobs": 1}


def words(result):
    return " ".join(result.details().split())


def power_of(population, n):
    options = {"n_sims": 300, "rng": 9, "detection_only": True, "null": False, "n_jobs": 1}
    return tc.power(population, n=n, pipeline=DIP, **options).power


def test_the_default_goal_is_the_right_number_of_groups():
    three = tc.Population(weights=(60, 30, 10), delta=6)
    options = {"pipeline": KMEANS.replace(k=range(2, 5)), "n_sims": 30, "what_if": False}
    plan = tc.sample_size(three, max_n=200, **options)
    assert plan.to_dict() == tc.sample_size(three, max_n=200, goal="k", **options).to_dict()


def test_an_unchosen_direction_that_matters_gets_both_answers():
    described = {"effects": 2.5, "n_features": 4, "correlation": 0.2}
    plan = tc.sample_size(tc.Population(**described), what_if=False, **QUICK)
    same, alternating = (
        tc.sample_size(tc.Population(**described, direction=x), what_if=False, **QUICK)
        for x in ("same", "alternating")
    )
    assert plan.n == same.n
    assert plan.other_direction.n == pytest.approx(alternating.n, rel=0.3)
    assert same.n > alternating.n
    assert same.other_direction is alternating.other_direction is None
    headline = present.blocks_of(plan)[0].text
    assert all(f"{one.n} observations" in headline for one in (plan, plan.other_direction))
    assert tc.Population(effects=1, n_features=3, correlation=0.02).other_direction is None


@pytest.mark.parametrize(
    ("described", "assumption"),
    [({"effects": 3.2}, "delta"), ({"effects": 1.6, "n_features": 12}, "correlation")],
)
def test_the_table_varies_what_matters_most_and_its_sizes_hold(described, assumption):
    population = tc.Population(**described)
    plan = tc.sample_size(population, **QUICK | {"n_sims": 900, "rng": 1})
    assert plan.what_if.assumption == assumption
    rows = sorted((x for x in plan.what_if.variants if x.n), key=lambda x: x.mahalanobis)
    assert [x.n for x in rows] == sorted((x.n for x in rows), reverse=True)
    hardest = rows[0]
    assert hardest.n > plan.n

    stretched = assumption == "delta"
    changed = (
        population.with_delta(hardest.value)
        if stretched
        else population.replace(correlation=hardest.value)
    )
    assert power_of(changed, hardest.n) == pytest.approx(0.8, abs=0.14)
    assert "is not what you expect" in words(plan)
    assert all(figures.draw(chart).axes for chart in present.charts_of(plan))


def test_what_would_be_enough_is_said_in_effects_and_features():
    population = tc.Population(effects=1.0, n_features=4)
    plan = tc.sample_size(population, **QUICK | {"n_sims": 900})
    assert plan.n is None
    assert f"you would need d = {plan.needed_delta / 2:.2f}".rstrip("0") in words(plan)
    assert power_of(population.with_features(plan.needed_features), plan.needed_n) > 0.7
    assert power_of(population.with_features(plan.needed_features - 2), plan.needed_n) < 0.8


def test_an_uncertain_separation_needs_more_and_gives_an_interval():
    known = tc.Population(delta=4.5)
    plan = tc.sample_size(known.replace(uncertainty=0.12), **QUICK | {"n_sims": 600})
    low, high = plan.n_interval
    assert low < plan.n_at_estimate < plan.n < high
    assert power_of(known, plan.n) > power_of(plan.population, plan.n) > 0.73
    assert f"from {low} to {high} (95% interval)" in words(plan)


def test_a_pilot_that_leaves_too_much_doubt_is_declined():
    sample = tc.Population(delta=4, n_features=4).sample(12, rng=1)
    pilot = tc.Population.from_pilot(sample.values, labels=sample.labels, uncertainty=0.5)
    plan = tc.sample_size(pilot.with_delta(4.5), **QUICK)
    assert plan.n is None
    assert words(plan).startswith("The pilot is too small to plan from")
    assert "For a grant" not in words(plan)


def test_doubt_is_not_followed_past_ten_times_the_sample_that_the_estimate_needs():
    plan = tc.sample_size(tc.Population(delta=5, uncertainty=0.6), **QUICK | {"max_n": 5_000})
    assert plan.too_uncertain
    assert max(point.setting for point in plan.searched) <= 10 * plan.n_at_estimate < 1_000


@pytest.mark.parametrize(
    "described",
    [
        {"effects": 2.5, "n_features": 4, "correlation": 0.2},
        {"effects": 0.5, "n_features": 4},
        {"groups": 3, "delta": 6},
        {"delta": 4.5, "uncertainty": 0.1},
        {"probabilities": [[0.9] * 8, [0.1] * 8], "rates": [[1], [5]]},
    ],
)
def test_a_plan_opens_with_one_answer_on_one_screen_and_no_jargon(described):
    plan = tc.sample_size(tc.Population(**described), **QUICK | {"n_sims": 40, "max_n": 150})
    first, *rest = present.blocks_of(plan)
    assert [isinstance(block, Headline) for block in (first, *rest)] == [True] + [False] * len(rest)
    opening = str(plan)
    assert len(opening.splitlines()) <= 30
    assert "Mahalanobis" not in opening
    assert ("Δ" in opening) == ("Δ is the distance" in " ".join(opening.split()))


def test_power_gives_both_answers_too():
    described = {"effects": 2.2, "n_features": 4, "correlation": 0.5}
    unchosen, chosen = (tc.Population(**described, **x) for x in ({}, {"direction": "alternating"}))
    both, one = (tc.power(x, n=40, n_sims=16) for x in (unchosen, chosen))
    assert both.other_direction_power == one.power > both.power + 0.5
    assert one.other_direction_power is None
    assert f"the rest, they are found {one.power:.0%} of" in present.blocks_of(both)[0].text
    grid = tc.power_grid(unchosen, n=[30, 40], pipelines=tc.Pipeline(), n_sims=16)
    assert grid.cells[1].to_dict() == both.to_dict()
    assert "the rest, groups are first found 80% of the time" in present.blocks_of(grid)[0].text


def test_opposite_profiles_are_told_apart_in_words():
    said = population_sentence(tc.Population(probabilities=[[0.8, 0.8, 0.2], [0.2, 0.2, 0.8]]))
    assert "0.8, 0.8 and 0.2 in group 1; 0.2, 0.2 and 0.8 in group 2" in said


def test_the_class_model_that_is_advised_allows_for_correlated_measurements():
    described = {"effects": 1.2, "n_features": 8, "correlation": 0.2, "direction": "same"}
    assert "`covariance='tied'`" in str(tc.power(tc.Population(**described), n=80, n_sims=8))
    assert class_covariance(tc.Population(**described, distribution="binary")) == "tied-diagonal"
