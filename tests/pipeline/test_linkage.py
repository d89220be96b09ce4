import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import cut_tree, linkage
from sklearn.cluster import AgglomerativeClustering
from sklearn.neighbors import kneighbors_graph

from tocluster.pipeline.clusterers.linkage import average_cosine, ward
from tocluster.pipeline.steps import Request


def fit(method, values, ks, **settings):
    request = Request(ks=np.array(ks), rng=np.random.default_rng(0))
    return method(values[None], request, **settings).labels[0]


def same_partition(first, second):
    return len(set(zip(first, second, strict=True))) == len(set(first)) == len(set(second))


@pytest.mark.parametrize(
    ("method", "name", "metric"),
    [(ward, "ward", "euclidean"), (average_cosine, "average", "cosine")],
)
@given(seed=st.integers(0, 10_000), n=st.integers(3, 70), p=st.sampled_from([2, 3, 15, 200]))
def test_every_cut_of_the_tree_is_scipys(method, name, metric, seed, n, p):
    values, ks = np.random.default_rng(seed).normal(size=(n, p)), range(2, n)
    theirs = cut_tree(linkage(values, name, metric), list(ks)).T
    assert all(map(same_partition, fit(method, values, ks), theirs))


@given(st.integers(0, 10_000), st.sampled_from([1, 3, 10]), st.sampled_from([0, 4, 30]))
def test_ward_along_a_neighbour_graph_is_scikit_learns(seed, neighbors, gap):
    values = np.random.default_rng(seed).normal(size=(60, 2))
    values[:, 0] += gap * (np.arange(60) % 3)
    graph = kneighbors_graph(values, neighbors)
    for k, labels in zip((2, 7), fit(ward, values, [2, 7], neighbors=neighbors), strict=True):
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "the number of connected components")
            theirs = AgglomerativeClustering(k, connectivity=graph).fit_predict(values)
        assert same_partition(labels, theirs)


def test_cosine_ignores_length_and_sets_rows_of_zeros_apart():
    values = np.array([[1e-200, 0], [5, 0.1], [1e200, 0], [0, 1], [0.1, 9], [0, 0], [0, 0]])
    assert same_partition(fit(average_cosine, values, [3])[0], [0, 0, 0, 1, 1, 2, 2])


@pytest.mark.parametrize("method", [ward, average_cosine])
def test_ties_are_not_broken_by_the_order_of_rows(method):
    rng = np.random.default_rng(0)
    values, order = rng.integers(2, size=(80, 12)).astype(float), rng.permutation(80)
    assert same_partition(fit(method, values, [4])[0, order], fit(method, values[order], [4])[0])
