"""A data set gets the same answer alone as among others."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist, squareform

from tocluster._core.stacks import in_stacks
from tocluster._kernels.density import reach_trees
from tocluster.clusterability.valley import draws, valley_test, valley_tests
from tocluster.clusterability.valley.combine import Brief
from tocluster.clusterability.valley.nearest import distances_to_nearest
from tocluster.clusterability.valley.recording import find_recordings, ties_of
from tocluster.clusterability.valley.search import Finding


def _unlike_sets(rng, n, p):
    """One group, two, five, a ring, a horseshoe, gross errors, copies, and a constant column."""
    stack, t = rng.normal(size=(9, n, p)), rng.uniform(-1, 1, n)
    stack[1, : n // 3] += 5 / p**0.5
    stack[2] += rng.normal(0, 9 / p**0.5, (5, p))[np.arange(n) % 5]
    rings = (1 + np.arange(n) % 2 * 2) * np.array([np.sin(np.pi * t), np.cos(np.pi * t)])
    stack[3] = 0.1 * stack[3] + rings.T @ rng.normal(size=(2, p))
    stack[4] = 0.1 * stack[4] + np.c_[t, 2 * t**2] @ rng.normal(size=(2, p))
    stack[5, :2] *= 100
    stack[6, :3] *= 100
    stack[7, n // 2 :] = stack[7, : n // 2]
    stack[8, :, 0] = 1
    return stack


@pytest.mark.parametrize(("n", "p"), [(60, 1), (160, 2), (90, 3), (220, 6), (60, 40)])
@pytest.mark.parametrize("min_group", [None, 2])
def test_the_valley_of_a_set_does_not_depend_on_its_companions(n, p, min_group):
    rng = np.random.default_rng(p)
    stack = _unlike_sets(rng, n, p)
    together = valley_tests(stack, min_group=min_group, rng=rng, drawn=[0] * len(stack))
    assert len({valley.pvalue < 0.05 for valley in together}) == 2
    for values, valley in zip(stack, together, strict=True):
        alone = valley_test(values, min_group=min_group, rng=rng)
        assert (valley.view, valley.n_rows_tested) == (alone.view, alone.n_rows_tested)
        assert valley.pvalue == pytest.approx(alone.pvalue, rel=1e-6, abs=0)
        assert valley.labels.tolist() == alone.labels.tolist()
        assert valley.direction == pytest.approx(alone.direction, abs=1e-6)


@pytest.mark.parametrize(("sets", "n", "d"), [(40, 64, 2), (3, 257, 3), (2, 1500, 6)])
def test_distances_to_the_nearest_rows_are_those_of_a_k_d_tree(sets, n, d):
    rng, ranks = np.random.default_rng(n), np.array([0, 1, 5, 30])
    points = rng.normal(size=(sets, d, n)) + 1e4 * (np.arange(n) % 2)
    found = distances_to_nearest(points, points[:, :, ::3], ranks)
    for own, distances in zip(points.mT, found, strict=True):
        assert pytest.approx(KDTree(own).query(own[::3], ranks + 1)[0], rel=1e-3) == distances.T


@given(st.lists(st.integers(0, 20)))
def test_items_go_together_by_their_key_and_come_back_in_order(items):
    found = in_stacks(lambda alike: [(x, alike) for x in alike], items, lambda x: x % 3)
    assert found == [(x, [y for y in items if y % 3 == x % 3]) for x in items]


@pytest.mark.parametrize(("n", "d"), [(7, 1), (90, 2), (300, 5)])
def test_each_density_tree_is_the_minimum_spanning_tree_of_scipy(n, d):
    rng = np.random.default_rng(n)
    stack, radii = rng.normal(0, d, (2, d, n)).astype(np.float32), rng.random((2, 3, n))
    ends, lengths = np.empty((6, n - 1, 2), np.int64), np.empty((6, n - 1))
    room = np.empty((d + 3, n), np.float32), np.empty((2, n), np.int32)
    reach_trees(stack, radii, *room, ends, lengths)
    for tree, own in enumerate(radii.reshape(6, n)):
        apart = squareform(pdist(stack[tree // 3].T))
        reach = np.hypot(np.maximum(apart, np.maximum.outer(own, own)), 1e-3**0.5 * apart)
        assert lengths[tree] == pytest.approx(reach[*ends[tree].T], rel=1e-5)
        assert lengths[tree].sum() == pytest.approx(minimum_spanning_tree(reach).sum(), rel=1e-5)


def _middle_draws(script, enough, monkeypatch, bridged=False):
    """The p-value that counts for each row of a script of draws, and how many were taken."""
    sets, rng = len(script), np.random.default_rng(0)
    turns = np.zeros(sets, int)

    def scripted(asked, sets, joint, own):
        for s in sets:
            turns[s] += 1
            yield Finding(script[s][turns[s] - 1], None, 0.0, bridged=bridged), None

    monkeypatch.setattr(draws, "_findings", scripted)
    stack = np.tile(np.arange(12.0) // 2, (sets, 1))[:, :, None]
    ties = ties_of(find_recordings(stack, rng, None), None)
    asked = draws.Question(ties, [Brief(None, enough, True)] * sets, 3, False, None)
    return np.array([one.pvalue for one, _ in draws.middle_draws(asked, rng)]), turns.sum()


@pytest.mark.parametrize("alpha", [0.002, 0.05, 0.5])
def test_draws_stop_only_once_no_further_one_could_change_the_decision(alpha, monkeypatch):
    script = 10 ** np.random.default_rng(0).uniform(-3.2, 0, (300, 5))
    (full, many), (early, few) = (_middle_draws(script, x, monkeypatch) for x in (0.0, alpha))
    assert ((full <= alpha) == (early <= alpha)).all()
    assert few <= (0.95 if alpha == 0.05 else 1) * many


@pytest.mark.parametrize(("bridged", "pvalue"), [(False, 1.0), (True, 1e-4)])
def test_one_draw_in_which_a_bridge_undid_a_valley_settles_nothing(bridged, pvalue, monkeypatch):
    assert _middle_draws([[1.0, 1e-6, 1e-5, 1e-4, 0.01]], 0.0, monkeypatch, bridged)[0] == pvalue
