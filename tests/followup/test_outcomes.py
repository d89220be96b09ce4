"""Outcomes across clusters, against theory, scipy and StepMix."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import tocluster as tc
from tocluster.followup.outcomes import compare
from tocluster.followup.probabilities import ClassModel, Probabilities
from tocluster.followup.weights import Weighting
from tocluster.models.mixture import Form
from tocluster.table.schema import Column

FEATURES = ["crp", "eos", "fev", "ige"]
SCORE = Column("y", "continuous")
TWO = tc.Pipeline(k=2)


def categories(n):
    levels = tuple(map(str, range(n)))
    return Column("y", "binary" if n == 2 else "nominal", levels=levels, codes=tuple(range(n)))


def plain(labels):
    return Weighting.plain(labels, labels.max() + 1, np.ones(len(labels)))


def test_with_certain_labels_the_tests_are_welchs_and_pearsons():
    rng = np.random.default_rng(0)
    labels = rng.choice(3, 90, p=[0.5, 0.3, 0.2])
    values = rng.normal(0.3 * labels, 1 + labels)
    found, groups = compare(SCORE, values, plain(labels)), [values[labels == c] for c in range(3)]
    assert found.errors == pytest.approx([stats.sem(group) for group in groups])
    assert found.pvalue == pytest.approx(stats.f_oneway(*groups, equal_var=False).pvalue)
    welch, pair = stats.ttest_ind(groups[1], groups[0], equal_var=False), found.contrasts[0]
    assert pair.pvalue == pytest.approx(1 - (1 - welch.pvalue) ** 3)
    assert pair.interval == pytest.approx(tuple(welch.confidence_interval(0.95 ** (1 / 3))))

    answers = rng.choice(4, 90) * 1.0
    found, table = compare(categories(4), answers, plain(labels)), pd.crosstab(labels, answers)
    assert found.pvalue == pytest.approx(stats.chi2_contingency(table).pvalue)
    wilson = stats.binomtest(table.iloc[1, 2], table.iloc[1].sum()).proportion_ci(method="wilson")
    assert (found.lower[1, 2], found.upper[1, 2]) == pytest.approx(tuple(wilson))


def test_the_correction_agrees_with_stepmix():
    # StepMix 3.0.0: n_steps=3, correction="BCH", assignment="modal", measurement="binary"
    rng = np.random.default_rng(0)
    groups = (rng.random(600) < 0.4) * 1
    items = pd.DataFrame(rng.random((600, 6)) < 0.3 + 0.42 * groups[:, None]).add_prefix("q") * 1
    y = groups + rng.standard_normal(600)
    table = items.assign(y=y, high=y > 0.8)
    found = tc.classes(table, k=2, starts=5, blrt=False, outcomes=["y", "high"])
    assert found.outcomes["y"].means == pytest.approx([0.05501, 1.10851], abs=0.002)
    assert found.outcomes["high"].means == pytest.approx([0.23377, 0.60910], abs=0.001)
    assert np.ptp(found.outcomes["y"].plain_means) < 0.85 and 0.1 < found.misplaced < 0.2


@pytest.mark.parametrize("cluster", ["valley-mixture", "kmeans"])
def test_the_correction_undoes_what_a_clusterer_misplaces(cohort, cluster):
    table, groups = cohort(n=3000, delta=2.3, share=0.3)
    table["y"] = groups + 0.1 * np.random.default_rng(0).standard_normal(len(table))
    found = tc.analyze(table, pipeline=TWO.replace(cluster=cluster), outcomes="y", resamples=0)
    outcome = found.outcomes["y"]
    assert np.ptp(outcome.plain_means) < 0.78
    assert np.ptp(outcome.means) == pytest.approx(1, abs=0.08)
    wrong = np.mean(found.labels != groups)
    assert found.misplaced == pytest.approx(min(wrong, 1 - wrong), abs=0.025)


def test_intervals_cover_and_the_test_holds_its_level():
    """With the true probabilities, of which one in eight points to the wrong group."""
    rng, covered, rejected = np.random.default_rng(0), [], []
    for _ in range(400):
        groups = rng.integers(2, size=300)
        second = 1 / (1 + np.exp(-2.3 * rng.normal(2.3 * (groups - 0.5))))
        chances = Probabilities(np.column_stack([1 - second, second]))
        weighting = Weighting.of((second > 0.5) * 1, chances, rng.uniform(0.3, 2, 300), rng)
        low, high = compare(SCORE, rng.normal(groups), weighting).contrasts[0].interval
        covered.append(low < 1 < high)
        rejected.append(compare(categories(3), rng.choice(3, 300) * 1.0, weighting).pvalue < 0.05)
    assert 0.93 <= np.mean(covered) <= 0.975 and 0.025 <= np.mean(rejected) <= 0.075


def test_errors_carry_the_uncertainty_of_the_classes():
    """An outcome that is the group itself has no noise but that of the classes."""
    rng, model, found = np.random.default_rng(0), Form("tied-diagonal"), []
    for _ in range(30):
        groups = rng.integers(2, size=300)
        values = rng.normal(2.6 * groups)[:, None]
        classes, rows = ClassModel(model, values, (SCORE,)), np.arange(300)
        chances = classes.fitted(np.eye(2)[groups], np.ones(300), rows).memberships
        labels, each = chances.argmax(axis=1), []
        for source in (classes, None):
            weighting = Weighting.of(labels, Probabilities(chances, source), np.ones(300), rng)
            outcome = compare(SCORE, groups * 1.0, weighting)
            each.append((outcome.means - [0, 1]) / outcome.errors)
        found.append(each)
    carried, ignored = np.sqrt(np.mean(np.square(found), axis=(0, 2)))
    assert 0.75 < carried < 1.25 < ignored


def test_a_share_of_none_keeps_its_interval_when_a_trace_leaks_in():
    labels, rng = np.arange(105) % 3, np.random.default_rng(0)
    chances = np.eye(3)[labels]
    chances[:2] = [[1 - 1e-4, 1e-4, 0], [0, 1 - 1e-4, 1e-4]]
    weighting = Weighting.of(labels, Probabilities(chances), np.ones(105), rng)
    found = compare(categories(2), (labels == 2) * (np.arange(105) % 2.0), weighting)
    wilson = stats.binomtest(0, 35).proportion_ci(method="wilson").high
    assert found.upper[:2] == pytest.approx([wilson, wilson], abs=0.001)


def test_case_weights_apply(patients):
    weights = np.where(patients["bmi"] > 26, 3.0, 1.0)
    data = tc.read(patients.assign(w=weights), columns=FEATURES, case_weight="w")
    found = tc.analyze(data, outcomes="bmi", resamples=0)
    each = [found.labels == c for c in range(2)]
    expected = [np.average(patients["bmi"][rows], weights=weights[rows]) for rows in each]
    assert found.outcomes["bmi"].means == pytest.approx(expected, abs=0.02)


def test_a_frequency_counts_as_so_many_rows(patients):
    table = patients[[*FEATURES, "bmi"]].assign(n=1 + np.arange(len(patients)) % 3)
    options = {"k": 2, "starts": 2, "blrt": False, "outcomes": "bmi"}
    short = tc.classes(tc.read(table, frequency="n"), **options)
    long = tc.classes(table.loc[table.index.repeat(table["n"])].drop(columns="n"), **options)
    assert short.outcomes["bmi"].errors == pytest.approx(long.outcomes["bmi"].errors, rel=1e-3)
    assert short.table1().equals(long.table1())


def test_an_outcome_has_no_say_in_the_clusters(patients):
    table = patients[FEATURES].assign(y=patients["bmi"].where(np.arange(len(patients)) % 3 > 0))
    found = tc.analyze(tc.read(table, incomplete="drop"), outcomes="y", resamples=0)
    assert found.data.columns == tuple(FEATURES) and found.outcomes["y"].n_missing == 80
    assert np.array_equal(found.labels, tc.analyze(table[FEATURES], resamples=0).labels)


def test_the_clusters_add_only_where_the_outcome_follows_them(cohort):
    table, groups = cohort(n=600, delta=4)
    noise = np.random.default_rng(0).standard_normal((3, 600))
    table = table.assign(step=4 * groups + noise[0], slope=table["crp"] + noise[1], noise=noise[2])
    found = tc.analyze(table, outcomes="step,slope,noise", resamples=0)
    step, slope, nothing = (one.added_value for one in found.outcomes.values())
    assert (step.winner, step.adds, step.graded) == ("clusters", True, False)
    assert (slope.winner, slope.adds, slope.graded) == ("features", False, True)
    assert slope.features == pytest.approx(2 / 3, abs=0.05) and not nothing.predicts
    assert "features go with slope within a cluster" in " ".join(str(found).split())


def test_segments_of_a_continuum_are_not_corrected_for_groups_that_are_not_there(cohort):
    table, _ = cohort(n=500, delta=0)
    trait = np.random.default_rng(1).standard_normal(500)
    table = table[FEATURES].add(trait, axis=0)
    found = tc.analyze(table.assign(y=trait), pipeline=TWO, outcomes="y", resamples=0)
    expected = [trait[found.labels == c].mean() for c in range(2)]
    assert found.segments and found.outcomes["y"].means == pytest.approx(expected)


@pytest.mark.parametrize(
    ("values", "sentence"),
    [
        (lambda table: 3.0, "it has the same value in every row"),
        (lambda table: np.nan, "it has no values"),
        (lambda table: table["bmi"].where(table["crp"] < -1), "too few values in cluster 1"),
        (lambda table: table["bmi"].where(table.index > 9), "leaves out 10 rows with no value"),
        (lambda table: [f"note {i}" for i in table.index], "it has too many categories"),
        (lambda table: (table.index == 0) * 1, "so small that the p-value is rough"),
        (lambda table: (table["crp"] + table["eos"] + table["fev"] > 4.5) * 1, "differs between"),
    ],
)
def test_an_awkward_outcome_gets_a_sentence_and_no_nan(patients, values, sentence):
    found = tc.analyze(patients[FEATURES].assign(y=values(patients)), outcomes="y", resamples=0)
    text = " ".join(str(found.details()).split())
    assert sentence in text and not re.search(r"\b(nan|inf)\b", text, re.I)
    outcome = found.outcomes["y"]
    assert np.isfinite([outcome.means, outcome.errors, outcome.lower, outcome.upper]).all()
    json.dumps(found.to_dict(), allow_nan=False)


def test_without_clusters_nothing_is_compared(cohort):
    table = cohort(delta=0)[0].assign(y=np.arange(240.0) % 17, died=np.arange(240) % 2)
    found = tc.classes(table, k=1, outcomes="y", survival="y,died")
    assert found.outcomes["y"].problem == found.survival.problem == "no clusters"
    assert "y is not compared: there are no classes" in str(found)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"outcomes": "bmy"}, "Did you mean 'bmi'"),
        ({"outcomes": "bmi", "adjust": "bmi"}, "both a covariate and an outcome"),
        ({"outcomes": [*FEATURES, "bmi"]}, "none is left to cluster on"),
    ],
)
def test_wrong_columns_are_refused(patients, asked, message):
    with pytest.raises(tc.InputError, match=message):
        tc.analyze(patients[[*FEATURES, "bmi"]], **asked)


@given(st.integers(0, 1000), st.integers(2, 5), st.floats(1e-6, 1e6), st.floats(-1e3, 1e3))
def test_units_and_the_order_of_rows_do_not_matter(seed, k, unit, origin):
    rng = np.random.default_rng(seed)
    labels, values = np.arange(60) % k, rng.standard_normal(60)
    chances = 0.8 * np.eye(k)[labels] + 0.2 * rng.dirichlet(np.ones(k), 60)
    weighting = Weighting.of(labels, Probabilities(chances), rng.uniform(1, 2, 60), rng)
    order = rng.permutation(60)
    one = compare(SCORE, values, weighting)
    other = compare(SCORE, unit * (values[order] + origin), weighting.of_rows(order))
    assert other.means / unit - origin == pytest.approx(one.means, abs=1e-8)
    assert other.pvalue == pytest.approx(one.pvalue) and (one.lower < one.upper).all()
    assert all((x.pvalue < 0.05) == (np.prod(x.interval) > 0) for x in one.contrasts)
