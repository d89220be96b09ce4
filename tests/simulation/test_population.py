"""Samples have the means, correlations and kinds of features that were asked for."""

import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import pdist

import tocluster as tc
from tocluster.simulation import typed
from tocluster.simulation.effects import PRESETS
from tocluster.simulation.summary import summarize

BIG = 40_000


def groups_of(population, n=BIG):
    sample = population.sample(n, rng=1)
    return [sample.values[sample.labels == group] for group in range(population.k)]


def test_equation_1_gives_the_papers_example():
    effects = [0.3] * 20 + [0.5] * 12 + [0.8] * 4
    assert tc.separation(effects) == pytest.approx(math.sqrt(1.8 + 3 + 2.56))
    assert tc.Population(effects=effects).delta == pytest.approx(tc.separation(effects))


@pytest.mark.parametrize("effects", [[], [0.3, np.nan], "big", [[1, 2]], [np.inf], None])
def test_separation_refuses_what_is_no_effect(effects):
    with pytest.raises(tc.InputError, match="effects"):
        tc.separation(effects)


def test_mahalanobis_follows_the_eigenvalues_of_a_constant_correlation():
    p, r = 16, 0.3
    across, along = (
        tc.Population(delta=4, n_features=p, correlation=r, direction=direction)
        for direction in ("alternating", "same")
    )
    assert across.mahalanobis == pytest.approx(4 / math.sqrt(1 - r))
    assert along.mahalanobis == pytest.approx(4 / math.sqrt(1 + (p - 1) * r))
    assert summarize(along).by_direction == pytest.approx(
        {"alternating": across.mahalanobis, "same": along.mahalanobis}
    )


@given(
    k=st.integers(2, 7),
    spare=st.integers(0, 10),
    delta=st.floats(0.1, 50),
    layout=st.sampled_from(["equidistant", "line", "planar"]),
    direction=st.sampled_from(["alternating", "same"]),
)
def test_every_layout_puts_the_nearest_groups_delta_apart(k, spare, delta, layout, direction):
    population = tc.Population(
        groups=k, n_features=k + spare, delta=delta, layout=layout, direction=direction
    )
    distances = pdist(population.centroids)
    assert distances.min() == pytest.approx(delta)
    rank = np.linalg.matrix_rank(population.centroids[1:] - population.centroids[0], tol=1e-8)
    assert rank == min(k - 1, {"equidistant": k, "line": 1, "planar": 2}[layout])
    if layout == "equidistant":
        assert distances == pytest.approx(delta)


def test_four_planar_groups_are_the_papers_rhombus():
    height = 4 * math.sqrt(3) / 2
    paper = [(-2, 0), (2, 0), (0, height), (0, -height)]
    ours = tc.Population(groups=4, delta=4, layout="planar").centroids
    assert pdist(ours) == pytest.approx(pdist(paper))


def test_effects_fall_on_the_informative_features_alone():
    first, second = groups_of(tc.Population(effects=0.8, informative=3, n_features=5))
    assert second.mean(0) - first.mean(0) == pytest.approx([0.8, 0.8, 0.8, 0, 0], abs=0.04)


@pytest.mark.parametrize(("preset", "rate"), PRESETS.items())
def test_exponential_effects_add_up_as_equation_1_says(preset, rate):
    population = tc.Population(effects=preset, n_features=50)
    assert population.delta == pytest.approx(math.sqrt(100) / rate)
    assert np.abs(np.diff(population.centroids, axis=0)).mean() == pytest.approx(1 / rate, rel=0.04)


MATRIX = [[1, 0.5, -0.2], [0.5, 1, 0.1], [-0.2, 0.1, 1]]


@pytest.mark.parametrize(
    "options",
    [
        {"correlation": 0.6},
        {"correlation": -0.3},
        {"correlation": MATRIX},
        {"correlation": [0.7, 0.0], "sd": [1, 2]},
        {"correlation": ["random", MATRIX]},
        {"covariance": np.multiply(MATRIX, 9)},
    ],
)
def test_samples_have_the_means_and_covariances_asked_for(options):
    population = tc.Population(weights=(0.4, 0.6), n_features=3, delta=3, **options)
    groups = groups_of(population)
    for group, values in enumerate(groups):
        covariance = population.covariance(group)
        scale = covariance.max()
        assert values.mean(0) == pytest.approx(population.centroids[group], abs=0.03 * scale)
        assert np.cov(values.T) == pytest.approx(covariance, abs=0.04 * scale)
    pooled = np.sqrt(0.4 * groups[0].var(0) + 0.6 * groups[1].var(0))
    assert np.linalg.norm((groups[1].mean(0) - groups[0].mean(0)) / pooled) == pytest.approx(
        3, 0.02
    )
    if options.get("correlation") is MATRIX:
        assert np.corrcoef(groups[0].T) == pytest.approx(np.array(MATRIX), abs=0.03)


