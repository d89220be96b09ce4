"""Agglomerative clustering: one tree for each data set, cut at every candidate k."""

from functools import partial

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._kernels.linkage import agglomerate
from tocluster.pipeline.clusterers.hierarchy import from_distances
from tocluster.pipeline.steps import Partitions, Request


def ward(stack: FloatArray, request: Request, *, neighbors: int | None = None) -> Partitions:
    """Merge the clusters that add least to the within-cluster sum of squares (Ward 1963)."""
    cut = partial(_cut, ks=request.ks, by_ward=True, neighbors=neighbors)
    return from_distances("Ward linkage", stack, request.rng, cut)


def average_cosine(stack: FloatArray, request: Request) -> Partitions:
    """Merge the clusters whose rows are, on average, at the least cosine distance."""
    cut = partial(_cut, ks=request.ks, by_ward=False, neighbors=None)
    return from_distances("Average linkage", _directions(stack), request.rng, cut)


def _directions(stack: FloatArray) -> FloatArray:
    """Unit vectors, whose squared distances are twice the rows' cosine distances.

    A row of zeros has no direction: it gets one of its own, at right angles to all others.
    """
    extent = np.abs(stack).max(axis=2, keepdims=True)
    empty = extent == 0
    rows = np.concatenate([stack / (extent + empty), empty], axis=2)
    rows /= np.sqrt(np.einsum("sij,sij->si", rows, rows))[:, :, None]
    return rows


def _cut(distances: FloatArray, *, ks: IntArray, by_ward: bool, neighbors: int | None) -> IntArray:
    if neighbors is not None and neighbors < len(distances) - 1:
        np.negative(distances, out=distances, where=~_neighbour_graph(distances, neighbors))
    labels = np.empty((len(ks), len(distances)), dtype=np.int64)
    agglomerate(distances, by_ward, ks, labels)
    return labels


def _neighbour_graph(distances: FloatArray, neighbors: int) -> BoolArray:
    """Who is among whose nearest, ties included; separate parts join where they are closest."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    graph: BoolArray = distances <= np.partition(distances, neighbors, axis=1)[:, [neighbors]]
    count, part = connected_components(csr_array(graph), directed=False)
    starts = np.searchsorted(np.sort(part), np.arange(count))
    for one in range(count - 1):
        members = np.flatnonzero(part == one)
        reach = distances[members]
        closest = np.lexsort((reach.min(axis=0), part))[starts]
        graph[members[reach[:, closest].argmin(axis=0)], closest] = True
    return graph | graph.T
