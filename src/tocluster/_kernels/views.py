"""Scores along the directions in which the valley test looks, each row left out of its own."""

import math

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._kernels.jit import kernel


@kernel
def discriminate(
    white: FloatArray,
    rounds: int,
    least_slope: float,
    shares: FloatArray,
    axes: FloatArray,
    scores: FloatArray,
) -> None:
    """Improve each split of the rows by turns of a discriminant and a two-normal mixture.

    `white` is features by rows, whitened so that the ridge regression of y is `white @ y`.
    `shares` (splits, rows) says how far each row is in the upper group, and is overwritten. Fills
    `axes`, and `scores` with the standardised leave-one-out predictions.
    """
    d, n = white.shape
    leverage = np.zeros(n)
    for j in range(d):
        for i in range(n):
            leverage[i] += white[j, i] ** 2
    for split in range(len(shares)):
        share, score = shares[split], scores[split]
        for turn in range(rounds):
            upper = 0.0
            for i in range(n):
                upper += share[i] / n
            for i in range(n):
                score[i] = -leverage[i] * (share[i] - upper)
            for j in range(d):
                along = 0.0
                for i in range(n):
                    along += white[j, i] * share[i]
                axes[split, j] = along
                for i in range(n):
                    score[i] += along * white[j, i]
            mean, squares = 0.0, 1e-300
            for i in range(n):
                score[i] /= 1 - leverage[i]
                mean += score[i] / n
            for i in range(n):
                squares += (score[i] - mean) ** 2 / n
            for i in range(n):
                score[i] = (score[i] - mean) / math.sqrt(squares)
            for _ in range(2 if turn < rounds - 1 else 0):
                upper, moment = 0.0, 0.0
                for i in range(n):
                    upper += share[i] / n
                    moment += share[i] * score[i] / n
                upper = min(max(upper, 1 / n), 1 - 1 / n)
                high, low = moment / upper, -moment / (1 - upper)
                within = max(1 + high * low, 0.01)
                slope = max((high - low) / within, least_slope)
                odds = math.log(upper / (1 - upper)) - slope * (high + low) / 2
                for i in range(n):
                    share[i] = 1 / (1 + math.exp(-odds - slope * score[i]))


@kernel
def neighbouring_cells(
    distances: FloatArray,
    between: FloatArray,
    cell: IntArray,
    weight: float,
    reach: float,
    pairs: IntArray,
    sides: BoolArray,
    scores: FloatArray,
) -> None:
    """Link the cells by their busiest boundaries into a tree, and look across each link.

    `distances` (cells, rows) and `between` (cells, cells) are squared, in units of the scatter
    within cells, in which a row has this `weight`; the former are overwritten. For each link,
    fills `pairs`, the `sides` into which it cuts the tree, and `scores` along the line through its
    centres. A score is infinite for a row that does not face the shared boundary. The rest fill a
    prism, which is convex.
    """
    k, n = distances.shape
    sizes, margin, rival = np.zeros(k), np.empty(n), np.empty(n, np.int64)
    for i in range(n):
        sizes[cell[i]] += 1
    typical = 1e-300
    for i in range(n):
        # Take the row out of its centre, and out of the scatter (Sherman and Morrison).
        own, near = cell[i], distances[cell[i], i]
        grow = sizes[own] / max(sizes[own] - 1, 1.0)
        rival[i] = 1 - min(own, 1)
        for c in range(k):
            along = (near + distances[c, i] - between[c, own]) / 2
            distances[c, i] += weight * grow * along**2 / max(1 - weight * grow * near, 0.01)
        distances[own, i] *= grow**2
        for c in range(k):
            if c != own and distances[c, i] < distances[rival[i], i]:
                rival[i] = c
        gap = abs(distances[rival[i], i] - distances[own, i])
        margin[i] = gap / math.sqrt(between[rival[i], own] + 1e-300)
        typical += margin[i] / n
    traffic = np.zeros((k, k))
    for i in range(n):
        traffic[cell[i], rival[i]] += math.exp(-margin[i] / (0.1 * typical))

    linked = np.zeros(k)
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


@kernel
def smooth_terms(order: IntArray, mass: FloatArray, contrast: FloatArray, out: FloatArray) -> None:
    """Add to `out` (columns, orders) a contrast of orthonormal Legendre polynomials of the ranks.

    `order` (columns, rows) sorts each column, and ranks are by the rows' `mass`, which sums to 1.
    """
    for column in range(len(order)):
        below = -1.0
        for i in order[column]:
            rank, below = below + mass[i], below + 2 * mass[i]
            before, now = 1.0, rank
            for j in range(1, out.shape[1] + 1):
                out[column, j - 1] += contrast[i] * now * math.sqrt(2 * j + 1)
                before, now = now, ((2 * j + 1) * rank * now - j * before) / (j + 1)
