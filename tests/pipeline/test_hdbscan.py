import numpy as np
import pytest
from hdbscan import HDBSCAN
from hdbscan._hdbscan_linkage import label
from hdbscan.hdbscan_ import _tree_to_labels
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

from tocluster._kernels.hdbscan import spanning_tree, stable_clusters
from tocluster.pipeline.clusterers.hdbscan import hdbscan
from tocluster.pipeline.steps import Request


def fit(values, **settings):
    request = Request(ks=np.array([2]), rng=np.random.default_rng(0), **settings)
    return hdbscan(values[None], request).labels[0, 0]


def groups(seed, n, gap, k=3):
    values = np.random.default_rng(seed).normal(size=(n, 2))
    values[:, 0] += gap * (np.arange(n) % k)
    return values


@given(st.integers(0, 10_000), st.integers(20, 150), st.integers(0, 6), st.integers(2, 9))
def test_the_tree_is_minimal_and_its_clusters_are_the_packages(seed, n, gap, smallest):
    values = groups(seed, n, gap)
    squares = cdist(values, values, "sqeuclidean")
    core = np.sort(squares)[:, smallest].copy()
    ends, lengths = np.empty((n - 1, 2), dtype=np.int64), np.empty(n - 1)
    spanning_tree(squares, core, ends, lengths)
    reach = np.maximum(squares, np.maximum.outer(core, core))
    assert lengths.sum() == pytest.approx(minimum_spanning_tree(reach).sum())

    # Equal edges abound, so the labels are exactly comparable only from one order of them.
    order, ours = lengths.argsort(), np.full(n, -1)
    stable_clusters(ends[order], lengths[order], smallest, ours)
    tree = label(np.column_stack([ends, np.sqrt(lengths)])[order])
    theirs = _tree_to_labels(None, tree, smallest)[0]
    assert ((ours < 0) == (theirs < 0)).all()
    assert adjusted_rand_score(ours, theirs) == 1


@pytest.mark.parametrize(("n", "min_group", "size"), [(60, None, 5), (160, None, 8), (160, 20, 20)])
def test_labels_agree_with_the_package_but_for_tied_rows(n, min_group, size):
    sets = [groups(seed, n, 4) for seed in range(15)]
    agreement = [
        adjusted_rand_score(fit(x, min_group=min_group), HDBSCAN(size).fit_predict(x)) for x in sets
    ]
    assert np.median(agreement) > 0.97


def test_min_group_decides_whether_a_small_group_counts():
    values = groups(0, 400, 20, k=2)
    values[:12, 1] += 50
    values[:12, 0] %= 1
    assert fit(values).max() == 1
    assert fit(values, min_group=10).max() == 2


def test_too_few_rows_for_two_clusters_are_all_unassigned():
    assert (fit(groups(0, 9, 50, k=2)) == -1).all()
