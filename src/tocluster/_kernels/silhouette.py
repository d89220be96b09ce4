"""Silhouette widths (Rousseeuw 1987) of several partitions, from one pass over the distances."""

import math

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.distances import squared_distances
from tocluster._kernels.jit import kernel


@kernel
def widths_of_stack(stack: FloatArray, labels: IntArray, clusters: int, out: FloatArray) -> None:
    """Fill `out`, shaped like `labels` (sets, candidates, rows), from a feature-major stack.

    The width is 0 for an unassigned row, a cluster of one, and where there is no other cluster.
    """
    sets, p, n = stack.shape
    candidates = labels.shape[1]
    point, distances = np.empty(p), np.empty(n)
    for s in range(sets):
        features = stack[s]
        sums, sizes = np.zeros((candidates, clusters, n)), np.zeros((candidates, clusters))
        for j in range(n):
            for f in range(p):
                point[f] = features[f, j]
            squared_distances(features, point, distances)
            for i in range(n):
                distances[i] = math.sqrt(distances[i])
            for c in range(candidates):
                own = labels[s, c, j]
                if own >= 0:
                    sizes[c, own] += 1
                    for i in range(n):
                        sums[c, own, i] += distances[i]
        for c in range(candidates):
            for i in range(n):
                own, between = labels[s, c, i], np.inf
                out[s, c, i] = 0.0
                if own < 0 or sizes[c, own] < 2:
                    continue
                for other in range(clusters):
                    if other != own and sizes[c, other] > 0:
                        between = min(between, sums[c, other, i] / sizes[c, other])
                within = sums[c, own, i] / (sizes[c, own] - 1)
                if between < np.inf and between != within:
                    out[s, c, i] = (between - within) / max(between, within)
