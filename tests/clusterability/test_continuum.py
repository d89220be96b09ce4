"""Classes against the best single group."""

import json
from functools import partial
from itertools import compress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats
from scipy.optimize import approx_fprime
from scipy.special import expit
from sklearn.decomposition import FactorAnalysis
from sklearn.metrics import adjusted_rand_score

import tocluster as tc
from tocluster._core.lockstep import in_lockstep
from tocluster._kernels.traits import PAIRS, climb
from tocluster._kernels.wilks import partition_gains
from tocluster.clusterability.continuum import Table, classes_of, find_classes, single_group
from tocluster.clusterability.continuum.answers import Answers, coded
from tocluster.clusterability.continuum.comparing import among_measurements
from tocluster.clusterability.continuum.latent_classes import ANSWERED, _left_out
from tocluster.clusterability.continuum.margins import normalised
from tocluster.clusterability.continuum.screen import just_two, promising
from tocluster.clusterability.continuum.traits import _problem, fit_traits
from tocluster.models.mixture import Rows, search
from tocluster.reporting import present
from tocluster.table.schema import Column, column_of_numbers


def features(values):
    return tuple(column_of_numbers(f"x{j}", column) for j, column in enumerate(values.T))


def classes(values, **options):
    return find_classes(values, features(values), np.random.default_rng(0), **options)


def traits(rng, n, p, count, loading, draw="standard_normal"):
    own = getattr(rng, draw)((n, count))
    own = ((own - own.mean(axis=0)) / own.std(axis=0))[:, np.arange(p) % count]
    return loading * own + np.sqrt(1 - loading**2) * rng.normal(size=(n, p))


def cut(rng, latent, cuts=(0,)):
    return 1.0 * np.digitize(latent + rng.normal(0, 0.4, latent.shape[1]), cuts)


def symptoms(rng, n=600):
    labels = rng.integers(4, size=n)
    chances = np.repeat([[0.85, 0.85], [0.1, 0.1], [0.85, 0.1], [0.1, 0.85]], 5, axis=1)
    return 1.0 * (rng.random((n, 10)) < chances[labels]), labels


def profiles(rng):
    labels = np.arange(300) % 3
    return 2.83 * np.eye(3, 10)[labels] + rng.normal(size=(300, 10)), labels


def correlated(rng):
    labels = np.arange(400) % 2
    return traits(rng, 400, 6, 1, 0.8) + np.outer(labels, np.tile([1.1, -1.1], 3)), labels


def mixed(rng):
    labels = np.arange(450) % 3
    latent = 1.3 * np.tile(np.eye(3), 4)[labels] * 1.3 + rng.normal(size=(450, 12))
    return np.c_[latent[:, :3], cut(rng, latent[:, 3:], [0.3, 1.3])], labels


def sharp(rng):
    labels = rng.integers(6, size=110)
    return 1.0 * (rng.random((110, 16)) < rng.choice([0.02, 0.98], (6, 16))[labels]), labels


@pytest.mark.parametrize("missing", [0, 0.2])
def test_a_trait_reaches_the_likelihood_of_its_own_logistic_model(missing):
    rng = np.random.default_rng(0)
    slopes, offsets = rng.uniform(1, 2, 6), rng.normal(size=6)
    yes = 1.0 * (rng.random((3000, 6)) < expit(rng.normal(size=(3000, 1)) * slopes + offsets))
    nodes, weights = np.polynomial.hermite_e.hermegauss(60)
    chances = expit(nodes[:, None] * slopes + offsets)
    yes[rng.random(yes.shape) < missing] = np.nan
    joint = np.exp((yes == 1) @ np.log(chances).T + (yes == 0) @ np.log(1 - chances).T)
    true = np.log(joint @ weights / weights.sum()).sum()
    likelihood, parameters = fit_traits(Answers.of(yes), 1)
    assert parameters == 14
    assert true <= likelihood < true + stats.chi2.isf(0.001, parameters) / 2


