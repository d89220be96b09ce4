"""Skew, missing cells and nominal features, on their way to the test and the clusterer."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import adjusted_rand_score

import tocluster as tc
from tocluster.clusterability.valley import valley_tests
from tocluster.clusterability.verdict import valleys_of
from tocluster.pipeline.run import Run
from tocluster.preparation.encoding import Encoding, indicators
from tocluster.preparation.prepared import Prepared, redrawn, together
from tocluster.preparation.skew import logarithms, transformed
from tocluster.table.schema import Column


def unskewed(column):
    each = logarithms(column[:, None], lambda j: True)
    return transformed(column[:, None], each)[:, 0], each


@given(st.integers(0, 1000), st.sampled_from([-1e6, -1, 1e-9, 3]), st.floats(-100, 100))
def test_a_lognormal_comes_out_normal_in_any_unit_and_can_be_undone(seed, unit, origin):
    normal = np.random.default_rng(seed).normal(size=1000)
    values = (np.exp(1.2 * normal) + origin) * unit
    found, [logarithm] = unskewed(values)
    assert abs(np.corrcoef(found, normal)[0, 1]) > 0.98
    assert (found.argsort() == values.argsort()).all()
    assert logarithm.undo(found) == pytest.approx(values, abs=1e-9 * abs(unit))


@pytest.mark.parametrize("share", [0.02, 0.1, 0.25, 0.4, 0.5])
def test_a_second_group_is_no_skew(share):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(300, 200)) + 8 * (rng.random((300, 200)) < share)
    assert len(logarithms(values, lambda j: True)) <= 4


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: np.exp(4 + rng.normal(size=800)) * (rng.random(800) > 0.4),
        lambda rng: rng.gamma(0.3, size=800),
        lambda rng: rng.gamma(0.1, size=800),
        lambda rng: 1.0 * rng.negative_binomial(0.5, 0.02, 800),
    ],
)
def test_the_logarithm_opens_no_gap_above_the_floor(draw):
    rng = np.random.default_rng(0)
    assert sum(tc.check(draw(rng)[:, None]).clusterable for _ in range(20)) <= 2


def test_lognormal_groups_are_found_and_described_by_medians_in_the_users_units():
    rng, truth = np.random.default_rng(0), np.arange(300) % 3
    frame = pd.DataFrame(np.exp(rng.normal(size=(300, 3)) + 5 * np.eye(3)[truth]), columns=[*"abc"])
    found = tc.analyze(frame, resamples=0)
    assert adjusted_rand_score(truth, found.labels) > 0.95
    assert found.verdict.preparation.transformed == ("a", "b", "c")
    medians = frame["a"].groupby(found.labels).median().tolist()
    assert found.profiles.quartiles["a"][:, 1] == pytest.approx(medians)
    assert "a, median (quartiles)" in found.details()
    assert "Strong skew was taken out of a," in str(found)
    assert tc.check(frame, transform=False).preparation.transformed == ()


@pytest.mark.parametrize("width", [3, 150])
def test_draws_follow_the_conditional_distribution(width):
    rng = np.random.default_rng(0)
    values = 0.8 * rng.normal(size=(2000, 1)) + 0.6 * rng.normal(size=(2000, width))
    lost = values[:, 0] + rng.normal(size=2000) > 0.6  # at random, given the first feature
    holed = np.where(lost[:, None] & (np.arange(width) == 1), np.nan, values)
    filled = Prepared(holed, None, 0).filled
    assert (filled[~lost] == values[~lost]).all()
    assert stats.ks_2samp(filled[lost, 1], values[lost, 1]).statistic < 0.1
    assert np.corrcoef(filled.T)[1, 2] == pytest.approx(np.corrcoef(values.T)[1, 2], abs=0.03)


def test_draws_stay_out_of_the_gap_between_groups_and_on_an_items_levels():
    rng, group = np.random.default_rng(0), np.arange(400) % 2
    values = np.c_[rng.normal(size=(400, 2)) + 20 * group[:, None], rng.integers(1, 6, 400)]
    holed = np.where(np.arange(400)[:, None] % 5 == np.arange(3), np.nan, values)
    filled = Prepared(holed, None, 0).filled
    assert np.abs(filled[:, :2] - 20 * group[:, None]).max() < 7
    assert set(filled[:, 2]) == {1, 2, 3, 4, 5}
    order = rng.permutation(400)
    assert Prepared(holed[order], None, 0).filled == pytest.approx(filled[order])


def holed_stack(width):
    """One group, two, items, a complete set and an empty row; the last feature has three codes."""
    rng = np.random.default_rng(1)
    stack = rng.normal(size=(5, 60, width))
    stack[1:, ::2] += 5
    stack[2], stack[..., -1] = (stack[2] / 2).round(), rng.integers(3, size=(5, 60))
    stack[4, 0] = np.nan
    stack[rng.random(stack.shape) < np.array([0.3, 0.1, 0.2, 0, 0.05])[:, None, None]] = np.nan
    return stack


@pytest.mark.parametrize(("width", "nominal"), [(4, False), (4, True), (1, True), (30, True)])
def test_tables_that_are_filled_together_get_the_draws_that_each_gets_alone(width, nominal):
    codes = Column("c", "nominal", levels=tuple("abc"), codes=(0.0, 1.0, 2.0))
    features = (*[Column("x", "continuous")] * (width - 1), codes) if nominal else None
    tables, alone = ([Prepared(x, features, 7) for x in holed_stack(width)] for _ in range(2))
    for table, own in zip(together(tables), alone, strict=True):
        assert table.numbers == pytest.approx(own.numbers, abs=1e-6)
    del tables[3], alone[3]
    for other, own in zip(redrawn(tables, 1), alone, strict=True):
        assert other == pytest.approx(redrawn([own], 1)[0], abs=1e-6)
        assert (other != own.numbers).any()


def test_a_stacks_incomplete_rows_are_placed_by_each_sets_own_model():
    run = Run(tc.Pipeline(), holed_stack(4), 0)
    for s, values in enumerate(run.stack):
        assert (run.labels[s] == run.placing(s, run.choice[s]).place(values)[0]).all()


@pytest.mark.parametrize("name", ["missing10.csv", "missing_one_group.csv"])
def test_groups_with_gaps_come_back_whole(fixtures, name):
    found = tc.analyze(fixtures / "inputs" / name, resamples=0)
    truth = pd.read_csv(fixtures / "inputs" / name)["truth"]
    assert adjusted_rand_score(truth, found.labels) > 0.98 and "missing at random" in str(found)
    uneven = found.uneven_gaps
    assert (uneven and uneven.features) == (("v1",) if "one_group" in name else None)
    assert found.descriptors.shares["truth"].max(axis=1) == pytest.approx(1, abs=0.01)


def test_categories_make_the_groups_and_are_described_in_percent(fixtures):
    found = tc.analyze(fixtures / "inputs" / "mixed.csv", resamples=0)
    assert [cluster.size for cluster in found.clusters] == pytest.approx([200, 200], abs=4)
    frame = pd.read_csv(fixtures / "inputs" / "mixed.csv")
    expected = pd.crosstab(found.labels, frame["q1"], normalize="index")
    levels = list(found.profiles.columns[2].levels)
    assert found.profiles.shares["q1"] == pytest.approx(expected[levels].to_numpy())


def test_a_nominal_features_categories_are_equally_far_apart_with_variance_one():
    data = tc.read(pd.DataFrame({"a": [*"xxxyyzww"], "b": [*"pqpqpqrr"]}))
    numbers = Encoding(indicators(data.values, data.features)[:1]).apply(data.values)
    own = np.delete(numbers, 1, axis=1)
    distances = np.linalg.norm(own[[0, 3, 5], None] - own[[6]], axis=2)
    assert np.ptp(distances) < 1e-12 and own.var(axis=0).sum() == pytest.approx(1)


def test_principal_components_are_not_standardised_again():
    rng, group = np.random.default_rng(0), np.arange(200) % 2
    scores = rng.normal(size=(200, 6)) * [1, 0.5, 0.4, 0.3, 0.2, 0.1]
    scores[:, 0] += 8 * group - 4
    frame = pd.DataFrame(scores, columns=[f"PC{i}" for i in range(1, 7)])
    assert tc.analyze(frame, resamples=0).pipeline.scale is False
    assert tc.analyze(frame.add_prefix("lab "), resamples=0).pipeline.scale is True


def test_one_column_that_carries_the_verdict_is_named_in_the_headline():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(200, 3)), columns=["a", "b", "k7"])
    frame["k7"] = np.where(np.arange(200) % 2, 1e5, 9e5) + 1e4 * frame["k7"]
    found = tc.analyze(frame, resamples=0)
    assert found.verdict.sole_features.pvalue_without == tc.check(frame[["a", "b"]]).pvalue
    assert str(found).startswith("The rows split on one column alone, 'k7'")
    assert tc.check("example:faithful").sole_features is None


@pytest.mark.parametrize(
    ("draws", "pvalue"),
    [([0.01, 1, 0.6], 0.6), ([0.01, 1, 0.02], 0.02), ([0.03, 0.001], 0.03), ([1e-9], 1e-9)],
)
def test_a_faint_valley_must_come_back_in_another_draw(draws, pvalue, monkeypatch):
    rng, seen = np.random.default_rng(1), []
    values = rng.normal(size=(80, 3)) + 9 * (np.arange(80) % 2)[:, None]
    table = Prepared(np.where(rng.random(values.shape) < 0.1, np.nan, values), None, 0)

    def scripted(numbers, **options):
        seen.append(numbers.tobytes())
        return [replace(valley_tests(numbers, **options)[0], pvalue=draws[len(seen) - 1])]

    monkeypatch.setattr("tocluster.clusterability.verdict.valley_tests", scripted)
    assert valleys_of([table], None, rng)[0].pvalue == pvalue and len(set(seen)) == len(draws)
