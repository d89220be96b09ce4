"""Directions, typed shares, items, counts and missing answers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import tocluster as tc
from tocluster.reporting.simulation.population import population_sentence
from tocluster.simulation.typed import keywords

MIXED = {
    "weights": (0.3, 0.7),
    "effects": [1.0, -0.5],
    "probabilities": [[0.9, [0.1, 0.8, 0.1]], [0.2, [0.5, 0.1, 0.4]]],
    "rates": [[1], [6]],
    "dispersion": 0.5,
}


@given(
    k=st.integers(2, 4),
    d=st.sampled_from([-1.0, 0.4, 2.0]),
    direction=st.sampled_from([None, "same", "alternating"]),
)
def test_one_effect_and_a_list_of_it_are_the_same_population(k, d, direction):
    shared = {"groups": k, "n_features": 5, "direction": direction}
    one, listed = (tc.Population(effects=effects, **shared) for effects in (d, [d] * 5))
    assert one.centroids == pytest.approx(listed.centroids)
    assert one.direction_is_assumed == listed.direction_is_assumed == (direction is None)
    if direction != "alternating":
        assert np.diff(one.centroids, axis=0) == pytest.approx(np.full((k - 1, 5), d))


def test_the_words_say_what_the_centroids_do():
    three = tc.Population(groups=3, effects=2, n_features=6)
    assert "neighbours differ by d = 2 on every feature, all in the same" in population_sentence(
        three
    )
    assert "from d = -3.4 to 3.4" in population_sentence(three.replace(layout="equidistant"))


@pytest.mark.parametrize("text", ["20/80", "20%, 80%", "20% 80%", "20,80", "1/5, 4/5", "20:80"])
def test_shares_are_read_as_people_write_them(text):
    assert tc.Population(**keywords({"weights": text})).weights == pytest.approx((0.2, 0.8))


@pytest.mark.parametrize("name", ["effects", "correlation", "delta", "reliability"])
@pytest.mark.parametrize("text", ["0.5-0.8", "0.5 – 0.8", "1-2"])
def test_a_range_is_never_taken_for_one_of_its_ends(name, text):
    with pytest.raises(tc.InputError, match="no range"):
        keywords({name: text})


@pytest.mark.parametrize("correlation", [0, 0.4])
def test_each_class_has_the_chances_and_rates_that_were_given(correlation):
    sample = tc.Population(**MIXED, correlation=correlation, sd=[1, 2]).sample(30_000)
    assert [x.kind for x in sample.features] == ["continuous"] * 2 + ["binary", "nominal", "count"]
    for group, ((yes, nominal), (rate,)) in enumerate(
        zip(MIXED["probabilities"], MIXED["rates"], strict=True)
    ):
        values = sample.values[sample.labels == group]
        assert values[:, 2].mean() == pytest.approx(yes, abs=0.015)
        assert np.bincount(values[:, 3].astype(int)) / len(values) == pytest.approx(
            nominal, abs=0.02
        )
        counts = values[:, 4]
        assert (counts.mean(), counts.var()) == pytest.approx((rate, rate + rate**2 / 2), rel=0.06)
        independent = stats.spearmanr(values[:, 2], counts).pvalue > 0.001
        assert independent == (correlation == 0)


def test_chances_and_effects_agree_on_the_separation():
    chances = stats.norm.cdf([[-0.8] * 4, [0.8] * 4])
    by_chance = tc.Population(probabilities=chances)
    by_effect = tc.Population(effects=1.6, n_features=4, distribution="binary")
    assert by_chance.delta == pytest.approx(by_effect.delta)
    assert by_chance.observed.delta == pytest.approx(by_effect.observed.delta, rel=0.01)


def test_classes_that_each_favour_another_answer_are_as_far_apart_as_any_two_of_them():
    favourites = [[(0.1 + 0.7 * row).tolist()] * 2 for row in np.eye(3)]
    three, two = (tc.Population(probabilities=favourites[:k]) for k in (3, 2))
    assert three.delta == pytest.approx(two.delta)
    assert two.delta == pytest.approx(2**0.5 * (stats.norm.ppf(0.8) - stats.norm.ppf(0.1)))


def test_a_mixed_population_is_saved_stretched_and_pooled():
    population = tc.Population(**MIXED, missing=0.1)
    assert tc.Population(**population.settings()) == population
    for delta in (0, 1, 6):
        assert population.with_delta(delta).delta == pytest.approx(delta, abs=1e-6)
    one = population.without_groups().sample(30_000).values
    assert np.nanmean(one[:, [2, 4]], axis=0) == pytest.approx([0.41, 4.5], rel=0.03)
    assert np.isnan(one).mean(axis=0) == pytest.approx(0.1, abs=0.01)
    assert not np.isnan(one).all(axis=1).any()


def test_a_continuum_has_the_correlations_of_the_classes_together():
    classes = tc.Population(probabilities=[[0.8] * 5, [0.2] * 5])
    values = classes.continuum.sample(40_000).values
    assert classes.continuum.k == 1
    assert values.mean(axis=0) == pytest.approx(0.5, abs=0.015)
    assert np.corrcoef(values.T)[np.triu_indices(5, 1)] == pytest.approx(0.3**2 / 0.25, abs=0.025)


def test_counts_and_nominal_items_can_differ_by_effects_too():
    population = tc.Population(distribution=["count", "nominal"], categories=4).without_groups()
    counts, answers = population.sample(20_000).values.astype(int).T
    assert np.bincount(counts)[:8] / 20_000 == pytest.approx(
        stats.poisson(3).pmf(range(8)), abs=0.01
    )
    assert np.bincount(answers) / 20_000 == pytest.approx([0.25] * 4, abs=0.01)


def test_typed_chances_mean_the_same_as_keywords():
    typed = keywords({"probabilities": "0.8x2, 0.7/0.2/0.1x2; 20%, 0.3, 0.1/0.1/0.8x2"})
    first, second = [0.7, 0.2, 0.1], [0.1, 0.1, 0.8]
    assert typed["probabilities"] == [[0.8, 0.8, first, first], [0.2, 0.3, second, second]]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"probabilities": [0.8, 0.2]}, "a row for each group"),
        ({"probabilities": [[0.8, 0.2], [0.5]]}, "same items"),
        ({"probabilities": [[80], [20]]}, "at most 1"),
        ({"probabilities": [[[0.5, 0.2, 0.1]], [[0.3, 0.3, 0.4]]]}, "sum to 1"),
        ({"probabilities": [[1, 0.2], [1, 0.8]]}, "the same answer"),
        ({"probabilities": [[0.8], [0.2]], "groups": 3}, "3 rows"),
        ({"probabilities": [[0.8], [0.2]], "delta": 3}, "not both"),
        ({"probabilities": [[0.8], [0.2]], "n_features": 3}, "no effects"),
        ({"rates": [[-1], [2]]}, "at least 0"),
        ({"missing": 10}, "at most 0.9"),
    ],
)
def test_impossible_classes_are_refused_with_their_cause(options, cause):
    with pytest.raises(tc.InputError, match=cause):
        tc.Population(**options)
