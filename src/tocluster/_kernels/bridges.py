"""How the rows in a valley differ, across the view, from those in its two peaks."""

import math

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.jit import exact_kernel

ORDERS = 6
"""Of the polynomials in the smooth test."""
_INNER = 0.9  # of a window's half-width, within which a row counts as inside it


@exact_kernel
def across_valley(
    columns: FloatArray,
    scores: FloatArray,
    windows: FloatArray,
    near: IntArray,
    counts: IntArray,
    part: IntArray,
    across: FloatArray,
) -> int:
    """Keep those of the rows `near` a valley that lie in one of its windows, and say how many.

    Moves them to the front of `near`. Fills each one's window, `part`, and `across` (rows,
    features) with what is left of `columns` once the slope within the sides is taken out. Adds to
    `counts` the rows in the three windows.
    """
    centre, m = windows[1, 0], 0
    above, upper, lower = 0, 0.0, 0.0
    for i in near:
        away = scores[i] - centre
        above, upper, lower = above + (away > 0), upper + max(away, 0.0), lower + min(away, 0.0)
    upper, lower = centre + upper / max(above, 1), centre + lower / max(len(near) - above, 1)
    slopes, spread = across[len(near)], 1e-300
    for i in near:
        within = scores[i] - (upper if scores[i] > centre else lower)
        spread += within * scores[i]
        for f in range(len(columns)):
            slopes[f] += within * columns[f, i]
    for i in near:
        for turn in range(3):
            w = (turn + 1) % 3  # the valley first
            if abs(scores[i] - windows[w, 0]) < _INNER * windows[w, 1]:
                for f in range(len(columns)):
                    across[m, f] = columns[f, i] - scores[i] * slopes[f] / spread
                near[m], part[m], counts[w], m = i, w, counts[w] + 1, m + 1
                break
    return m


@exact_kernel
def unlike_a_blend(
    columns: FloatArray, order: IntArray, part: IntArray, counts: IntArray, terms: FloatArray
) -> float:
    """Neyman's smooth test of the valley's rows against half of each peak's, in the best column.

    `order` sorts each of the `columns` (features, rows), and `terms` is room for `ORDERS` sums.
    """
    total, best, varying = counts[0] + counts[1] + counts[2], -math.inf, 0
    contrasts = -0.5 / counts[0], 1 / counts[1], -0.5 / counts[2]
    peaks = (total - counts[1]) / total
    masses = -contrasts[0] * peaks, 1 / total, -contrasts[2] * peaks
    variance = contrasts[1] - (contrasts[0] + contrasts[2]) / 2
    for f in range(len(order)):
        if columns[f, order[f, total - 1]] - columns[f, order[f, 0]] < 1e-5:
            continue
        below, evidence, varying = -1.0, 0.0, varying + 1
        for j in range(ORDERS):
            terms[j] = 0.0
        for i in order[f]:
            w = np.uint64(part[i])
            rank, below = below + masses[w], below + 2 * masses[w]
            before, now = contrasts[w], contrasts[w] * rank
            for j in range(1, ORDERS + 1):  # Legendre's polynomials of the ranks
                terms[j - 1] += now
                before, now = now, (2 * j + 1) / (j + 1) * rank * now - j / (j + 1) * before
        for j in range(ORDERS):
            evidence += terms[j] * terms[j] * (2 * j + 3) / variance - 1.5
            best = max(best, evidence)
    return best - 2.5 * math.log(max(varying, 1))
