"""k-means for every candidate k of a stack of data sets.

Each start is seeded by greedy k-means++ (Arthur and Vassilvitskii 2007), whose first k picks
serve candidate k, and runs the iteration of Lloyd (1982). The best start is then improved by the
single-row moves of Hartigan (1975), which reach optima that Lloyd's iteration cannot. The starts
compare distances in single precision, which is finer than their tolerance; the moves use double.
"""

import numpy as np
from numpy.typing import NDArray

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.distances import aligned_zeros, squared_distances
from tocluster._kernels.jit import kernel

Singles = NDArray[np.float32]
Labels = NDArray[np.int32]

_MOST_ITERATIONS = 300
_TOLERANCE = 1e-4  # of the centres' squared shift, relative to the mean variance of a feature
_TILE_VALUES = 8000  # rows are assigned in tiles of about this many values, which stay in the cache


@kernel
def kmeans_of_stack(stack: FloatArray, ks: IntArray, draws: FloatArray, out: IntArray) -> None:
    """Fill `out` (sets, candidates, rows) from a centred, feature-major stack.

    `draws` are uniform numbers, shaped (sets, starts, largest k, trials for each pick).
    """
    sets, p, n = stack.shape
    starts, most = draws.shape[1], draws.shape[2]
    seeds, centres = np.empty((most, p), np.float32), np.empty((most, p))
    sums, sizes = np.empty((most, p)), np.empty(most)
    line = -(-n // 16) * 16  # so that each row of the block starts on a cache line
    block = aligned_zeros((p + 7) * line // 2).view(np.float32).reshape(p + 7, line)
    whole = block.view(np.int32)
    labels, nearest, partial, lowest = whole[0], whole[1], block[2], block[3]
    closest, trial, chosen, normal = block[4], block[5], block[6], np.empty(p, np.float32)
    cumulative, explained = np.empty(n), np.empty(len(ks))
    features = block[7:].reshape(p * line)[: p * n].reshape(p, n)
    for s in range(sets):
        total = 0.0
        for f in range(p):
            for i in range(n):
                features[f, i] = stack[s, f, i]
                total += stack[s, f, i] ** 2
        tolerance = _TOLERANCE * total / (n * p)
        for start in range(starts):
            _seed(features, draws[s, start], seeds, closest, trial, chosen, cumulative)
            for c in range(len(ks)):
                for j in range(ks[c]):
                    for f in range(p):
                        centres[j, f] = seeds[j, f]
                between = _lloyd(
                    features,
                    ks[c],
                    tolerance,
                    centres,
                    sums,
                    sizes,
                    labels,
                    nearest,
                    normal,
                    partial,
                    lowest,
                )
                if start == 0 or between > explained[c]:
                    explained[c] = between
                    for i in range(n):
                        out[s, c, i] = labels[i]


@kernel
def _seed(
    features: Singles,
    draws: FloatArray,
    seeds: Singles,
    closest: Singles,
    trial: Singles,
    chosen: Singles,
    cumulative: FloatArray,
) -> None:
    """Pick rows far from those already picked, keeping the best of a few trials each time."""
    p, n = features.shape
    for i in range(n):
        closest[i], cumulative[i] = np.inf, i + 1.0
    for pick in range(draws.shape[0]):
        point, best, best_row = seeds[pick], np.inf, 0
        for t in range(draws.shape[1] if pick else 1):
            goal, row, span = draws[pick, t] * cumulative[n - 1], 0, n
            while span > 1:
                half = span // 2
                row += half * (cumulative[row + half - 1] <= goal)
                span -= half
            for f in range(p):
                point[f] = features[f, row]
            squared_distances(features, point, trial)  # type: ignore[arg-type]
            potential = np.float32(0)
            for i in range(n):
                trial[i] = trial[i] if trial[i] < closest[i] else closest[i]
                potential += trial[i]
            if potential < best:
                best, best_row = float(potential), row
                for i in range(n):
                    chosen[i] = trial[i]
        for f in range(p):
            point[f] = features[f, best_row]
        running = 0.0
        for i in range(n):
            closest[i] = chosen[i]
            running += chosen[i]
            cumulative[i] = running


@kernel
def _lloyd(
    features: Singles,
    k: int,
    tolerance: float,
    centres: FloatArray,
    sums: FloatArray,
    sizes: FloatArray,
    labels: Labels,
    nearest: Labels,
    normal: Singles,
    partial: Singles,
    lowest: Singles,
) -> float:
    """Iterate from `centres`, fill `labels`, and return the between-cluster sum of squares."""
    p, n = features.shape
    for j in range(k):
        sizes[j] = 0.0
        for f in range(p):
            sums[j, f] = 0.0
    between, tile = 0.0, max(64, _TILE_VALUES // max(p, 2) // 64 * 64)
    for iteration in range(_MOST_ITERATIONS):
        for start in range(0, n, tile):
            # Unsigned indices spare numba its check for negative ones, which stops vectorising.
            first, rows = np.uint64(start), np.uint64(min(tile, n - start))
            for i in range(rows):
                lowest[i], nearest[i] = 0.0, 0
            for j in range(1, k):
                # Centre j beats centre 0 by offset - x·normal, so centre 0 needs no pass.
                offset = 0.0
                for f in range(p):
                    normal[f] = centres[j, f] - centres[0, f]
                    offset += 0.5 * normal[f] * (centres[j, f] + centres[0, f])
                f, level, zero, label = 0, np.float32(offset), np.float32(0), np.int32(j)
                while p - f > 2:
                    g, h = min(f + 3, p - 1), min(f + 4, p - 1)
                    a, b, c = normal[f], normal[f + 1], normal[f + 2]
                    d, e = normal[g] if g == f + 3 else zero, normal[h] if h == f + 4 else zero
                    for i in range(rows):
                        row = first + i
                        partial[i] = (
                            (partial[i] if f else zero)
                            + a * features[f, row]
                            + b * features[f + 1, row]
                            + c * features[f + 2, row]
                            + d * features[g, row]
                            + e * features[h, row]
                        )
                    f += 5
                g, h = max(p - 2, 0), p - 1
                a, b = normal[g] if p - f == 2 else zero, normal[h] if p - f >= 1 else zero
                for i in range(rows):
                    row = first + i
                    score = level - partial[i] - a * features[g, row] - b * features[h, row]
                    closer = score < lowest[i]
                    lowest[i] = score if closer else lowest[i]
                    nearest[i] = label if closer else nearest[i]
            if p <= 2:  # summing afresh vectorises, and costs less than finding the rows that moved
                for j in range(k):
                    size = x = y = 0.0
                    for i in range(rows):
                        inside = 1.0 if nearest[i] == j else 0.0
                        size += inside
                        x += inside * features[0, first + i]
                        y += inside * features[p - 1, first + i]
                    if start:
                        size, x, y = size + sizes[j], x + sums[j, 0], y + sums[j, p - 1]
                    sizes[j], sums[j, 0], sums[j, p - 1] = size, x, y
                for i in range(rows):
                    labels[first + i] = nearest[i]
                continue
            if iteration == 0:
                for i in range(rows):
                    new = np.uint64(nearest[i])
                    labels[first + i] = nearest[i]
                    sizes[new] += 1
                    for f in range(p):
                        sums[new, f] += features[f, first + i]
                continue
            for i in range(rows):
                if nearest[i] != labels[first + i]:
                    old, new = np.uint64(labels[first + i]), np.uint64(nearest[i])
                    labels[first + i] = nearest[i]
                    sizes[old] -= 1
                    sizes[new] += 1
                    for f in range(p):
                        sums[old, f] -= features[f, first + i]
                        sums[new, f] += features[f, first + i]
        shift = between = 0.0
        for j in range(k):
            if sizes[j] > 0:
                for f in range(p):
                    mean = sums[j, f] / sizes[j]
                    shift += (mean - centres[j, f]) ** 2
                    between += mean * sums[j, f]
                    centres[j, f] = mean
        if shift <= tolerance:
            break
    return between


@kernel
def hartigan(
    stack: FloatArray, ks: IntArray, out: IntArray, centres: FloatArray, sizes: FloatArray
) -> None:
    """Move single rows while that lowers the inertia; this also fills an empty cluster.

    `centres` and `sizes` are room for those of the largest k.
    """
    sets, p, n = stack.shape
    for turn in range(sets * len(ks)):
        s, c, tolerance = turn // len(ks), turn % len(ks), 0.0
        features, k, labels = stack[s], ks[c], out[s, c]
        for f in range(p):
            for i in range(n):
                tolerance += _TOLERANCE / (n * p) * features[f, i] * features[f, i]
        for j in range(k):
            sizes[j] = 0.0
            for f in range(p):
                centres[j, f] = 0.0
        for i in range(n):
            sizes[labels[i]] += 1
            for f in range(p):
                centres[labels[i], f] += features[f, i]
        for j in range(k):
            for f in range(p):
                centres[j, f] /= max(sizes[j], 1.0)
        for _ in range(_MOST_ITERATIONS):
            gained = 0.0
            for i in range(n):
                old = new = labels[i]
                saving, cost = 0.0, np.inf
                for j in range(k):
                    distance = 0.0
                    for f in range(p):
                        distance += (features[f, i] - centres[j, f]) ** 2
                    if j == old:
                        saving = distance * sizes[j] / (sizes[j] - 1) if sizes[j] > 1 else 0.0
                    elif distance * sizes[j] < cost * (sizes[j] + 1):
                        new, cost = j, distance * sizes[j] / (sizes[j] + 1)
                # The margin keeps rounding error from splitting identical rows.
                if saving - cost > 1e-20 * tolerance:
                    gained += saving - cost
                    labels[i] = new
                    sizes[old] -= 1
                    sizes[new] += 1
                    for f in range(p):
                        centres[old, f] -= (features[f, i] - centres[old, f]) / sizes[old]
                        centres[new, f] += (features[f, i] - centres[new, f]) / sizes[new]
            if gained <= tolerance * n:
                break
