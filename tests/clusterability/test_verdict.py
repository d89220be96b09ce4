import json

import numpy as np
import pandas as pd
import pytest

import tocluster as tc
from tocluster.reporting import present


def words(result):
    return " ".join(repr(result).split())


def with_distant_rows(count):
    values = np.random.default_rng(0).normal(size=(120, 3))
    values[:count] = values[:count] / 3 + 9
    return values


def test_a_yes_comes_with_its_evidence():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.normal(size=(1000, 3)), columns=["age", "marker", "weight"])
    frame.loc[:299, "marker"] += 5
    verdict = tc.check(frame)
    evidence = verdict.evidence
    assert sorted(evidence.sizes) == pytest.approx([300, 700], abs=8)
    assert evidence.separation == pytest.approx(5, abs=0.25)
    [carrier] = evidence.features
    assert carrier.name == "marker"
    assert sorted(carrier.means) == pytest.approx([0, 5], abs=0.15)
    assert abs(carrier.difference) == pytest.approx(5, abs=0.3)
    assert words(verdict).startswith("The rows split on one column alone, 'marker'")
    assert verdict.plot().axes[0].get_title("left").startswith("A valley between groups")


def test_the_separation_of_overlapping_groups_is_not_that_of_a_cut():
    values = np.random.default_rng(2).normal(size=6000) + np.repeat([0, 3], 3000)
    assert tc.check(values).evidence.separation == pytest.approx(3, abs=0.12)


def test_a_no_is_no_evidence():
    verdict = tc.check(np.random.default_rng(3).normal(size=(100, 3)))
    assert (verdict.clusterable, verdict.evidence, verdict.too_few_rows) == (False, None, False)
    assert words(verdict).startswith("No evidence of separated groups")


@pytest.mark.parametrize(("rows", "min_group"), [(9, None), (30, 16)])
def test_too_few_rows_is_said_in_those_words(rows, min_group):
    values = np.random.default_rng(4).normal(size=(rows, 2))
    values[::2] += 50
    verdict = tc.check(values, min_group=min_group)
    assert (verdict.too_few_rows, verdict.pvalue) == (True, 1)
    assert words(verdict).startswith("Too few rows to tell")


@pytest.mark.parametrize("count", [1, 3])
def test_a_few_distant_rows_are_outliers_unless_the_user_says_otherwise(count):
    default = tc.check(with_distant_rows(count))
    assert not default.clusterable
    assert default.outlier_rows == tuple(range(1, count + 1))
    small = tc.check(with_distant_rows(count), min_group=count)
    assert sorted(small.evidence.sizes) == [count, 120 - count]
    assert small.outlier_rows == ()
    assert not tc.check(with_distant_rows(count), min_group=count + 1).clusterable


@pytest.mark.parametrize("min_group", [20, 0.15])
def test_a_group_under_min_group_is_outliers(min_group):
    assert tc.check(with_distant_rows(12)).clusterable
    verdict = tc.check(with_distant_rows(12), min_group=min_group)
    assert not verdict.clusterable
    assert verdict.outlier_rows == tuple(range(1, 13))


def test_outliers_are_numbered_as_in_the_table():
    frame = pd.DataFrame(with_distant_rows(1)[::-1])
    frame.iloc[5, 0] = np.nan
    assert tc.check(frame).outlier_rows == (120,)


@pytest.mark.parametrize(
    "options", [{"alpha": 0}, {"min_group": 0}, {"min_group": 0.6}, {"min_group": 2.5}, {"rng": -1}]
)
def test_bad_options_are_named(options):
    with pytest.raises(tc.InputError, match=next(iter(options))):
        tc.check(with_distant_rows(0), **options)


def test_every_kind_of_view_is_worded_drawn_and_saved():
    rng = np.random.default_rng(5)
    angle = rng.uniform(0, 2 * np.pi, 300)
    round_ = np.c_[np.cos(angle), np.sin(angle)] + rng.normal(0, 0.05, (300, 2))
    verdicts = [
        tc.check(rng.normal(size=100) + np.repeat([0, 7], 50)),
        tc.check(np.repeat([1.0, 2, 3, 4, 5], [90, 15, 5, 15, 90])),
        tc.check(rng.normal(size=(200, 6)) + np.repeat([[0], [2.5]], 100, axis=0)),
        tc.check(round_ + np.where(round_[:, 1:] > 0, 0, [1, 0.5])),
        tc.check(np.vstack([round_[:80], 0.5 * round_[80:160]])),
        tc.check(with_distant_rows(2), min_group=1),
    ]
    views = ["feature", "item", "combination", "neighbours", "gap", "distant"]
    assert [verdict.valley.view for verdict in verdicts] == views
    for verdict in verdicts:
        assert "The clearest valley lies" in present.methods_of(verdict)[1].text
        bars = verdict.plot().axes[0].patches
        assert sum(bar.get_height() for bar in bars) == len(verdict.valley.scores)
        assert json.loads(json.dumps(verdict.to_dict(), allow_nan=False))["clusterable"]