def test_factor_correlations_are_as_strong_as_asked():
    population = tc.Population(n_features=15, correlation="factor", strength=0.9, factors=3)
    sizes = np.abs(np.corrcoef(groups_of(population)[0].T))
    block = np.kron(np.eye(3), np.ones((5, 5))) - np.eye(15)
    assert sizes - np.eye(15) == pytest.approx(0.9 * block, abs=0.03)


@pytest.mark.parametrize("strength", [0.1, 0.3, 0.6, 0.9])
def test_random_correlations_are_valid_and_as_strong_as_asked(strength):
    matrix = tc.Population(n_features=80, correlation="random", strength=strength).covariance()
    assert np.linalg.eigvalsh(matrix)[0] > 0
    assert np.sqrt(np.mean(matrix[np.triu_indices(80, 1)] ** 2)) == pytest.approx(strength, 0.05)


def test_unreliability_attenuates_as_spearman_says():
    population = tc.Population(delta=4, n_features=4, correlation=0.5, reliability=0.64)
    assert population.delta == 4
    assert population.observed.delta == pytest.approx(4 * 0.8, rel=0.02)
    assert population.observed.correlation == pytest.approx(0.5 * 0.64, abs=0.01)


def test_each_feature_has_its_own_kind():
    kinds = ["normal", "skewed", "heavy-tailed", "likert", "binary"]
    population = tc.Population(distribution=kinds, categories=7).without_groups()
    normal, skewed, heavy, likert, binary = population.sample(5_000).values.T
    assert stats.kstest(normal, stats.norm.cdf).pvalue > 0.01
    assert stats.kstest(skewed, stats.lognorm(0.5).cdf).pvalue > 0.01
    assert stats.kstest(heavy, stats.t(5).cdf).pvalue > 0.01
    assert set(likert) == set(range(1, 8))
    assert set(binary) == {0, 1}


def test_binary_features_report_the_phi_that_sheppard_gives():
    population = tc.Population(groups=1, n_features=3, correlation=0.6, distribution="binary")
    assert population.observed.correlation == pytest.approx(2 / np.pi * np.arcsin(0.6), abs=0.01)


@given(n=st.integers(30, 500), parts=st.lists(st.integers(1, 5), min_size=1, max_size=5))
def test_fixed_sizes_sum_to_n_and_follow_the_shares(n, parts):
    weights = np.divide(parts, sum(parts))
    sizes = tc.Population(weights=weights).group_sizes(n)
    assert sum(sizes) == n
    assert np.abs(sizes - n * weights).max() < 1


def test_rounded_sizes_are_the_papers_with_or_without_groups():
    population = tc.Population(groups=4, sizes="rounded")
    assert population.group_sizes(10) == (2, 2, 2, 2)
    assert population.without_groups().group_sizes(10) == (8,)


def test_random_sizes_are_binomial():
    population = tc.Population(weights=(0.3, 0.7), sizes="random")
    seconds = population.sample_stack(50, 4_000, np.random.default_rng(0))[1].sum(axis=1)
    assert (seconds.mean(), seconds.var()) == pytest.approx((35, 10.5), rel=0.07)


def test_without_groups_keeps_the_pooled_within_group_covariance():
    population = tc.Population(weights=(0.25, 0.75), delta=6, correlation=[0.8, 0], sd=[2, 1])
    (values,) = groups_of(population.without_groups())
    assert np.cov(values.T) == pytest.approx(np.array([[1.75, 0.8], [0.8, 1.75]]), abs=0.05)


