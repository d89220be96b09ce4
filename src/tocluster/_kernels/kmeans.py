"""k-means for every candidate k of a stack of data sets.

Each start is seeded by greedy k-means++ (Arthur and Vassilvitskii 2007), whose first k picks
serve candidate k, and runs the iteration of Lloyd (1982). The best start is then improved by the
single-row moves of Hartigan (1975), which reach optima that Lloyd's iteration cannot. The starts
compare distances in single precision, which is finer than their tolerance; the moves use double.

The starts hold a set twice. In `blocks` (blocks, features, rows of a block), each feature's rows
fill the lanes twice. In `rows`, a row's features are followed by a 1, which counts it when rows are
added up. The rows that fill the last block are 0 throughout.
"""

import numpy as np
from numpy.typing import NDArray

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.ahead import ahead
from tocluster._kernels.jit import helper, kernel
from tocluster._kernels.lanes import (
    LANES,
    bits,
    lane,
    lanes_of,
    load,
    lowest_bit,
    places,
    running_total,
    store,
    total,
    where,
    zeros,
)

Singles = NDArray[np.float32]
Labels = NDArray[np.int32]

_MOST_ITERATIONS = 300
_TOLERANCE = 1e-4  # of the centres' squared shift, relative to the mean variance of a feature
_BLOCK = 2 * LANES


