"""What analysts do to one group does not make it several."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tocluster as tc
from tocluster.clusterability.valley import valley_test
from tocluster.clusterability.valley.filled import regridded
from tocluster.clusterability.valley.recording import as_measured, find_recording
from tocluster.clusterability.valley.tally import Tally
from tocluster.table.schema import Column


def run(values, **options):
    return valley_test(1.0 * values, min_group=None, rng=np.random.default_rng(0), **options)


def rate(draw, runs):
    rng = np.random.default_rng(0)
    return np.mean([run(draw(rng)).pvalue <= 0.05 for _ in range(runs)])


def words(result):
    return " ".join(repr(result).split())


def trait(rng, n, p):
    return 0.7 * rng.normal(size=(n, 1)) + 0.7 * rng.normal(size=(n, p))


def items(rng, n, p, cuts=(-1.5, -0.5, 0.5, 1.5)):
    return 1.0 + np.digitize(trait(rng, n, p), cuts)


def filled(rng, values, share):
    lost = rng.random(values.shape) < share
    lost[0, 0] = True
    return np.where(lost, np.nanmean(np.where(lost, np.nan, values), axis=0), values)


def jittered(rng, values, sd):
    return values + rng.normal(0, sd, values.shape)


def by_site(values, sites):
    parts = np.array_split(values, sites)
    return np.vstack([(part - part.mean(axis=0)) / part.std(axis=0) for part in parts])


def log_normalised(rng, n, p):
    counts = rng.poisson(rng.lognormal(0.5, 1, p) * rng.gamma(3, 1 / 3, (n, p)))
    return np.log1p(1e4 * counts / counts.sum(axis=1, keepdims=True))


def spending(rng, n, p):
    return np.log1p(np.exp(5 + trait(rng, n, p)) * (rng.random((n, p)) > 0.4))


def blobs(rng, centres, each):
    return jittered(rng, np.repeat(np.asarray(centres, float), each, axis=0), 1)


ONE_GROUP = {
    "one filled cell": lambda r: filled(r, items(r, 200, 5), 0),
    "filled yes or no": lambda r: filled(r, items(r, 200, 8, [0]), 0.06).round(2),
    "filled rounded scores": lambda r: filled(r, (3 * trait(r, 800, 1)).round(), 0.05),
    "jittered": lambda r: jittered(r, items(r, 200, 6), 0.1),
    "softly jittered": lambda r: jittered(r, items(r, 500, 6), 0.24),
    "jittered yes or no": lambda r: jittered(r, items(r, 200, 8, [0.6]), 0.1),
    "by site": lambda r: by_site(items(r, 300, 6), 4),
    "yes or no by site": lambda r: by_site(items(r, 300, 8, [0.4]), 3),
    "centred by row": lambda r: (x := items(r, 300, 12, [0])) - x.mean(axis=1, keepdims=True),
    "log-normalised": lambda r: log_normalised(r, 300, 30),
    "logged with zeros": lambda r: spending(r, 300, 3),
    "triplicates": lambda r: jittered(r, np.repeat(trait(r, 20, 5), 3, axis=0), 0.1),
}


@pytest.mark.parametrize("name", ONE_GROUP)
def test_preparing_one_group_opens_no_valley(name):
    assert rate(ONE_GROUP[name], 8) <= 0.25


LOOK_ALIKES = {
    "a grid of blobs": lambda r: blobs(r, 8 * np.argwhere(np.ones((5, 5))), 20),
    "blobs on a line": lambda r: blobs(r, np.outer(np.arange(8), [6, 6]), 25),
    "a group for each feature": lambda r: blobs(r, 7 * np.eye(20), 25),
    "two groups in every feature": lambda r: blobs(r, np.outer([0, 4], np.ones(60)), 50),
    "two telling features of many": lambda r: blobs(r, 5.7 * np.eye(2, 200), 60),
    "four groups of five": lambda r: blobs(r, 3 * np.repeat(np.eye(4, 10), 100, axis=1), 5),
}


@pytest.mark.parametrize("name", LOOK_ALIKES)
def test_groups_are_neither_combs_nor_copies(name):
    rng = np.random.default_rng(1)
    values = LOOK_ALIKES[name](rng)
    recording = find_recording(values, rng)
    assert (recording.blurred, recording.filled, recording.copies) == ((), (), 0)
    assert run(values).pvalue < 0.05


def test_jittered_items_get_their_answers_back():
    rng = np.random.default_rng(2)
    answers = items(rng, 300, 6)
    recording = find_recording(jittered(rng, answers, 0.1), rng)
    assert recording.blurred == tuple(range(6))
    assert recording.values == pytest.approx(answers, abs=0.1)


def test_groups_survive_being_jittered():
    rng = np.random.default_rng(3)
    latent = blobs(rng, np.outer([-0.8, 0.8], np.ones(12)), 150)
    valley = run(jittered(rng, np.digitize(latent, [-1.5, -0.5, 0.5, 1.5]), 0.1))
    assert valley.blurred
    assert abs(valley.labels[:150].mean() - valley.labels[150:].mean()) > 0.9


def tally(counts, values):
    return Tally(counts[None], values[None], np.array([len(counts)]), counts.sum())


@given(st.floats(0.01, 3.99), st.integers(1, 60), st.floats(0.01, 100), st.floats(-1000, 1000))
def test_a_filled_value_goes_to_the_nearest_answer(value, times, unit, origin):
    if min(abs(value % 1 - edge) for edge in (0, 0.5, 1)) < 1e-3:
        value += 0.003
    levels, counts = np.append(np.arange(5.0), value), np.array([20, 70, 110, 70, 20, times])
    order = levels.argsort()
    moved = regridded(tally(counts[order], origin + unit * levels[order]))[0]
    assert (moved - origin) / unit == pytest.approx(levels[order].round(), abs=0.05)


@pytest.mark.parametrize("levels", [[1, 2, 3, 4, 5], [1, 2, 8, 9, 10], np.log([1, 2, 3, 4, 5])])
def test_answers_on_a_bent_or_broken_scale_are_not_filled_cells(levels):
    assert not regridded(tally(np.array([30, 70, 100, 70, 30]), np.asarray(levels, float)))


@pytest.mark.parametrize("times", [2, 3, 5])
def test_replicates_count_once(times):
    rng = np.random.default_rng(4)
    values = jittered(rng, np.repeat(rng.normal(size=(40, 8)), times, axis=0), 0.05)
    assert sorted(find_recording(values, rng).rows // times) == list(range(40))


def test_rounded_rows_are_no_replicates():
    rng = np.random.default_rng(5)
    assert find_recording((12 * rng.normal(size=(120, 2))).round(), rng).copies == 0


@pytest.mark.parametrize("columns", [2, 9])
def test_two_piles_of_identical_rows_are_two_groups(columns):
    values = np.repeat(np.random.default_rng(6).normal(size=(2, columns)), [30, 70], axis=0)
    verdict = tc.check(values)
    assert verdict.finding == "separated"
    assert sorted(verdict.evidence.sizes) == [30, 70]


def test_the_indicators_of_one_category_are_no_piles():
    values = np.repeat(np.eye(3), 50, axis=0)
    assert find_recording(values, np.random.default_rng(0)).piles is None


def test_a_declared_category_has_no_shape_of_its_own():
    values = np.repeat(np.arange(5), [90, 15, 5, 15, 90])[:, None]
    assert run(values).pvalue < 0.05
    assert run(values, features=(Column("ward", "nominal"),)).pvalue == 1


def test_untied_rows_are_measured_as_they_are():
    rng = np.random.default_rng(7)
    values = np.c_[rng.normal(size=200), items(rng, 200, 1)]
    measured = as_measured(values, rng)
    assert (measured[:, 0] == values[:, 0]).all()
    assert (np.diff(values[measured[:, 1].argsort(), 1]) >= 0).all()
    assert len(np.unique(measured[:, 1])) == 200


def test_the_output_names_what_was_undone():
    rng = np.random.default_rng(8)
    assert "a pile of rows at zero" in words(tc.check(spending(rng, 300, 3)))
    assert "jittered" in words(tc.check(ONE_GROUP["jittered"](rng)))
    assert "Some values of x1 lie between" in words(tc.check(ONE_GROUP["one filled cell"](rng)))
    frame = pd.DataFrame(items(rng, 200, 4), columns=list("abcd"))
    frame["score"] = frame.a + 2 * frame.b - frame.c
    assert "worked out from other features: score" in words(tc.check(frame))


@pytest.mark.parametrize(("count", "finding"), [(1, "undecided"), (3, "undecided"), (5, "none")])
def test_a_few_yes_or_no_items_decide_nothing(count, finding):
    verdict = tc.check(items(np.random.default_rng(9), 400, count, [0]))
    assert verdict.finding == finding
    assert words(verdict).startswith("Too few items" if finding == "undecided" else "No evidence")


def test_rows_that_could_never_reach_the_level_decide_nothing():
    values = np.random.default_rng(10).normal(size=(10, 2))
    assert tc.check(values).finding == "none"
    strict = tc.check(values, alpha=1e-6)
    assert strict.finding == "undecided"
    assert "Even two groups very far apart" in words(strict)
    assert not tc.check(values + 1000 * (np.arange(10) < 5)[:, None], alpha=1e-6).clusterable
