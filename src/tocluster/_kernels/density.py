"""Valleys of any shape: the links of a density tree, each measured by balls of one size.

Points are feature-major, (features, rows). The tree is the minimum spanning tree of mutual
reachability (Campello, Moulavi and Sander 2013), built without a matrix of distances.
"""

import math

import numpy as np
from numpy.typing import NDArray

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.distances import squared_distances
from tocluster._kernels.jit import kernel
from tocluster._kernels.valley import excess

Singles = NDArray[np.float32]

_PROBES = 32  # rows of a side about which others are counted; more would only cost time
_TIE_BREAK = 1e-3  # among equal links, a row joins its nearest neighbour


@kernel
def reach_tree(points: Singles, radii: FloatArray, ends: IntArray, lengths: FloatArray) -> None:
    """Fill the tree's links, by Prim's algorithm; no link is shorter than its ends' `radii`."""
    d, n = points.shape
    outside, row = points.copy(), np.arange(n)
    own, source = (radii**2).astype(np.float32), np.zeros(n, np.int32)
    best, squares = np.full(n, np.inf, np.float32), np.empty(n, np.float32)
    bits, place = best.view(np.int32), 0  # in the same order, and integers' minimum vectorises
    for left in range(n - 1, 0, -1):
        newest, floor = np.int32(row[place]), own[place]
        row[place], own[place], source[place] = row[left], own[left], source[left]
        best[place] = best[left]
        for i in range(left):
            squares[i] = 0
        for f in range(d):
            outside[f, place], x = outside[f, left], points[f, newest]
            for i in range(left):
                squares[i] += (outside[f, i] - x) ** 2
        for i in range(left):
            length = own[i] if own[i] > floor else floor
            length = squares[i] if squares[i] > length else length
            length += np.float32(_TIE_BREAK) * squares[i]
            source[i] = newest if length < best[i] else source[i]
            best[i] = length if length < best[i] else best[i]
        least = bits[0]
        for i in range(left):
            least = bits[i] if bits[i] < least else least
        place = 0
        while bits[place] != least:
            place += 1
        ends[left - 1, 0], ends[left - 1, 1] = source[place], row[place]
        lengths[left - 1] = math.sqrt(best[place])


@kernel
def measure_links(
    points: Singles,
    radii: FloatArray,
    neighbours: IntArray,
    scale: int,
    ends: IntArray,
    lengths: FloatArray,
    least: int,
    ripple: float,
    gain: float,
    bar: float,
    depths: FloatArray,
    part: IntArray,
) -> None:
    """Join rows along the links, from short to long, but not across one deeper than `bar`.

    `radii` (scales, rows) reach so many `neighbours`, and the tree is that of one `scale`. So on
    every path across a link lies a ball, as wide as the link is long, with fewer rows than that.
    Its depth compares it with such balls on the emptier side, times the number of them that fit
    along the boundary to the power `gain`. Fills `depths`, and each row's `part`.
    """
    d, n = points.shape
    size, following, last = np.ones(n, np.int64), np.full(n, -1), np.arange(n)
    squares, point = np.empty(n, np.float32), np.empty(d, np.float32)
    for i in range(n):
        part[i] = i
    for link in range(n - 1):
        a, b, radius = part[ends[link, 0]], part[ends[link, 1]], lengths[link]
        if size[a] > size[b]:
            a, b = b, a
        depth, facing = math.inf if size[a] >= least else 0.0, 0.0
        for side in (a, b):
            if depth < 1:
                break
            rows, inner = size[side], 0
            while inner + 1 < len(neighbours) and 2 * neighbours[inner + 1] <= rows:
                inner += 1
            i, at, step, probes, count, reach = side, 0, rows // _PROBES + 1, 0, 0.0, 0.0
            near = np.float32(radius**2)
            while i >= 0:
                if at % step == 0:
                    for f in range(d):
                        point[f] = points[f, i]
                    squared_distances(points, point, squares)  # type: ignore[arg-type]
                    within = across = 0
                    for j in range(n):
                        within += squares[j] <= near
                        across += (squares[j] <= 4 * near) & (part[j] == b)
                    probes, count, reach = probes + 1, count + within - 1, reach + radii[inner, i]
                    facing += step if side == a and across else 0
                i, at = following[i], at + 1
            count, reach = count / probes, reach / probes
            balls = max(1.0, 2 * facing / (count + 1))
            if reach < radius:  # a small group runs out of rows, but a continuum would go on
                count = max(count, neighbours[inner] * radius / (reach + 1e-6 * radius))
            peak = rows / ((1 - ripple / math.sqrt(balls)) * count + 1e-9)
            sparse = excess(rows, peak, neighbours[scale] - 1.0, 1.0, math.inf)
            empty = excess(rows, peak, 0.0, 0.5, math.inf)  # the link itself, on a thin curve
            depth = min(depth, max(min(sparse, empty), 0.0) * balls**gain)
        depths[link] = depth
        if depth <= bar:
            i = a
            while i >= 0:
                part[i], i = b, following[i]
            following[last[b]], last[b] = a, last[a]
            size[b] += size[a]