@ahead("f3 i1 f4 i3")
@kernel
def kmeans_of_stack(stack: FloatArray, ks: IntArray, draws: FloatArray, out: IntArray) -> None:
    """Fill `out` (sets, candidates, rows) from a centred, feature-major stack.

    `draws` are uniform numbers, shaped (sets, starts, largest k, trials for each pick).
    """
    sets, p, n = stack.shape
    starts, most = draws.shape[1], draws.shape[2]
    count, width = -(-n // _BLOCK), (p // LANES + 1) * LANES
    blocks = zeros((count, p, _BLOCK), np.float32)
    rows = zeros((count * _BLOCK + LANES, p + 1), np.float32)
    squares, cumulative = zeros((3, count * _BLOCK), np.float32), zeros(count * _BLOCK)
    centres, sums = zeros((most, width)), zeros((most, width))
    normals, labels = zeros((most, width), np.float32), zeros((2, (count + 1) * _BLOCK), np.int32)
    seeds, explained = zeros(most, np.int64), zeros(len(ks))
    for s in range(sets):
        for j in range(most):
            for f in range(0, width, LANES):
                store(sums, (j, f), 0.0)
        spread, sums[0, p] = 0.0, n
        for b in range(count):
            first, held = np.uint64(b * _BLOCK), np.uint64(min(_BLOCK, n - b * _BLOCK))
            for f in range(p):
                along = 0.0
                for i in range(held):
                    blocks[b, f, i] = single = np.float32(stack[s, f, first + i])
                    value = np.float64(single)
                    along, spread = along + value, spread + value * value
                sums[0, f] += along
            for i in range(held):
                rows[first + i, p], labels[0, first + i] = 1, 0
                for f in range(p):
                    rows[first + i, f] = blocks[b, f, i]
        for start in range(starts):
            _seed(blocks, rows, n, draws[s, start], squares, cumulative, seeds)
            for c in range(len(ks)):
                for j in range(ks[c]):
                    for f in range(0, width, LANES):
                        seed = lanes_of(load(rows, (seeds[j], f)), np.float64)
                        store(centres, (j, f), where(places() < p - f, seed, 0.0))
                tolerance = _TOLERANCE * spread / (n * p)
                between = _lloyd(blocks, rows, ks[c], tolerance, centres, sums, normals, labels)
                if start == 0 or between > explained[c]:
                    explained[c] = between
                    for i in range(n):
                        out[s, c, i] = labels[0, i]


@helper
def _seed(
    blocks: Singles,
    rows: Singles,
    n: int,
    draws: FloatArray,
    squares: Singles,
    cumulative: FloatArray,
    seeds: IntArray,
) -> None:
    """Pick rows far from those already picked, keeping the best of a few trials each time.

    The three rows of `squares` take turns to hold each row's squared distance to the `closest` pick
    so far, and the same after the `chosen` and after the present `trial`.
    """
    closest, chosen, trial = 0, 1, 2
    for i in range(0, len(cumulative), LANES):
        store(squares, (closest, i), where(places() < n - i, lanes_of(np.inf, np.float32), 0.0))
        store(cumulative, i, lanes_of(places(), np.float64) + (i + 1))
    for pick in range(len(draws)):
        best = np.inf
        for t in range(draws.shape[1] if pick else 1):
            goal, row, span = draws[pick, t] * cumulative[n - 1], 0, n
            while span > 1:
                half = span // 2
                row += half * (cumulative[np.uint64(row + half - 1)] <= goal)
                span -= half
            potential = lanes_of(0, np.float32)
            for b in range(len(blocks)):
                front = back = lanes_of(0, np.float32)
                for f in range(blocks.shape[1]):
                    x = rows[np.uint64(row), f]
                    one, other = load(blocks, (b, f, 0)) - x, load(blocks, (b, f, LANES)) - x
                    front, back = front + one * one, back + other * other
                for i in range(b * _BLOCK, (b + 1) * _BLOCK, LANES):
                    before = load(squares, (closest, i))
                    square, front = where(front < before, front, before), back
                    store(squares, (trial, i), square)
                    potential += square
            if t == 0 or total(potential) < best:
                best, seeds[pick], chosen, trial = total(potential), row, trial, chosen
        closest, chosen, running = chosen, closest, 0.0
        for i in range(0, len(cumulative), LANES):
            within = running_total(lanes_of(load(squares, (closest, i)), np.float64))
            store(cumulative, i, within + running)
            running += lane(within, LANES - 1)


@helper
def _lloyd(
    blocks: Singles,
    rows: Singles,
    k: int,
    tolerance: float,
    centres: FloatArray,
    sums: FloatArray,
    normals: Singles,
    labels: Labels,
) -> float:
    """Iterate from `centres`, and return the between-cluster sum of squares.

    The first row of `labels`, with its clusters' `sums` of `rows`, comes in as any partition and
    leaves as the new one. Only the rows that move are added again.
    """
    p, width, between = blocks.shape[1], centres.shape[1], 0.0
    for _ in range(_MOST_ITERATIONS):
        for j in range(1, k):
            # Centre j beats centre 0 by offset - x·normal, so centre 0 needs no pass.
            offset = lanes_of(0, np.float64)
            for f in range(0, width, LANES):
                own, first = load(centres, (j, f)), load(centres, (0, f))
                store(normals, (j, f), lanes_of(own - first, np.float32))
                offset += (own - first) * (own + first)
            normals[j, p] = total(offset) / 2
        for b in range(len(blocks)):
            least = lowest = lanes_of(0, np.float32)
            near = nearest = lanes_of(0, np.int32)
            for j in range(1, k):
                front = back = lanes_of(normals[j, p], np.float32)
                for f in range(p):
                    front -= normals[j, f] * load(blocks, (b, f, 0))
                    back -= normals[j, f] * load(blocks, (b, f, LANES))
                near, least = where(front < least, j, near), where(front < least, front, least)
                nearest, lowest = (
                    where(back < lowest, j, nearest),
                    where(back < lowest, back, lowest),
                )
            store(labels, (1, b * _BLOCK), near)
            store(labels, (1, b * _BLOCK + LANES), nearest)
        for at in range(0, len(blocks) * _BLOCK, 64):
            moved = 0
            for i in range(0, 64, LANES):
                moved |= bits(load(labels, (0, at + i)) != load(labels, (1, at + i))) << i
            while moved:
                mover, moved = np.uint64(at + lowest_bit(moved)), moved & moved - 1
                old, new = labels[0, mover], labels[1, mover]
                for f in range(0, width, LANES):
                    row = lanes_of(load(rows, (mover, f)), np.float64)
                    store(sums, (old, f), load(sums, (old, f)) - row)
                    store(sums, (new, f), load(sums, (new, f)) + row)
            for i in range(at, at + 64, LANES):
                store(labels, (0, i), load(labels, (1, i)))
        shifts = squares = lanes_of(0, np.float64)
        for j in range(k):
            size = sums[j, p]
            for f in range(0, width if size else 0, LANES):
                mean = where(places() < p - f, load(sums, (j, f)) * (1 / size), 0.0)
                shift = mean - load(centres, (j, f))
                shifts, squares = shifts + shift * shift, squares + mean * mean * size
                store(centres, (j, f), mean)
        between = total(squares)
        if total(shifts) <= tolerance:
            break
    return between


@ahead("f3 i1 i3 i")
@kernel
def hartigan(stack: FloatArray, ks: IntArray, out: IntArray, most: int) -> None:
    """Move single rows while that lowers the inertia; this also fills an empty cluster.

    `most` is the largest k. A `stack` of fewer rows than `LANES` comes padded to so many.
    """
    (sets, p, length), n = stack.shape, out.shape[2]
    centres, sizes = zeros((most, p)), zeros(most)
    labels = zeros(length, np.int32)
    for s in range(sets):
        features, tolerance = stack[s], 0.0
        for f in range(p):
            for i in range(n):
                tolerance += _TOLERANCE / (n * p) * features[f, i] * features[f, i]
        for c in range(len(ks)):
            for j in range(ks[c]):
                sizes[j] = 0.0
                for f in range(p):
                    centres[j, f] = 0.0
            for i in range(n):
                labels[i] = own = np.uint64(out[s, c, i])
                sizes[own] += 1
                for f in range(p):
                    centres[own, f] += features[f, i]
            for j in range(ks[c]):
                for f in range(p):
                    centres[j, f] /= sizes[j] if sizes[j] else 1.0
            _move_rows(features, n, ks[c], tolerance, centres, sizes, labels)
            for i in range(n):
                out[s, c, i] = labels[i]


@helper
def _move_rows(
    features: FloatArray,
    n: int,
    k: int,
    tolerance: float,
    centres: FloatArray,
    sizes: FloatArray,
    labels: Labels,
) -> None:
    """Weigh the next rows together, move the first that gains, and go on from the row after it."""
    (p, length), settled = (
        features.shape,
        n,
    )  # from this row on, none has gained since the last move
    for _ in range(_MOST_ITERATIONS):
        gained, i, end = 0.0, 0, settled
        while i < end:
            at = min(i, length - LANES)
            own = best = load(labels, at)
            saving, cost = lanes_of(0, np.float64), lanes_of(np.inf, np.float64)
            for j in range(k):
                square, size = lanes_of(0, np.float64), sizes[j]
                for f in range(p):
                    away = load(features, (f, at)) - centres[j, f]
                    square += away * away
                saving = where(own == j, square * (size / (size - 1) if size > 1 else 0.0), saving)
                joining = where(own == j, np.inf, square * (size / (size + 1)))
                best, cost = where(joining < cost, j, best), where(joining < cost, joining, cost)
            # The margin keeps rounding error from splitting identical rows.
            moving = bits((saving - cost > 1e-20 * tolerance) & (places() < n - at)) >> (i - at)
            if not moving:
                i = at + LANES
                continue
            i += lowest_bit(moving)
            row, old, new = np.uint64(i), np.uint64(labels[i]), np.uint64(lane(best, i - at))
            gained, labels[row] = gained + lane(saving - cost, i - at), new
            sizes[old] -= 1
            sizes[new] += 1
            leaving, coming = 1 / sizes[old], 1 / sizes[new]
            for f in range(p):
                centres[old, f] -= (features[f, row] - centres[old, f]) * leaving
                centres[new, f] += (features[f, row] - centres[new, f]) * coming
            i, settled, end = i + 1, i + 1, n
        if gained <= tolerance * n:
            break