POPULATIONS = [
    {"weights": (0.1, 0.9), "centroids": [[0, 0], [5, 0]]},
    {"groups": 3, "effects": [0.5, -1, 2], "correlation": "random"},
    {"effects": "published", "n_features": 12, "correlation": "factor", "reliability": 0.8},
    {"effects": 1.3, "informative": 2, "n_features": 6, "distribution": "likert"},
    {"covariance": [MATRIX, np.eye(3)], "delta": 2},
]


@pytest.mark.parametrize("options", POPULATIONS)
def test_settings_and_pickles_rebuild_the_same_population(options):
    population = tc.Population(**options)
    for twin in (tc.Population(**population.settings()), pickle.loads(pickle.dumps(population))):
        assert twin == population
        assert np.array_equal(twin.sample(30).values, population.sample(30).values)


@pytest.mark.parametrize("options", POPULATIONS)
def test_stretching_keeps_the_pattern(options):
    population = tc.Population(**options)
    stretched = population.with_delta(7)
    assert stretched.delta == pytest.approx(7)
    assert np.diff(stretched.centroids, axis=0) == pytest.approx(
        np.diff(population.centroids, axis=0) * 7 / population.delta
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"weights": (0.5, 0.6)}, "sum to 1, not 1.1"),
        ({"weights": (1.5, -0.5)}, "above 0"),
        ({"delta": -1}, "delta"),
        ({"delta": np.nan}, "delta"),
        ({"delta": 4, "effects": 0.5}, "not both"),
        ({"n_features": 15, "correlation": -0.3}, "above -0.0714"),
        ({"correlation": [[1, 0.9, -0.9], [0.9, 1, 0.9], [-0.9, 0.9, 1]]}, "positive definite"),
        ({"correlation": [[1, 0.2], [0.5, 1]]}, "symmetric"),
        ({"correlation": [[2, 0.2], [0.2, 2]]}, "diagonal"),
        ({"correlation": [[1, 1.2], [1.2, 1]]}, "beyond"),
        ({"groups": 4, "n_features": 2}, "at least 3 features"),
        ({"centroids": [[0, 0], [1]]}, "centroids"),
        ({"effects": [1, 2], "n_features": 3}, "2 effects for 3"),
        ({"distribution": "lickert"}, "Did you mean 'likert'"),
        ({"categories": 7}, "no meaning"),
        ({"reliability": 1.2}, "reliability"),
    ],
)
def test_an_impossible_population_is_refused_with_its_cause(options, cause):
    with pytest.raises(tc.InputError, match=cause):
        tc.Population(**options)


def test_typed_text_means_the_same_as_keywords():
    text = {"groups": "2", "effects": "0.5x2, −1", "correlation": "none,0.4", "sd": " "}
    expected = tc.Population(effects=[0.5, 0.5, -1], correlation=[0.0, 0.4])
    assert tc.Population(**typed.keywords(text)) == expected


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"n_features": 9}, {"effects": 1, "n_features": 9, "correlation": "factor", "factors": 2}),
        ({"correlation": 0.2}, {"effects": 1, "n_features": 4, "correlation": 0.2}),
        ({"delta": 4}, {"effects": 2, "n_features": 4, "correlation": "factor"}),
        ({"effects": [1, 2, 3]}, {"effects": [1, 2, 3], "correlation": "factor", "factors": 2}),
    ],
)
def test_changes_are_laid_over_saved_settings(changes, expected):
    saved = tc.Population(effects=1, n_features=4, correlation="factor").settings()
    assert tc.Population(**typed.overlay(saved, changes)) == tc.Population(**expected)


def test_answers_have_their_shares_whatever_the_groups():
    population = tc.Population(
        weights=(0.2, 0.8), sd=(1, 2), distribution="likert", answers=(0.7, 0.2, 0.1)
    ).with_features(3)
    for one in (population, population.with_delta(40), population.without_groups()):
        for item in one.sample(40_000).values.T:
            shares = np.bincount(item.astype(int)) / len(item)
            assert shares == pytest.approx([0, 0.7, 0.2, 0.1], abs=0.01)


@pytest.mark.parametrize(
    "answers",
    [0.5, "rare", [], [1.0], [0.5, 0.4], [0, 1], [0.2, 0.3, 0.5], [[0.5, 0.5], [0.2, 0.8]] * 2],
)
def test_answers_that_are_no_shares_of_a_binary_item_are_refused(answers):
    with pytest.raises(tc.InputError, match="answers"):
        tc.Population(distribution="binary", answers=answers)
