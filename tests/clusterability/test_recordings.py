"""A stack of data sets is examined and drawn as each would be alone."""

import numpy as np
import pytest
from scipy import stats

from benchmarks.valley import prepared
from benchmarks.valley.populations import factor, with_total
from tocluster.clusterability.ties import spread_ties
from tocluster.clusterability.valley.measured import Draws
from tocluster.clusterability.valley.recording import find_recording, find_recordings, ties_of

N, P = 240, 6


@pytest.fixture(scope="module")
def stack():
    rng = np.random.default_rng(0)
    items = prepared.items(rng, N, P)
    return np.array(
        [
            factor(rng, N, P),
            items,
            prepared.filled(rng, items, 0.1),
            prepared.jittered(rng, items, 0.1),
            factor(rng, N, P).round(1),
            prepared.replicated(rng, N // 3, P, 3, 0.05),
            factor(rng, N, P)[rng.integers(N, size=N)],
            factor(rng, 2, P).repeat(N // 2, axis=0),
            prepared.items(rng, N, P, [1, 1]),
            prepared.spending(rng, N, P, 0.4),
            with_total(items[:, 1:]),
            prepared.ipsatised(items),
        ]
    )


def told(recording):
    (ties,) = ties_of([recording], None)
    return {
        "values": recording.values.tolist(),
        "rows": recording.rows.tolist(),
        "copies": recording.copies,
        "piles": recording.piles is not None,
        "filled": recording.filled,
        "blurred": recording.blurred,
        "derived": not recording.free().all(),
        "items": ties.items,
        "censored": ties.censored,
        "floors": ties.floors,
    }


def test_no_recording_depends_on_its_companions(stack):
    rng = np.random.default_rng(0)
    together = [told(one) for one in find_recordings(stack, rng)]
    assert together == [told(find_recording(values, rng)) for values in stack]
    assert all(any(one[name] for one in together) for name in together[0])


def test_each_set_is_spread_as_it_would_be_alone(stack):
    alone = [spread_ties(values, np.random.default_rng(1)) for values in stack]
    assert np.array_equal(spread_ties(stack, np.random.default_rng(1)), alone)


def test_each_sets_draws_have_its_own_correlations_and_order():
    rng, n = np.random.default_rng(2), 1500
    traits = rng.normal(size=(3, n, 2))
    loadings = np.array([[[0.8] * 6, [0] * 6], 0.7 * np.eye(2).repeat(3, 1), [[0.4] * 6, [0] * 6]])
    unique = np.sqrt(1 - (loadings**2).sum(axis=1, keepdims=True))
    latent = traits @ loadings + unique * rng.normal(size=(3, n, 6))
    values = np.array([latent[0] > 0, latent[1].round(), latent[2] > 0.5])
    values[2, :, :2] = latent[2, :, :2].round(1)
    ties = ties_of(find_recordings(values, rng), None)
    draws = Draws(ties, rng)
    for sets in ([1], [0, 1, 2], [0, 2]):
        for s, joint, own in zip(sets, *draws.next(sets), strict=True):
            assert np.corrcoef(joint) == pytest.approx(np.corrcoef(latent[s].T), abs=0.1)
            assert np.isinf(own).all(axis=1).tolist() == [s < 2] * 2 + [True] * 4
            assert (np.diff(ties[s].columns[-1, joint[-1].argsort()]) >= 0).all()
            assert stats.kstest(joint[-1], "norm").pvalue > 1e-3


def test_equal_sets_get_unrelated_draws():
    rng = np.random.default_rng(3)
    values = np.c_[rng.normal(size=300).round(1), rng.random(300) < 0.5]
    ties = ties_of(find_recordings(np.array([values, values]), rng), None)
    first, second = Draws(ties, rng).next([0, 1])[0]
    assert (first == second).mean() < 0.05
