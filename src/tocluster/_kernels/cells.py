"""Cells of rows in the units of their pooled scatter, and the views across their boundaries."""

import math

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._kernels.jit import kernel
from tocluster._kernels.mixture.elementary import exp


@kernel
def pool(
    columns: FloatArray,
    cell: IntArray,
    sizes: IntArray,
    means: FloatArray,
    residuals: FloatArray,
    scatter: FloatArray,
) -> float:
    """Add up the cells' `means` and fill the lower triangle of the `scatter` about them.

    `columns` and `residuals` are features by rows. Returns the sum of the squared correlations.
    """
    d, n = columns.shape
    for i in range(n):
        own = np.uint64(cell[i])
        share = 1 / sizes[own]
        for f in range(d):
            means[own, f] += share * columns[f, i]
    observed = 0.0
    for f in range(d):
        for i in range(n):
            residuals[f, i] = columns[f, i] - means[np.uint64(cell[i]), f]
        for back in range(f + 1):
            g, total = f - back, 0.0
            for i in range(n):
                total += residuals[f, i] * residuals[g, i]
            scatter[f, g] = total
            if back:
                observed += 2 * total / (scatter[f, f] + 1e-300) * total / (scatter[g, g] + 1e-300)
    return observed


@kernel
def neighbouring_cells(
    white: FloatArray,
    centres: FloatArray,
    cell: IntArray,
    sizes: IntArray,
    weight: float,
    reach: float,
    pairs: IntArray,
    sides: BoolArray,
    scores: FloatArray,
) -> None:
    """Link the cells by their busiest boundaries into a tree, and look across each link.

    `white` (features, rows) and `centres` (cells, features) are in units of the scatter within
    cells, in which a row has this `weight`. For each link, fills `pairs`, the `sides` into which it
    cuts the tree, and `scores` along the line through its centres. A score is infinite for a row
    that does not face the shared boundary. The rest fill a prism, which is convex.
    """
    (k, d), n = centres.shape, len(cell)
    distances, between, traffic = np.empty((k + 2, n)), np.empty((k, k)), np.empty((k + 1, k))
    margin, rivals, linked = distances[k], distances[k + 1], traffic[k]
    for c in range(k):
        for i in range(n):
            distances[c, i] = 0.0
        for other in range(k):
            between[c, other] = traffic[c, other] = linked[other] = 0.0
        for f in range(d):
            centre = centres[c, f]
            for i in range(n):
                distances[c, i] += (white[f, i] - centre) * (white[f, i] - centre)
            for other in range(k):
                between[c, other] += (centres[other, f] - centre) * (centres[other, f] - centre)
    typical = 1e-300
    for i in range(n):
        # Take the row out of its centre, and out of the scatter (Sherman and Morrison).
        own = cell[i]
        near, grow = distances[own, i], sizes[own] / max(sizes[own] - 1.0, 1.0)
        lever, rival, least = weight * grow / max(1 - weight * grow * near, 0.01), 0, math.inf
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
        traffic[cell[i], int(rivals[i])] += margin[i]

    linked[0] = 1
    for link in range(k - 1):  # Prim's algorithm
        most = -1.0
        for a in range(k):
            for b in range(k):
                both = traffic[a, b] + traffic[b, a] + 1e-200 / (between[a, b] + 1e-12)
                if linked[a] > linked[b] and both > most:
                    most, pairs[link, 0], pairs[link, 1] = both, a, b
        linked[pairs[link, 1]] = 1
    for link in range(k - 1):
        a, b, score = pairs[link, 0], pairs[link, 1], scores[link]
        sides[link, b] = True
        for later in range(link + 1, k - 1):
            sides[link, pairs[later, 1]] = sides[link, pairs[later, 0]]
        for i in range(n):
            t = (distances[a, i] - distances[b, i]) / (2 * between[a, b] + 1e-300)
            score[i] = t if abs(t) < reach else math.inf
        for c in range(k):
            if c != a and c != b:
                tilt = between[a, b] + between[a, c] - between[b, c]
                for i in range(n):
                    faces = distances[c, i] - distances[a, i] + tilt * score[i] >= 0
                    score[i] = score[i] if faces else math.inf
