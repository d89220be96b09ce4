"""Survival by cluster, against R, scipy and the truth."""

import re
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import tocluster as tc
from tocluster.followup.probabilities import Probabilities
from tocluster.followup.survival import RiskSets, Survival, compare_survival, log_rank, proportional
from tocluster.followup.weights import Weighting

FEATURES = ["crp", "eos", "fev", "ige"]
NAMED = Survival(time="t", event="e")


def followed(rng, hazards):
    lives, ends = rng.exponential(1 / hazards), rng.uniform(0, 3, len(hazards))
    return np.minimum(lives, ends), (lives < ends) * 1.0


def test_the_figures_are_those_of_rs_survival_package():
    # Version 3.8.3: survdiff, and coxph(robust = TRUE) with intervals at 0.95^(1/3).
    rng = np.random.default_rng(0)
    labels, weights = np.arange(150) % 3, rng.uniform(0.3, 3, 150)
    times, events = followed(rng, 1.0 + labels / 2)
    theirs = [
        (np.ones(150), 6.1739769e-4, [2.1986452, 1.2335807, 3.9187067], [9, 5, 5]),
        (weights, 5.3772699e-4, [2.2573360, 1.2026803, 4.2368417], None),
    ]
    for cases, pvalue, ratio, medians in theirs:
        weighting = Weighting.plain(labels, 3, cases)
        found = compare_survival(NAMED, np.ceil(10 * times), events, weighting)
        assert found.pvalue == pytest.approx(pvalue, rel=1e-5)
        assert [found.contrasts[0].estimate, *found.contrasts[0].interval] == pytest.approx(ratio)
        assert medians in (None, [curve.median for curve in found.curves])


def test_the_curves_and_their_test_are_scipys(patients):
    table = patients[[*FEATURES, "months", "died", "admitted"]]
    result = tc.analyze(table, labels="admitted", survival=("months", "died"), resamples=0)
    found, groups = result.survival, [table[result.labels == c] for c in range(2)]
    samples = [stats.CensoredData.right_censored(x["months"], x["died"] == 0) for x in groups]
    assert found.pvalue == pytest.approx(stats.logrank(*samples).pvalue)
    for curve, sample, group, at_risk in zip(
        found.curves, samples, groups, found.at_risk, strict=True
    ):
        peer, at = stats.ecdf(sample).sf, curve.times[1:][curve.survival[1:] > 0]
        with warnings.catch_warnings(action="ignore"):  # it has no interval where a curve is at 0
            limits = peer.confidence_interval(method="log-log")
        expected = np.transpose([x.evaluate(at) for x in (peer, limits.low, limits.high)])
        assert np.array([curve.at(time) for time in at]) == pytest.approx(expected)
        assert at_risk[1] == np.sum(group["months"] >= found.ticks[1])


def test_a_time_that_differs_within_a_subject_is_refused(patients):
    visits = pd.concat([patients, patients.assign(crp=patients["crp"] + 0.1)])
    visits = visits[[*FEATURES, "months", "died"]].reset_index(names="patient")
    found = tc.analyze(tc.read(visits, subject="patient"), survival="months,died", resamples=0)
    assert sum(found.survival.events) == patients["died"].sum()
    visits.loc[0, "months"] += 1
    with pytest.raises(tc.InputError, match="differs between the rows of one subject"):
        tc.analyze(tc.read(visits, subject="patient"), survival="months,died")


def test_misplaced_rows_are_allowed_for():
    rng = np.random.default_rng(0)
    groups = rng.integers(2, size=20_000)
    second = 1 / (1 + np.exp(-2.3 * rng.normal(2.3 * (groups - 0.5))))
    chances = Probabilities(np.column_stack([1 - second, second]))
    weighting = Weighting.of((second > 0.5) * 1, chances, np.ones(len(groups)), rng)
    found = compare_survival(NAMED, *followed(rng, 0.5 * 3.0**groups), weighting)
    assert found.contrasts[0].estimate == pytest.approx(3, rel=0.05)
    assert found.plain_contrasts[0].estimate < 2.4
    assert [x.at(1)[0] for x in found.curves] == pytest.approx(np.exp([-0.5, -1.5]), abs=0.015)


def test_the_tests_hold_their_level_and_crossing_curves_are_noticed():
    rng, labels, pvalues = np.random.default_rng(0), np.arange(240) % 3, []
    for _ in range(200):
        weighting = Weighting.plain(labels, 3, rng.uniform(0.5, 2, 240))
        alike, apart = (followed(rng, x) for x in (np.ones(240), 1.0 + labels))
        alike, apart = (RiskSets(times, events > 0) for times, events in (alike, apart))
        pvalues.append([log_rank(alike, weighting), proportional(apart, weighting)])
    assert np.mean(np.array(pvalues) < 0.05, axis=0) == pytest.approx([0.05, 0.05], abs=0.035)
    crossing = compare_survival(NAMED, rng.weibull(0.7 + labels), np.ones(240), weighting)
    assert crossing.proportional_pvalue < 0.001


@pytest.mark.parametrize(
    ("censored", "event", "typed"),
    [
        (1, 2, "e"),
        ("living", "deceased", "e"),
        (False, True, "e"),
        ("b", "a", "e=a"),
        (1, 0, "e=0"),
    ],
)
def test_the_event_is_known_by_convention_or_by_name(patients, censored, event, typed):
    table = patients[[*FEATURES, "months"]].assign(e=np.where(patients["died"], event, censored))
    found = tc.analyze(table, survival=("months", typed), resamples=0)
    assert sum(found.survival.events) == patients["died"].sum()


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("months,drug", "Say which of them means the event"),
        ("months,died=2", "has the values '0' and '1'"),
        ("died,months", "Say which of them means the event"),
        ("crp,died", "numbers from 0 up"),
        ("drug,died", "numbers from 0 up"),
        ("months", "a time and an event"),
    ],
)
def test_a_doubtful_time_or_event_is_refused(patients, typed, message):
    with pytest.raises(tc.InputError, match=message):
        tc.analyze(patients, survival=typed)


@pytest.mark.parametrize(
    ("events", "sentence"),
    [
        (lambda table: 0, "no row has the event"),
        (lambda table: table["died"] * (table["crp"] < -0.5), "no events in cluster 1"),
        (lambda table: table["died"].where(table.index > 4), "leaves out 5 rows"),
        (lambda table: 1, "the hazard ratio is"),
    ],
)
def test_awkward_events_get_a_sentence_and_no_nan(patients, events, sentence):
    table = patients[[*FEATURES, "months"]].assign(died=events(patients))
    found = tc.analyze(table, survival="months,died", resamples=0)
    text = " ".join(str(found.details()).split())
    assert sentence in text and not re.search(r"\b(nan|inf)\b", text, re.I)
    assert all(np.isfinite([x.survival, x.lower, x.upper]).all() for x in found.survival.curves)
