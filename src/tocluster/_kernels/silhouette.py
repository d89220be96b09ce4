"""Silhouette widths (Rousseeuw 1987) of several partitions, from one pass over the distances."""

import math

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.distances import aligned_zeros, squared_distances
from tocluster._kernels.jit import kernel

_TILE_VALUES = 4000  # every row meets a tile of about this many values, which stays in the cache


@kernel
def widths_of_stack(stack: FloatArray, labels: IntArray, clusters: int, out: FloatArray) -> None:
    """Fill `out`, shaped like `labels` (sets, candidates, rows), from a feature-major stack.

    The width is 0 for an unassigned row, a cluster of one, and where there is no other cluster.
    """
    sets, p, n = stack.shape
    candidates, step = labels.shape[1], max(128, _TILE_VALUES // p // 32 * 32)
    point = np.empty(p)
    for s in range(sets):
        for first in range(0, n, step):
            rows = min(step, n - first)
            tile, distances = aligned_zeros(p * rows).reshape(p, rows), aligned_zeros(rows)
            for f in range(p):
                for i in range(rows):
                    tile[f, i] = stack[s, f, first + i]
            sums = aligned_zeros(candidates * clusters * rows).reshape(candidates, clusters, rows)
            sizes = np.zeros((candidates, clusters))
            for j in range(n):
                for f in range(p):
                    point[f] = stack[s, f, j]
                squared_distances(tile, point, distances)
                for i in range(rows):
                    distances[i] = math.sqrt(distances[i])
                for c in range(candidates):
                    own = labels[s, c, j]
                    if own >= 0:
                        sizes[c, own] += 1
                        for i in range(rows):
                            sums[c, own, i] += distances[i]
            for c in range(candidates):
                for i in range(rows):
                    own, between = labels[s, c, first + i], np.inf
                    out[s, c, first + i] = 0.0
                    if own < 0 or sizes[c, own] < 2:
                        continue
                    for other in range(clusters):
                        if other != own and sizes[c, other] > 0:
                            between = min(between, sums[c, other, i] / sizes[c, other])
                    within = sums[c, own, i] / (sizes[c, own] - 1)
                    if between < np.inf and between != within:
                        out[s, c, first + i] = (between - within) / max(between, within)
