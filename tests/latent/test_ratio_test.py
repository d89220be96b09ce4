"""The bootstrap likelihood-ratio test."""

import numpy as np
import pytest

import tocluster as tc
from tocluster.models.mixture import Form
from tocluster.models.mixture.cases import Cases
from tocluster.models.mixture.series import Series, sequential
from tocluster.pipeline.run import Run

PIPELINE = tc.Pipeline(cluster="classes", rule="blrt", k=range(2, 5), starts=4)


@pytest.mark.parametrize("df", [2, 8, 100])
def test_stopping_early_keeps_each_pvalue_true_to_its_level(df):
    draws = np.random.default_rng(0).chisquare(df, (10_000, 100)).tolist()
    tests = [sequential(own[0], own[1:], 99) for own in draws]
    pvalues = np.array([test.pvalue for test in tests])
    for level in (0.01, 0.05, 0.25):
        assert (pvalues <= level).mean() == pytest.approx(level, abs=3 * (level / 10_000) ** 0.5)
    assert np.mean([test.draws for test in tests]) < 25
    assert sequential(10 * df + 50, draws[0], 99).draws == 10


def test_under_one_class_the_pvalues_are_uniform():
    rng, pvalues = np.random.default_rng(0), []
    for seed in range(60):
        series = Series.fit(Cases.of(rng.normal(size=(60, 2))), Form("tied-diagonal"), 2, 4, rng)
        pvalues.append(series.test(2, seed, draws=19).pvalue)
    assert np.mean(pvalues) == pytest.approx(0.525, abs=0.1)
    assert np.mean(np.array(pvalues) <= 0.05) <= 0.12


def test_bootstrap_samples_keep_the_missing_cells_and_the_weights():
    rng = np.random.default_rng(0)
    values = np.where(rng.random((50, 3)) < [0, 0.2, 0.6], np.nan, rng.normal(size=(50, 3)))
    cases = Cases.of(values, None, rng.random(50), np.full(50, 2.0))
    drawn = cases.redrawn(Series.fit(cases, Form(), 1, 1, rng).fits[0].mixture, 1000, rng)
    assert (
        np.isnan(drawn.values).sum(axis=0).tolist() == (2 * np.isnan(values).sum(axis=0)).tolist()
    )
    np.testing.assert_allclose(drawn.weights, cases.weights.repeat(2))


def test_as_a_rule_it_decides_and_counts():
    rng = np.random.default_rng(0)
    stack = rng.normal(size=(2, 150, 3))
    stack[1] += 4 * np.eye(3)[np.arange(150) % 3]
    run = Run(PIPELINE, stack, 0)
    assert run.decisions.detected.tolist() == [False, True] and run.k[1] == 3
    assert Run(PIPELINE.replace(cluster="kmeans"), stack, 0).decisions.detected.tolist() == [0, 1]
    known = Run(PIPELINE, stack, 0, nulls={2: np.zeros(99), 3: np.full(99, 1e9)})
    assert known.decisions.detected.all() and known.k[1] == 2