def test_the_search_for_traits_can_be_taken_in_pieces(monkeypatch):
    rng = np.random.default_rng(0)
    answers = Answers.of(cut(rng, traits(rng, 200, 8, 2, 0.8)))
    whole = fit_traits(answers, 2)
    monkeypatch.setattr("tocluster.clusterability.continuum.traits._WORK_AT_A_TIME", 1)
    assert fit_traits(answers, 2) == whole


@pytest.mark.parametrize("count", [1, 2, 4])
def test_the_traits_gradient_is_that_of_their_likelihood(count):
    rng = np.random.default_rng(count)
    codes = np.where(rng.random((60, 5)) < 0.1, np.nan, rng.integers(3, size=(60, 5)))
    problem, start = _problem(Answers.of(codes), count)

    def evaluate(point):
        trail, memory = np.tile(point, (4, 1)), np.zeros((2, PAIRS, len(point) + 1))
        climb(problem, (np.inf, 0.0, 1, 0.0), 0, 1, trail, memory, np.full(2, -np.inf))
        return trail[3, 0], trail[2]

    at = start + rng.normal(0, 0.5, len(start))
    sides = [approx_fprime(at, lambda point: evaluate(point)[0], h) for h in (0.02, -0.02)]
    assert evaluate(at)[1] == pytest.approx(np.mean(sides, axis=0), abs=2e-3)


@pytest.mark.parametrize(
    ("law", "slack"), [(stats.gamma(3), 0.03), (stats.t(3), 0.03), (stats.uniform(), 0.12)]
)
def test_a_margin_comes_close_to_the_true_density_and_does_not_pass_it(law, slack):
    values = 7 * law.rvs((2000, 1), random_state=0) + 100
    true = law.logpdf((values - 100) / 7).sum() - 2000 * np.log(7)
    found = single_group(values, features(values)).log_likelihood
    assert true - slack * 2000 < found < true + 10


def test_normal_margins_are_left_alone():
    values = stats.norm.ppf((np.arange(200) + 0.5) / 200)[:, None]
    margins = normalised(values[None], np.ones(200))
    assert (margins.n_parameters[0], margins.jacobians[0]) == (0, 0)


def test_a_factor_model_has_scikit_learns_likelihood():
    rng = np.random.default_rng(1)
    values = traits(rng, 400, 12, 2, 0.7) * rng.uniform(1, 50, 12)
    group = single_group(values, features(values))
    peer = 400 * FactorAnalysis(group.traits, tol=1e-6, svd_method="lapack").fit(values).score(
        values
    )
    assert group.traits in (2, 3)
    assert peer - 1 < group.log_likelihood < peer + 15  # margins may add a little


def test_blended_causes_come_close_to_their_true_density():
    rng = np.random.default_rng(0)
    causes, blend = rng.gamma(2, size=(2000, 3)), rng.normal(size=(3, 3))
    true = stats.gamma(2).logpdf(causes).sum() - 2000 * np.linalg.slogdet(blend)[1]
    found = single_group(causes @ blend, features(causes)).log_likelihood
    assert true - 0.15 * 2000 < found < true + 10


def test_frequencies_count_as_repeated_rows():
    values = symptoms(np.random.default_rng(2), 200)[0][:, :5]
    distinct, times = np.unique(values, axis=0, return_counts=True)
    whole, weighted = (
        single_group(*x)
        for x in ((values, features(values)), (distinct, features(values), 1.0 * times))
    )
    assert weighted.log_likelihood == pytest.approx(whole.log_likelihood)


def test_measurements_and_answers_are_linked_by_their_trait():
    rng = np.random.default_rng(3)
    latent = traits(rng, 500, 6, 1, 0.8)
    values = np.c_[latent[:, :2], cut(rng, latent[:, 2:])]
    values[rng.random(values.shape) < 0.05] = np.nan
    parts = (single_group(part, features(part)) for part in (values[:, :2], values[:, 2:]))
    assert single_group(values, features(values)).score > sum(part.score for part in parts) + 30


