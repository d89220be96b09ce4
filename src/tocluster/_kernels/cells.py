"""Cells of rows in the units of their pooled scatter, and the views across their boundaries."""

import math

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._kernels.ahead import ahead
from tocluster._kernels.jit import kernel
from tocluster._kernels.lanes import zeros
from tocluster._kernels.mixture.elementary import exp, invert_root


@ahead("f3 i2 f2 f i2 f3 f3 f1 f1")
@kernel
def pool(
    stack: FloatArray,
    cells: IntArray,
    ridges: FloatArray,
    least: float,
    sizes: IntArray,
    means: FloatArray,
    roots: FloatArray,
    shrinkages: FloatArray,
    levels: FloatArray,
) -> None:
    """Add up each set's cells' `sizes` and `means`, and invert the root of its pooled scatter.

    A set is features by rows. Without `ridges`, the correlations shrink by at `least` so much.
    `levels` receives the log determinants of the roots before they are inverted.
    """
    sets, d, n = stack.shape
    residuals, floors = zeros((d, n), np.float64), zeros(d, np.float64)
    for s in range(sets):
        scatter, observed = roots[s], 0.0
        for i in range(n):
            sizes[s, np.uint64(cells[s, i])] += 1
        for i in range(n):
            own = np.uint64(cells[s, i])
            share = 1 / sizes[s, own]
            for f in range(d):
                means[s, own, f] += share * stack[s, f, i]
        for f in range(d):
            for i in range(n):
                residuals[f, i] = stack[s, f, i] - means[s, np.uint64(cells[s, i]), f]
            for back in range(f + 1):
                g, total = f - back, 0.0
                for i in range(n):
                    total += residuals[f, i] * residuals[g, i]
                scatter[f, g] = total
                if back:
                    slope = total / (scatter[f, f] + 1e-300)
                    observed += 2 * slope * total / (scatter[g, g] + 1e-300)
        by_chance = d * (d - 1) / n + 1e-300
        chance = by_chance / max(observed, by_chance)
        shrinkages[s] = shrinkage = 0.0 if len(ridges) else max(least, chance * chance * chance)
        for f in range(d):
            squares = scatter[f, f]
            for c in range(sizes.shape[1]):
                squares += sizes[s, c] * means[s, c, f] * means[s, c, f]
            ridge = ridges[s, f] if len(ridges) else 1e-12 * squares + 1e-200
            scatter[f, f], floors[f] = scatter[f, f] + ridge, ridge / 2
            for g in range(f):
                scatter[f, g] *= 1 - shrinkage
        levels[s] = invert_root(scatter, d, floors)


@ahead("f3 f3 i2 i2 f1 f i3 b3 f3 f2 f2 f2")
@kernel
def neighbouring_cells(
    white: FloatArray,
    centres: FloatArray,
    cell: IntArray,
    sizes: IntArray,
    weights: FloatArray,
    reach: float,
    pairs: IntArray,
    sides: BoolArray,
    scores: FloatArray,
    distances: FloatArray,
    between: FloatArray,
    traffic: FloatArray,
) -> None:
    """Link each set's cells by their busiest boundaries into a tree, and look across each link.

    `white` (features, rows) and `centres` (cells, features) are in units of the scatter within
    cells, in which a row has its set's weight. For each link, fills `pairs`, the `sides` into which
    it cuts the tree, and `scores` along the line through its centres. A score is infinite for a row
    that does not face the shared boundary. The rest fill a prism, which is convex. The last three
    are room for (cells + 2, rows), (cells, cells) and (cells + 1, cells).
    """
    (sets, k, d), n = centres.shape, cell.shape[1]
    margin, rivals, linked = distances[k], distances[k + 1], traffic[k]
    for s in range(sets):
        for c in range(k):
            for i in range(n):
                distances[c, i] = 0.0
            for other in range(k):
                between[c, other] = traffic[c, other] = linked[other] = 0.0
            for f in range(d):
                centre = centres[s, c, f]
                for i in range(n):
                    distances[c, i] += (white[s, f, i] - centre) * (white[s, f, i] - centre)
                for other in range(k):
                    step = centres[s, other, f] - centre
                    between[c, other] += step * step
        typical = 1e-300
        for i in range(n):
            # Take the row out of its centre, and out of the scatter (Sherman and Morrison).
            own = cell[s, i]
            near, grow = distances[own, i], sizes[s, own] / max(sizes[s, own] - 1.0, 1.0)
            lever = weights[s] * grow / max(1 - weights[s] * grow * near, 0.01)
            rival, least = 0, math.inf
            for c in range(k):
                along = (near + distances[c, i] - between[own, c]) / 2
                distances[c, i] = now = distances[c, i] + lever * along * along
                rival, least = (c, now) if now < least and c != own else (rival, least)
            distances[own, i] *= grow * grow
            margin[i] = abs(least - distances[own, i]) / math.sqrt(between[own, rival] + 1e-300)
            rivals[i], typical = rival, typical + margin[i] / n
        for i in range(n):
            margin[i] = exp(-margin[i] / (0.1 * typical))
        for i in range(n):
            traffic[cell[s, i], int(rivals[i])] += margin[i]

        linked[0] = 1
        for link in range(k - 1):  # Prim's algorithm
            most = -1.0
            for a in range(k):
                for b in range(k):
                    both = traffic[a, b] + traffic[b, a] + 1e-200 / (between[a, b] + 1e-12)
                    if linked[a] > linked[b] and both > most:
                        most, pairs[s, link, 0], pairs[s, link, 1] = both, a, b
            linked[pairs[s, link, 1]] = 1
        for link in range(k - 1):
            a, b, score = pairs[s, link, 0], pairs[s, link, 1], scores[s, link]
            sides[s, link, b] = True
            for later in range(link + 1, k - 1):
                sides[s, link, pairs[s, later, 1]] = sides[s, link, pairs[s, later, 0]]
            for i in range(n):
                t = (distances[a, i] - distances[b, i]) / (2 * between[a, b] + 1e-300)
                score[i] = t if abs(t) < reach else math.inf
            for c in range(k):
                if c != a and c != b:
                    tilt = between[a, b] + between[a, c] - between[b, c]
                    for i in range(n):
                        faces = distances[c, i] - distances[a, i] + tilt * score[i] >= 0
                        score[i] = score[i] if faces else math.inf
