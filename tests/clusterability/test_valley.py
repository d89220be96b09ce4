import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

import tocluster as tc
from benchmarks.valley.rules import POPULATIONS
from tocluster.clusterability.valley import valley_test, valley_tests
from tocluster.clusterability.valley.depth import measure
from tocluster.clusterability.valley.groups import distant_few
from tocluster.clusterability.valley.items import item_valley
from tocluster.clusterability.valley.latent import Latent


def run(values, min_group=None, seed=0):
    values = np.asarray(values, float).reshape(len(values), -1)
    return valley_test(values, min_group=min_group, rng=np.random.default_rng(seed))


def rate(draw, runs):
    rng = np.random.default_rng(0)
    return np.mean([run(draw(rng)).pvalue <= 0.05 for _ in range(runs)])


def trait(rng, n, p, r):
    return r**0.5 * rng.normal(size=(n, 1)) + (1 - r) ** 0.5 * rng.normal(size=(n, p))


def groups(rng, sizes, p, delta):
    """Equidistant centres, each on a feature of its own."""
    return rng.normal(size=(sum(sizes), p)) + delta / 2**0.5 * np.eye(p)[: len(sizes)].repeat(
        sizes, 0
    )


def arc(rng, n, start, stop, noise=0.08):
    angle = rng.uniform(start, stop, n) * np.pi
    return np.c_[np.cos(angle), np.sin(angle)] + rng.normal(0, noise, (n, 2))


def agreement(labels, truth):
    return max(np.mean(labels == truth), np.mean(labels != truth))