ONE_GROUP = {
    "a strong trait": lambda r: cut(r, traits(r, 120, 7, 1, 0.95)),
    "a skewed trait": lambda r: cut(r, traits(r, 3000, 10, 1, 0.9, "standard_exponential")),
    "two flat traits": lambda r: cut(r, traits(r, 1500, 8, 2, 0.92, "random")),
    "five short scales": lambda r: cut(r, traits(r, 1000, 10, 5, 0.9)),
    "five-point items": lambda r: cut(r, traits(r, 2000, 6, 2, 0.8), [-1.5, -0.5, 0.5, 1.5]),
    "a skewed factor": lambda r: traits(r, 400, 10, 1, 0.72, "standard_exponential"),
    "a flat factor": lambda r: traits(r, 300, 6, 1, 0.97, "random"),
    "blended skewed causes": lambda r: r.exponential(size=(750, 3)) @ r.normal(size=(3, 3)),
    "a wedge": lambda r: r.exponential(size=(300, 2)) @ [[1, 0.8], [0.1, -0.4]],
    "a box": lambda r: r.random((500, 2)),
    "heavy tails": lambda r: r.standard_cauchy((150, 4)),
    "skewed margins": lambda r: np.exp(traits(r, 300, 5, 1, 0.8)),
}


@pytest.mark.parametrize("name", ONE_GROUP)
def test_one_group_holds_no_classes(name):
    rng = np.random.default_rng(4)
    assert not any(classes(ONE_GROUP[name](rng)) for _ in range(4))


@pytest.mark.parametrize("draw", [symptoms, profiles, correlated, mixed, sharp])
def test_classes_are_found_and_counted(draw):
    values, labels = draw(np.random.default_rng(5))
    found = classes(values)
    assert found.k == labels.max() + 1
    assert adjusted_rand_score(labels, found.labels) > 0.7
    assert found.evidence.lead > found.evidence.needed
    assert (np.diff(np.bincount(found.labels)) <= 0).all()
    assert found.model.memberships(values) == pytest.approx(found.memberships)


def test_the_screens_gain_is_wilks_lambda_less_the_cost_of_the_labels():
    rng = np.random.default_rng(0)
    labels = np.arange(300) % 3
    values = rng.normal(size=(300, 4)) + 2 * np.eye(3, 4)[labels]
    white = np.linalg.svd(values - values.mean(axis=0), full_matrices=False)[0] * 300**0.5
    within = np.mean([np.cov(values[labels == j].T, ddof=0) for j in range(3)], axis=0)
    wilks = np.linalg.det(within) / np.linalg.det(np.cov(values.T, ddof=0))
    partition_gains(white.T[None].copy(), labels[None, None], gains := np.empty((1, 1)))
    assert gains.item() == pytest.approx(-np.log(wilks) / 2 - np.log(3) - 5 / 300)


def test_the_screen_spares_one_normal_group_and_keeps_what_the_comparison_finds():
    rng = np.random.default_rng(0)
    assert (
        promising(np.array([traits(rng, 150, 10, 2, 0.6) for _ in range(40)]), items=False).sum()
        <= 3
    )
    tables = [2.6 * np.eye(3, 8)[np.arange(150) % 3] + rng.normal(size=(150, 8)) for _ in range(20)]
    found = list(compress(tables, in_lockstep(among_measurements(one, rng) for one in tables)))
    assert 5 < len(found) < 20 and promising(np.array(found), items=False).all()


def test_the_screen_of_a_set_does_not_depend_on_its_companions():
    rng = np.random.default_rng(0)
    stack = np.array([traits(rng, 90, 8, 1 + i % 4, 0.9, "random") for i in range(24)])
    stack[3, :, 1], stack[5], stack[7, :, 1:] = stack[3, :, 0], 1.0, 0.0  # of lower rank
    for screen in (just_two, partial(promising, items=True)):
        alone = [screen(values[None]).item() for values in stack]
        assert screen(stack).tolist() == alone and 0 < sum(alone) < len(alone)


