"""Counting the modes of kernel density estimates on a grid."""

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster._kernels.ahead import ahead
from tocluster._kernels.jit import kernel
from tocluster._kernels.lanes import zeros


@ahead("f1 f1 f f f1")
@kernel
def bin_linearly(
    points: FloatArray, weights: FloatArray, step: float, widest: float, grid: FloatArray
) -> int:
    """Share each sorted point's weight between its two nodes; return how many nodes are used.

    Gaps are narrowed to `widest`. Returns 0 if the `grid` is too short.
    """
    position, node, here, beyond = 0.0, 0, 0.0, 0.0
    for i in range(points.size):
        gap = points[i] - points[i - 1] if i else 0.0
        position += (gap if gap < widest else widest) / step
        if position >= grid.size - 2:
            return 0
        while position >= node + 1:
            grid[node] = here
            node, here, beyond = node + 1, beyond, 0.0
        here += weights[i] * (node + 1 - position)
        beyond += weights[i] * (position - node)
    grid[node], grid[node + 1] = here, beyond
    return node + 2


@ahead("f2 f1 f1")
@kernel
def count_modes(counts: FloatArray, slopes: FloatArray, modes: FloatArray) -> None:
    """Fill `modes` with the number of modes of each row of `counts`, once smoothed.

    `slopes[j]` is the smoothing kernel's slope at j nodes before its centre.
    """
    size, reach = counts.shape[1], slopes.size
    padded, slope = zeros(size + 2 * reach), zeros(size)
    for i in range(padded.size):
        padded[i] = 0.0
    for row in range(counts.shape[0]):
        first, last = size, 0
        for i in range(size):
            padded[reach + i] = counts[row, i]
            slope[i] = 0.0
            if counts[row, i] > 0:
                first, last = first if first < i else i, i
        span = last + 1 - first
        for j in range(1, reach):
            ahead, behind, weight = (
                padded[reach + first + j :],
                padded[reach + first - j :],
                slopes[j],
            )
            for i in range(span):
                slope[i] += weight * (ahead[i] - behind[i])
        rising, peaks = True, 0
        for i in range(span):
            if slope[i] != 0:
                peaks += rising and slope[i] < 0
                rising = slope[i] > 0
        modes[row] = peaks + rising


@ahead("f2 f1 f2")
@kernel
def count_draws(uniform: FloatArray, cumulative: FloatArray, counts: FloatArray) -> None:
    """Add each row of `uniform` draws to that row of `counts`, by the `cumulative` chances.

    A guide table (Chen and Asau 1974) starts each search at or just before its bin.
    """
    guide = zeros(16 * cumulative.size, np.int64)
    at = 0
    for g in range(guide.size):
        while cumulative[at] * guide.size < g:
            at += 1
        guide[g] = at
    for row in range(uniform.shape[0]):
        for i in range(uniform.shape[1]):
            at = guide[int(uniform[row, i] * guide.size)]
            while cumulative[at] < uniform[row, i]:
                at += 1
            counts[row, at] += 1
