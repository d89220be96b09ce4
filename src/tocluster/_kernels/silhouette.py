"""Silhouette widths (Rousseeuw 1987) of several partitions, from one pass over the distances."""

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.ahead import ahead
from tocluster._kernels.distances import squared
from tocluster._kernels.jit import kernel
from tocluster._kernels.lanes import LANES, lanes_of, load, sqrt, store, zeros

_TILE = 2 * LANES  # rows, which every row meets at once


@ahead("f3 i3 i f3")
@kernel
def widths_of_stack(stack: FloatArray, labels: IntArray, clusters: int, out: FloatArray) -> None:
    """Fill `out`, shaped like `labels` (sets, candidates, rows), from a feature-major stack.

    The width is 0 for an unassigned row, a cluster of one, and where there is no other cluster.
    """
    sets, p, n = stack.shape
    candidates, tile = labels.shape[1], zeros((p, _TILE))
    sums, sizes = zeros((candidates, clusters, _TILE)), zeros((sets, candidates, clusters))
    for s in range(sets):
        for c in range(candidates):
            for j in range(n):
                if labels[s, c, j] >= 0:
                    sizes[s, c, labels[s, c, j]] += 1
        for first in range(0, n, _TILE):
            rows = min(_TILE, n - first)
            for f in range(p):
                for i in range(rows):
                    tile[f, i] = stack[s, f, np.uint64(first + i)]
            for c in range(candidates):
                for own in range(clusters):
                    store(sums, (c, own, 0), 0.0)
                    store(sums, (c, own, LANES), 0.0)
            for j in range(n):
                front = back = lanes_of(0, np.float64)
                for f in range(p):
                    front += squared(load(tile, (f, 0)) - stack[s, f, j])
                    back += squared(load(tile, (f, LANES)) - stack[s, f, j])
                front, back = sqrt(front), sqrt(back)
                for c in range(candidates):
                    own = labels[s, c, j]
                    if own >= 0:
                        store(sums, (c, own, 0), load(sums, (c, own, 0)) + front)
                        store(sums, (c, own, LANES), load(sums, (c, own, LANES)) + back)
            for c in range(candidates):
                for i in range(rows):
                    own, between = labels[s, c, first + i], np.inf
                    out[s, c, first + i] = 0.0
                    if own < 0 or sizes[s, c, own] < 2:
                        continue
                    for other in range(clusters):
                        if other != own and sizes[s, c, other] > 0:
                            between = min(between, sums[c, other, i] / sizes[s, c, other])
                    within = sums[c, own, i] / (sizes[s, c, own] - 1)
                    if between < np.inf and between != within:
                        out[s, c, first + i] = (between - within) / max(between, within)