@pytest.mark.parametrize("graded", [False, True])
def test_the_classes_of_a_set_do_not_depend_on_its_companions(graded):
    rng, labels = np.random.default_rng(0), np.arange(64) % 2
    cuts = [-2, -0.7, 0.7, 2] if graded else [0]
    stack = [
        np.digitize(rng.normal((labels[:, None] - 0.5) * d, 1, (64, 8)), cuts) * 1.0
        for d in np.linspace(1, 2.6, 10)
    ]
    stack[-1][:, 0] = 0
    declared = features(np.vstack(stack))
    tables = [
        [Table(x, declared, partial(np.random.default_rng, s)) for s, x in enumerate(stack)]
        for _ in range(2)
    ]
    together, alone = classes_of(tables[0], None), [classes_of([x], None)[0] for x in tables[1]]
    assert [x is None for x in together] == [x is None for x in alone]
    assert 1 < alone.count(None) < 9
    for one, other in zip(filter(None, together), filter(None, alone), strict=True):
        assert one.evidence.lead == pytest.approx(other.evidence.lead, abs=1e-6)
        assert one.memberships == pytest.approx(other.memberships, abs=1e-6)


@settings(max_examples=60)
@given(st.lists(st.integers(1, 9), min_size=1, max_size=7), st.sampled_from(["ordinal", "nominal"]))
def test_a_rare_category_joins_the_nearest_common_one_or_the_other_rare_ones(counts, kind):
    common = [level for level, count in enumerate(counts) if count >= 5]
    if kind == "ordinal" and len(common) > 1:
        joined = [min(common, key=lambda to: abs(to - level)) for level in range(len(counts))]
    else:
        joined = [level if level in common else -1 for level in range(len(counts))]
    column = np.append(3.0 * np.arange(len(counts)).repeat(counts), np.nan)
    cells = np.c_[np.arange(len(column)) % 2, column]
    codes = coded(cells, [Column("a", "binary"), Column("b", kind)], banded=True)[:, 1]
    expected = np.unique(joined, return_inverse=True)[1].repeat(counts)
    np.testing.assert_array_equal(codes, np.append(expected, np.nan))


def test_leaving_one_out_equals_refitting_without_each_row():
    rng = np.random.default_rng(0)
    codes = np.where(rng.random((40, 4)) < 0.1, np.nan, rng.integers(3, size=(40, 4)))
    answers = Answers.of(codes)
    rows = Rows(answers.stack(answers.codes[None], answers.weights[None]))
    fitted = search(rows, ANSWERED, 2, rng)
    own, chosen = fitted.memberships[answers.pattern_of], answers.indicators[answers.pattern_of]
    expected = 0.0
    for i in range(40):
        others = np.delete(own, i, axis=0)
        counts = (others.T @ np.delete(chosen, i, axis=0) + answers.shares).reshape(2, 4, 3)
        chances = (counts / counts.sum(axis=2, keepdims=True)).reshape(2, 12)
        expected += np.log((others.sum(axis=0) + 0.5) / 40 @ (chances ** chosen[i]).prod(axis=1))
    assert _left_out(answers, fitted) == pytest.approx(expected)


def test_graded_items_show_classes_that_their_many_probabilities_would_hide():
    rng, labels = np.random.default_rng(0), np.arange(120) % 4
    latent = 2.1 * (np.tile(np.eye(4), 3)[labels] - 0.25) + rng.normal(size=(120, 12))
    found = classes(cut(rng, latent, [-1.8, -1.1, -0.4, 0.4, 1.1, 1.8]))
    assert found.evidence.on != "answers" and adjusted_rand_score(labels, found.labels) > 0.8


def test_a_distant_group_does_not_hide_the_classes_of_the_others():
    rng, labels = np.random.default_rng(1), np.repeat([0, 1, 2], [200, 60, 60])
    centres, spreads = np.array([[0.0] * 6, [1.4] * 6, [-14, 14] * 3]), np.array([[0.5], [2], [1]])
    values = centres[labels] + spreads[labels] * rng.normal(size=(320, 6))
    found = tc.analyze(values, resamples=0)
    assert found.k == 3 and adjusted_rand_score(labels, found.labels) > 0.9
    assert "Not all of these clusters have a valley" in " ".join(found.details().split())
    assert found.holds_classes and "others are overlapping classes" in " ".join(str(found).split())
    details = " ".join(found.details().split())
    assert "No valley was shown between some" in details and "between every two" not in details
    for pipeline in (tc.Pipeline(rule="valley"), tc.Pipeline(k=2)):
        parted = tc.analyze(values, pipeline=pipeline, resamples=0)
        assert (parted.k, parted.holds_classes, parted.notes) == (2, False, ())


