"""HDBSCAN, which finds its own number of clusters and leaves sparse rows unassigned."""

from functools import partial

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.hdbscan import spanning_tree, stable_clusters
from tocluster.pipeline.clusterers.hierarchy import TREE_ROWS, from_distances
from tocluster.pipeline.steps import UNASSIGNED, Partitions, Request

_BLOCK_ROWS = 256


def hdbscan(stack: FloatArray, request: Request) -> Partitions:
    """Campello, Moulavi and Sander (2013), selecting clusters by excess of mass.

    A cluster holds at least `request.min_group` rows; by default 5% of them, and at least 5. A
    row's density is judged from as many other rows, as the hdbscan package does.
    """
    rows = stack.shape[1]
    smallest = request.min_group or max(5, round(0.05 * rows))
    in_tree = max(2, round(smallest * min(1, TREE_ROWS / rows)))
    return from_distances("HDBSCAN", stack, request.rng, partial(_cut, smallest=in_tree))


def _cut(distances: FloatArray, *, smallest: int) -> IntArray:
    rows = len(distances)
    labels = np.full((1, rows), UNASSIGNED, dtype=np.int64)
    if rows < 2 * smallest:
        return labels
    core = np.empty(rows)
    for start in range(0, rows, _BLOCK_ROWS):
        block = slice(start, start + _BLOCK_ROWS)
        core[block] = np.partition(distances[block], smallest, axis=1)[:, smallest]
    ends, lengths = np.empty((rows - 1, 2), dtype=np.int64), np.empty(rows - 1)
    spanning_tree(distances, core, ends, lengths)
    order = lengths.argsort(kind="stable")
    stable_clusters(ends[order], lengths[order], smallest, labels[0])
    return labels