@pytest.mark.parametrize("n", [12, 40, 300])
def test_one_view_is_calibrated_on_the_uniform(n):
    pvalues = measure(np.random.default_rng(n).random((5000, n)), min(6, n // 3)).pvalues
    split, scan = (pvalues <= 0.05).mean(axis=0)
    assert 0.03 < split < 0.06
    assert 0.02 < scan < 0.06


@pytest.mark.parametrize("n", [15, 16, 17, 32, 33, 150])
def test_a_view_is_cut_where_two_means_would_whatever_lies_beside_it(n):
    views = np.sort(np.random.default_rng(n).standard_t(3, (20, n)))
    cuts = range(4, n - 3)
    within = np.array([c * views[:, :c].var(1) + (n - c) * views[:, c:].var(1) for c in cuts])
    found = measure(views, 4)
    assert found.explained == pytest.approx(1 - within.min(0) / n / views.var(1))
    padded = measure(np.hstack([np.full((20, 7), np.inf), views])[::-1], 4)
    assert (padded.sizes == n).all() and (padded.depths[::-1] == found.depths).all()


@pytest.mark.parametrize("shape", [(100, 1), (60, 2), (150, 6)])
def test_the_search_keeps_its_level_on_the_uniform(shape):
    assert rate(lambda r: r.random(shape), 300) < 0.075


ONE_GROUP = {
    "wide": lambda r: r.normal(size=(30, 200)),
    "skewed": lambda r: np.exp(trait(r, 200, 4, 0.5)),
    "heavy tails": lambda r: r.standard_cauchy((200, 3)),
    "floor and ceiling": lambda r: np.clip(trait(r, 500, 3, 0.7), -0.5, 0.5),
    "zero-inflated": lambda r: r.gamma(3, size=(400, 2)) * (r.random((400, 2)) < 0.6),
    "heaped": lambda r: np.where(
        r.random(2000) < 0.6, (x := r.normal(50, 12, 2000)).round(-1), x.round()
    ),
    "rare midpoint": lambda r: np.digitize(trait(r, 600, 3, 0.4), [-1, -0.15, 0.15, 1]),
    "strongly related yes or no": lambda r: trait(r, 400, 12, 0.75) > 0,
    "one two-valued feature": lambda r: np.c_[r.normal(size=(200, 2)), r.integers(0, 2, 200)],
    "a measurement and its flag": lambda r: np.c_[(x := r.normal(size=(400, 2))), x[:, 0] > 0],
    "items and their total": lambda r: np.c_[(x := 1 * (trait(r, 400, 8, 0.8) > 0)), x.sum(1)],
    "shares of counts": lambda r: (
        (x := 1 + r.poisson(r.choice([3, 10]), (5000, 3))) / x.sum(axis=1, keepdims=True)
    ),
    "resampled rows": lambda r: r.choice(r.normal(size=(60, 3)), 300),
    "resampled values": lambda r: r.choice(r.normal(size=100), 400),
    "ring": lambda r: arc(r, 250, 0, 2),
    "S curve": lambda r: np.vstack([arc(r, 200, 0, 1.5), [0, -2] - arc(r, 200, 0, 1.5)]),
}


@pytest.mark.parametrize("name", ONE_GROUP)
def test_how_one_group_was_recorded_is_no_valley(name):
    assert rate(ONE_GROUP[name], 20) <= 0.15


SEVERAL_GROUPS = {
    "two": lambda r: groups(r, [100, 100], 5, 4.5),
    "small": lambda r: groups(r, [470, 30], 5, 7),
    "many": lambda r: groups(r, [35] * 8, 10, 7),
    "wide": lambda r: groups(r, [60, 60], 200, 8),
    "thin direction": lambda r: 10 * r.normal(size=(200, 1)) + groups(r, [100, 100], 4, 6),
    "rings": lambda r: np.vstack([arc(r, 120, 0, 2), 0.35 * arc(r, 120, 0, 2)]),
    "crescents": lambda r: np.vstack([arc(r, 400, 0, 1), [1, 0.5] - arc(r, 400, 0, 1)]),
    "latent classes": lambda r: r.random((300, 12)) < np.repeat([[0.12], [0.88]], 150, axis=0),
}


@pytest.mark.parametrize("name", SEVERAL_GROUPS)
def test_groups_are_found(name):
    assert rate(SEVERAL_GROUPS[name], 10) >= 0.8


@pytest.mark.parametrize("name", ["two", "thin direction", "rings", "latent classes"])
def test_labels_follow_the_valley(name):
    values = SEVERAL_GROUPS[name](np.random.default_rng(1))
    valley = run(values)
    assert agreement(valley.labels, np.arange(len(values)) < len(values) // 2) > 0.95
    assert name != "rings" or not valley.straight


def test_the_direction_runs_from_side_0_to_side_1():
    values = groups(np.random.default_rng(2), [150, 150], 6, 6)
    valley = run(values)
    along = values / values.std(axis=0) @ valley.direction
    assert along[valley.labels == 0].max() < along[valley.labels == 1].min()
    assert abs(valley.direction @ [1, -1, 0, 0, 0, 0]) / 2**0.5 > 0.97


def test_a_small_group_among_more_rows_than_are_tested():
    valley = run(groups(np.random.default_rng(3), [59_400, 600], 8, 8))
    assert valley.pvalue < 1e-6
    assert valley.n_rows_tested <= 50_000
    assert agreement(valley.labels, np.arange(60_000) < 59_400) > 0.999


@pytest.mark.parametrize(
    ("counts", "found"),
    [
        ([90, 15, 5, 15, 90], True),
        ([10, 30, 60, 90, 4, 100, 70, 40, 20, 10], False),
        ([40, 90, 60, 20, 4, 5, 20, 70, 90, 40], True),
        ([900, 500, 400, 500, 900], False),
        ([10, 40, 100, 40, 10], False),
        ([500, 500], False),
        ([300, 30, 30, 30, 30, 300, 30, 30, 30, 30, 300], False),
    ],
)
def test_one_item_counts_only_where_its_valley_is_deep(counts, found):
    assert (run(np.repeat(np.arange(len(counts)), counts)).pvalue <= 0.05) == found


def test_an_items_pvalue_is_binomial():
    pvalue, cut = item_valley(np.array([90, 15, 5, 15, 80]), np.arange(5.0))
    assert pvalue == pytest.approx(stats.binomtest(5, 85, 0.25, alternative="less").pvalue)
    assert cut == 1.5


def test_a_skipped_code_is_no_valley_but_a_long_gap_is():
    assert run(np.repeat([-2, -1, 1, 2], 100)).pvalue > 0.5
    assert run(np.repeat([1, 2, 8, 9], 100)).pvalue < 1e-6


def test_latent_draws_recover_the_correlation_behind_two_valued_features():
    rng = np.random.default_rng(4)
    yes = trait(rng, 3000, 6, 0.6).T > 0
    drawn = 1.0 * yes
    Latent(yes[None].astype(np.int32), np.ones((1, 6), bool), rng).draw(np.array([0]), drawn[None])
    assert ((drawn > stats.norm.isf(yes.mean(axis=1))[:, None]) == yes).mean() > 0.999
    assert stats.kstest(drawn[0], "norm").pvalue > 0.01
    assert np.corrcoef(drawn)[np.triu_indices(6, 1)].mean() == pytest.approx(0.6, abs=0.03)


def test_a_few_distant_rows_keep_their_level_on_an_exponential_tail():
    radii = np.random.default_rng(5).exponential(size=(3000, 100))
    assert 0.03 < np.mean([distant_few(radius, 1)[0] <= 0.05 for radius in radii]) < 0.06


@given(st.integers(0, 1000), st.sampled_from([0, 1, 12]))
def test_row_order_unit_and_origin_do_not_matter(seed, digits):
    rng = np.random.default_rng(seed)
    values = groups(rng, [40, 30], 3, 4).round(digits)
    order = rng.permutation(70)
    changed = values[order] * 10 ** rng.uniform(-2, 2, 3) + rng.normal(0, 50, 3)
    first, second = run(values), run(changed)
    assert second.pvalue == pytest.approx(first.pvalue, rel=1e-4)
    assert (second.labels == first.labels[order]).all()


def test_data_without_ties_need_no_seed():
    values = groups(np.random.default_rng(6), [50, 50], 4, 4)
    assert run(values, seed=1).pvalue == run(values, seed=2).pvalue < 1


@given(
    arrays(
        float,
        st.tuples(st.integers(1, 60), st.integers(1, 5) | st.just(30)),
        elements=st.floats(allow_nan=False, allow_infinity=False) | st.integers(0, 3),
    ),
    st.none() | st.integers(1, 12),
)
def test_any_finite_table_gets_an_answer(values, min_group):
    valley = run(values, min_group)
    assert 0 < valley.pvalue <= 1
    assert set(valley.labels) <= {0, 1}
    assert np.isfinite(valley.direction).all()


@given(st.integers(0, 1000), st.sampled_from([0, 12]), st.sampled_from([0.01, 0.05, 0.2]))
def test_stopping_early_changes_no_decision(seed, digits, alpha):
    values = groups(np.random.default_rng(seed), [40, 40, 30], 4, 4.3).round(digits)
    rng = np.random.default_rng(0)
    (early,) = valley_tests(values[None], min_group=None, rng=rng, drawn=[0], enough=alpha)
    assert (early.pvalue <= alpha) == (run(values).pvalue <= alpha)


def test_a_total_with_very_unequal_weights_is_dropped_and_its_items_are_not():
    items = np.digitize(trait(np.random.default_rng(7), 600, 3, 0.5), [-0.8, -0.25, 0.25, 0.8])
    valley = run(np.c_[items, items @ [1, 5, 25]])
    assert valley.derived == (3,) and valley.pvalue > 0.05


@pytest.mark.parametrize("seed", [0, 1, 6])
def test_eight_blobs_along_one_axis_are_eight(seed):
    truth = np.arange(8).repeat(50)
    values = np.outer(truth, [8, 0]) + np.random.default_rng(seed).normal(size=(400, 2))
    assert tc.Clustering().fit(values).n_clusters_ == 8


def test_shadows_are_seen_together_beside_rows_that_are_far_out_in_one_feature():
    rng = np.random.default_rng(0)
    for _ in range(5):
        values = POPULATIONS["3 bent groups, 700 x 11"](rng)
        values[np.arange(3), np.arange(3)] = 12
        assert 0 < tc.check(values).pvalue <= 1