def test_a_fixed_number_of_classes_needs_no_evidence():
    found = classes(np.random.default_rng(6).normal(size=(100, 3)), k=3)
    assert (found.k, found.evidence) == (3, None)


@pytest.mark.parametrize("draw", [profiles, correlated, mixed])
def test_mixtures_that_are_left_unrefined_would_not_have_won(draw, monkeypatch):
    values = draw(np.random.default_rng(5))[0]
    quick = classes(values, k=12)
    monkeypatch.setattr("tocluster.clusterability.continuum.constants.MOVING", 1e9)
    assert quick.memberships == pytest.approx(classes(values, k=12).memberships)


def test_classes_smaller_than_min_group_do_not_count():
    assert classes(symptoms(np.random.default_rng(5))[0], min_group=200) is None


def test_separated_groups_get_classes_only_if_these_are_no_slices():
    rng = np.random.default_rng(7)
    values, labels = sharp(rng)
    assert adjusted_rand_score(labels, classes(values, separated=True).labels) > 0.9
    shift = np.outer(np.arange(600) % 2 - 0.5, np.tile([1.6, -1.6], 8))
    graded = cut(rng, traits(rng, 600, 16, 1, 0.7) + shift, [-1.5, -0.5, 0.5, 1.5])
    assert classes(graded, separated=True) is None
    assert classes(profiles(rng)[0], separated=True) is None


@pytest.mark.parametrize("k", [2, 3])
def test_separated_items_get_classes_only_where_there_are_more_than_the_two_sides(k):
    rng = np.random.default_rng(0)
    latent = 2.2 * (np.tile(np.eye(k), 12 // k)[np.arange(300) % k] - 0.5)
    values = cut(rng, latent + rng.normal(size=(300, 12)), [-1.5, -0.5, 0.5, 1.5])
    assert getattr(classes(values, separated=True), "k", None) == {2: None, 3: 3}[k]


@pytest.mark.parametrize("draw", [symptoms, profiles])
def test_row_order_and_units_do_not_matter(draw):
    rng = np.random.default_rng(8)
    values = draw(rng)[0]
    order = rng.permutation(len(values))
    first, second = classes(values), classes(values[order] * rng.uniform(0.01, 100, 10) + 5)
    assert second.evidence.lead == pytest.approx(first.evidence.lead, abs=0.01)
    assert (second.labels == first.labels[order]).all()


def test_the_finding_is_worded_with_care_and_saved():
    rng = np.random.default_rng(9)
    values, labels = symptoms(rng)
    values[rng.random(values.shape) < 0.1] = np.nan
    verdict = tc.check(values)
    assert (verdict.finding, verdict.clusterable) == ("overlapping", False)
    assert adjusted_rand_score(labels, verdict.classes.labels) > 0.75
    text = " ".join(repr(verdict).split())
    assert text.startswith("Overlapping classes")
    assert "stretches of a curved continuum" in text
    assert "latent classes of the answers" in present.methods_of(verdict)[1].text
    assert json.loads(json.dumps(verdict.to_dict(), allow_nan=False))["overlap"]["k"] == 4


@settings(max_examples=40)
@given(
    arrays(
        float,
        st.tuples(st.integers(30, 60), st.integers(2, 5)),
        elements=st.floats(-1e200, 1e200) | st.integers(0, 2),
    ),
    st.booleans(),
)
def test_any_table_gets_an_answer(values, separated):
    found = classes(values, separated=separated)
    assert found is None or found.memberships.sum(axis=1) == pytest.approx(1)
