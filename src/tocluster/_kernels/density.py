"""Valleys of any shape: the links of a density tree, each measured by balls of one size.

Points are feature-major, (features, rows). The tree is the minimum spanning tree of mutual
reachability (Campello, Moulavi and Sander 2013), built without a matrix of distances.
"""

import math

import numpy as np
from numpy.typing import NDArray

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.ahead import ahead
from tocluster._kernels.distances import squared, squared_distances
from tocluster._kernels.jit import kernel
from tocluster._kernels.valley import excess

Singles = NDArray[np.float32]

_PROBES = 32  # rows of a side about which others are counted; more would only cost time
_TIE_BREAK = 1e-3  # among equal links, a row joins its nearest neighbour


@ahead("f3 f3 i i h2 f1")
@kernel
def distance_keys(
    points: FloatArray,
    probes: FloatArray,
    first: int,
    low: int,
    keys: NDArray[np.int32],
    squares: FloatArray,
) -> None:
    """Fill `keys` (probes, points), from the `first` of all sets' probes on; `squares` is room.

    A key is a squared distance whose `low` bits have given way to the point's number.
    """
    _, d, n = points.shape
    for turn in range(len(keys)):
        s, probe = divmod(first + turn, probes.shape[2])
        for f in range(d):
            x = probes[s, f, probe]
            for i in range(n):
                step = points[s, f, i] - x
                squares[i] = step * step + (squares[i] if f else 0.0)
        for i in range(n):
            keys[turn, i] = np.float32(squares[i]).view(np.int32) & ~low | i


@ahead("s3 f3 s2 h2 i3 f2")
@kernel
def reach_trees(
    stack: Singles,
    radii: FloatArray,
    room: Singles,
    lists: NDArray[np.int32],
    ends: IntArray,
    lengths: FloatArray,
) -> None:
    """Fill each tree's links, by Prim's algorithm; no link is shorter than its ends' `radii`.

    There is a tree for each set and scale of `radii` (sets, scales, rows). `room` is (features + 3,
    rows), and `lists` (2, rows).
    """
    (_, d, n), scales = stack.shape, radii.shape[1]
    outside, own, squares, best = room, room[d], room[d + 1], room[d + 2]
    source, row = lists[0], lists[1]
    for tree in range(len(ends)):
        s, place = tree // scales, 0
        for i in range(n):
            row[i], source[i], best[i], own[i] = i, 0, np.inf, squared(radii[s, tree % scales, i])
            squares[i] = 0
            for f in range(d):
                outside[f, i] = stack[s, f, i]
        for left in range(n - 1, 0, -1):
            newest, floor = row[place], own[place]
            row[place], own[place], source[place] = row[left], own[left], source[left]
            best[place] = best[left]
            for f in range(d):
                outside[f, place], x = outside[f, left], stack[s, f, newest]
                for i in range(left):
                    squares[i] += squared(outside[f, i] - x)
            least = 0x7FFFFFFFFFFFFFFF
            for i in range(left):
                square, radius, before, nearest = squares[i], own[i], best[i], source[i]
                length = radius if radius > floor else floor
                length = (square if square > length else length) + np.float32(_TIE_BREAK) * square
                source[i], squares[i] = newest if length < before else nearest, 0
                best[i] = now = length if length < before else before
                # A length's bits keep its order, and a minimum of integers vectorises.
                least = min(least, int(np.int64(np.float32(now).view(np.int32))) << 32 | i)
            place = least & 0xFFFFFFFF
            ends[tree, left - 1, 0], ends[tree, left - 1, 1] = source[place], row[place]
            lengths[tree, left - 1] = math.sqrt(best[place])


@ahead("s3 f3 i1 i3 f2 i f f1 f1 f2 i2 i2 s2")
@kernel
def measure_links(
    stack: Singles,
    radii: FloatArray,
    neighbours: IntArray,
    ends: IntArray,
    lengths: FloatArray,
    least: int,
    ripple: float,
    gains: FloatArray,
    bars: FloatArray,
    depths: FloatArray,
    parts: IntArray,
    lists: IntArray,
    room: Singles,
) -> None:
    """Join rows along each tree's links, from short to long, but not across one deeper than a bar.

    `radii` reach so many `neighbours`, and a tree is that of one scale. So on every path across a
    link lies a ball, as wide as the link is long, with fewer rows than that. Its depth compares it
    with such balls on the emptier side, times the number of them that fit along the boundary to the
    power of its gain. Fills `depths`, and each row's part. `lists` and `room` are (3, rows).
    """
    _, d, n = stack.shape
    size, following, last, squares, point = lists[0], lists[1], lists[2], room[0], room[1]
    for tree in range(len(ends)):
        s, scale = tree // len(neighbours), tree % len(neighbours)
        points, part = stack[s], parts[tree]
        for i in range(n):
            part[i], size[i], following[i], last[i] = i, 1, -1, i
        for link in range(n - 1):
            a, b, radius = part[ends[tree, link, 0]], part[ends[tree, link, 1]], lengths[tree, link]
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
                near = np.float32(radius * radius)
                while i >= 0:
                    if at % step == 0:
                        for f in range(d):
                            point[f] = points[f, i]
                        squared_distances(points, point, squares)
                        within = across = 0
                        for j in range(n):
                            within += squares[j] <= near
                            across += (squares[j] <= 4 * near) & (part[j] == b)
                        probes, count = probes + 1, count + within - 1
                        reach += radii[s, inner, i]
                        facing += step if side == a and across else 0
                    i, at = following[i], at + 1
                count, reach = count / probes, reach / probes
                balls = max(1.0, 2 * facing / (count + 1))
                if reach < radius:  # a small group runs out of rows, but a continuum would go on
                    count = max(count, neighbours[inner] * radius / (reach + 1e-6 * radius))
                peak = rows / ((1 - ripple / math.sqrt(balls)) * count + 1e-9)
                sparse = excess(rows, peak, neighbours[scale] - 1.0, 1.0, math.inf)
                empty = excess(rows, peak, 0.0, 0.5, math.inf)  # the link itself, on a curve
                depth = min(depth, max(min(sparse, empty), 0.0) * balls ** gains[scale])
            depths[tree, link] = depth
            if depth <= bars[scale]:
                i = a
                while i >= 0:
                    part[i], i = b, following[i]
                following[last[b]], last[b] = a, last[a]
                size[b] += size[a]
