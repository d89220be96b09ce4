"""Distances of every kind, listed and binned, against scipy's."""

import tracemalloc

import diptest
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

import tocluster as tc
from tocluster.clusterability.published import pairs
from tocluster.clusterability.published.line import Line
from tocluster.clusterability.published.settings import AS_RECORDED, BINARY, GEOMETRIC
from tocluster.clusterability.published.silverman import critical_bandwidth

RAW = {"scale": False, "ties": "keep"}


def normal(*shape):
    return np.random.default_rng(0).normal(size=shape)


def shifted(values, rows, by):
    values[:rows] += by
    return values


LARGE = {
    "normal": lambda n: normal(n, 10),
    "one feature": lambda n: normal(n, 1),
    "many features": lambda n: normal(n, 100),
    "two groups": lambda n: shifted(normal(n, 10), n // 3, 2),
    "one far outlier": lambda n: shifted(normal(n, 10), 1, 1e6),
    "far from the origin": lambda n: normal(n, 3) + 1e9,
    "whole numbers": lambda n: normal(n, 4).round(),
}


@pytest.mark.parametrize("kind", LARGE)
def test_the_binned_dip_is_within_its_stated_bound(kind):
    values = LARGE[kind](pairs.MOST_LISTED + 100)
    binned, exact = pairs.euclidean_line(values), Line.of(pdist(values))
    dip, missed = binned.dip(), exact.dip().statistic - binned.dip().statistic
    assert binned.edges is not None and binned.n == exact.n
    assert -1e-9 <= missed <= min(dip.error + 1e-9, 1e-5)
    assert critical_bandwidth(binned) == pytest.approx(critical_bandwidth(exact), rel=0.004)


@pytest.mark.parametrize("kind", ["normal", "one far outlier"])
def test_ten_thousand_rows_take_little_memory_and_bound_the_error(kind):
    values = LARGE[kind](10_000)
    tc.modality_test(values[:1600])  # compiling takes memory too
    tracemalloc.start()
    result = tc.modality_test(values, **RAW)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.n_values == 49_995_000 and 0 < result.dip_error <= 1e-5 and peak < 100e6


@pytest.mark.parametrize(("n", "p"), [(1536, 3), (1537, 1), (1538, 32), (1539, 33)])
def test_each_pair_is_counted_once_in_its_own_bin(n, p):
    values = normal(n, p)
    line, exact = pairs.euclidean_line(values), np.sort(pdist(values))
    assert line.n == exact.size
    assert np.abs(np.cumsum(line.weights) - np.searchsorted(exact, line.edges[1:])).max() <= 1


def test_near_rows_keep_their_digits_beside_far_ones():
    values = shifted(normal(40, 3), 20, 1e8)
    assert pairs.euclidean_line(values).points == pytest.approx(np.sort(pdist(values)), rel=1e-9)


@pytest.mark.parametrize("metric", [m for m in (*GEOMETRIC, *AS_RECORDED) if m != "precomputed"])
def test_each_of_scipys_distances(metric):
    values = np.random.default_rng(0).gamma(2, size=(70, 16))
    values = (values > 1.5).astype(float) if metric in (*BINARY, "hamming") else values
    result = tc.modality_test(values, distance=metric, **RAW)
    assert result.line.points == pytest.approx(np.sort(pdist(values, metric)))


def test_other_distances_are_binned_too():
    values = normal(pairs.MOST_LISTED + 1, 2)
    result = tc.modality_test(values, distance="minkowski(3)", **RAW)
    exact = diptest.dipstat(pdist(values, "minkowski", p=3))
    assert result.dip_error and result.statistic == pytest.approx(exact, abs=result.dip_error)


def test_equal_shares_are_no_jensen_shannon_distance_apart():
    values = np.outer(np.arange(1, 40) * 0.7, [1, 3, 7]) + np.eye(39, 3)
    result = tc.modality_test(values, distance="jensenshannon", ties="keep")
    assert np.median(result.line.points) < 1e-7


def test_gower_by_hand():
    frame = pd.DataFrame({"size": [0.5, 1.5, 4.5, 2.5] * 3, "kind": ["a", "a", "b", None] * 3})
    result = tc.modality_test(frame, distance="gower", ties="keep")
    pairs_of_kinds = [0, 0.25 / 2, 2 / 2, 0.5, 1.75 / 2, 0.25, 0.5]
    assert set(result.line.points) == set(pairs_of_kinds) and result.features == ("kind",)
    without = tc.modality_test(tc.read(frame, exclude=["kind"]), distance="gower", ties="keep")
    assert without.features == ()


def test_a_matrix_gives_what_its_rows_give(tmp_path):
    values = shifted(normal(40, 3), 15, 3)
    expected, condensed = tc.modality_test(values, **RAW), pdist(values)
    names = [f"s{i}" for i in range(40)]
    frame = pd.DataFrame(squareform(condensed), index=names, columns=names)
    frame.to_csv(tmp_path / "d.csv")
    for matrix in condensed, frame.to_numpy(), frame, tc.read(tmp_path / "d.csv"):
        result = tc.modality_test(matrix, distance="precomputed")
        assert result.statistic == pytest.approx(expected.statistic) and not result.ties_spread


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d[:, :-1], "is square, but this one is 9 x 8"),
        (lambda d: 1 - d, "similarities"),
        (lambda d: -d, "negative"),
        (np.triu, "symmetric"),
        (lambda d: np.where(d > 2, np.nan, d), "missing"),
        (np.zeros_like, "all zeros"),
        (lambda d: d[:3, :3], "at least 4 rows"),
    ],
)
def test_what_is_no_distance_matrix_is_refused(change, message):
    with pytest.raises(tc.InputError, match=message):
        tc.modality_test(change(squareform(pdist(normal(9, 3)))), distance="precomputed")


@pytest.mark.parametrize(
    ("metric", "values", "message"),
    [
        ("jaccard", normal(9, 3), "0 or 1"),
        ("braycurtis", normal(9, 3), "negative"),
        ("braycurtis", np.eye(9, 4), "all zeros"),
        ("correlation", normal(9, 2), "at least 3 features"),
        ("mahalanobis", normal(9, 12), "more rows than features"),
        ("minkowski(0)", normal(9, 3), "from 1 to 99"),
    ],
)
def test_a_distance_that_does_not_suit_the_data_is_refused(metric, values, message):
    with pytest.raises(tc.InputError, match=message):
        tc.modality_test(values, distance=metric)


@pytest.mark.parametrize("metric", ["jaccard", "hamming", "braycurtis", "precomputed", "gower"])
def test_discrete_distances_alone_do_not_reject_but_groups_do(metric):
    rng = np.random.default_rng(0)

    def make(gap):
        side = np.arange(400)[:, None] % 2 == np.arange(20) % 2
        answers = (rng.random((400, 20)) < 0.5 + gap * (side - 0.5)).astype(float)
        if metric == "gower":
            return pd.DataFrame(np.where(answers, "red", "blue")).assign(x=rng.normal(size=400))
        return squareform(pdist(answers)) if metric == "precomputed" else answers

    one_group = make(0)
    assert tc.modality_test(one_group, distance=metric, ties="keep").pvalue < 0.001
    assert tc.modality_test(one_group, distance=metric).pvalue > 0.5
    assert tc.modality_test(make(0.7), distance=metric).pvalue < 0.001


def test_a_bin_may_hold_any_number_of_equal_distances():
    line = pairs.euclidean_line(np.repeat([[0.0], [1.0]], 800, axis=0))
    assert line.weights[line.weights > 0].tolist() == [800 * 799, 800 * 800]
