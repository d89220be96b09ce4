"""How the rows in a valley differ, across the view, from those in its two peaks."""

import math

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.ahead import ahead
from tocluster._kernels.jit import exact_kernel

ORDERS = 6
"""Of the polynomials in the smooth test."""
MOST_ROWS = 4000
_INNER = 0.9  # of a window's half-width, within which a row counts as inside it


@ahead("f3 i1 f2 f3 f1 i2 i2 i2 f3")
@exact_kernel
def across_valleys(
    stack: FloatArray,
    sets: IntArray,
    scores: FloatArray,
    windows: FloatArray,
    slopes: FloatArray,
    near: IntArray,
    part: IntArray,
    counts: IntArray,
    across: FloatArray,
) -> None:
    """For each valley, in one of the `sets`, gather the rows that lie in one of its windows.

    Lists them in `near`, or as even a sample as it has room for. Fills each one's window, `part`,
    and `across` (features, rows) with what is left of the features once the slope within the sides
    and the mean are taken out. Adds to `counts` the rows in the three windows. `slopes` is room.
    """
    _, d, n = stack.shape
    for v in range(len(sets)):
        s, centre, middle = sets[v], windows[v, 1, 0], (windows[v, 0, 0] + windows[v, 2, 0]) / 2
        reach = windows[v, 2, 0] - middle + 2 * max(windows[v, 0, 1], windows[v, 2, 1])
        within_reach = 0
        for i in range(n):
            within_reach += abs(scores[v, i] - middle) < reach
        step, wait, total = within_reach // MOST_ROWS + 1, 0, 0
        above, upper, lower = 0, 0.0, 0.0
        for i in range(n):
            if abs(scores[v, i] - middle) < reach:
                if wait == 0:
                    near[v, total], total, wait, away = i, total + 1, step, scores[v, i] - centre
                    above, upper = above + (away > 0), upper + max(away, 0.0)
                    lower += min(away, 0.0)
                wait -= 1
        upper, lower = centre + upper / max(above, 1), centre + lower / max(total - above, 1)
        spread, m = 1e-300, 0
        for f in range(d):
            slopes[f] = 0.0
        for place in range(total):
            i = near[v, place]
            score = scores[v, i]
            within = score - (upper if score > centre else lower)
            spread += within * score
            for f in range(d):
                slopes[f] += within * stack[s, f, i]
            for turn in range(3):
                w = (turn + 1) % 3  # the valley first
                if abs(score - windows[v, w, 0]) < _INNER * windows[v, w, 1]:
                    near[v, m], part[v, m], m = i, w, m + 1
                    counts[v, w] += 1
                    break
        for f in range(d):
            slope, mean = slopes[f] / spread, 0.0
            for place in range(m):
                row = np.uint64(near[v, place])
                across[v, f, place] = left = stack[s, f, row] - scores[v, row] * slope
                mean += left
            for place in range(m):
                across[v, f, place] -= mean / m


@ahead("f3 i3 i2 i2 f1 f1")
@exact_kernel
def unlike_a_blend(
    columns: FloatArray,
    order: IntArray,
    part: IntArray,
    counts: IntArray,
    terms: FloatArray,
    found: FloatArray,
) -> None:
    """Neyman's smooth test of each valley's rows against half of each peak's, in the best column.

    `order` sorts each of the `columns` (valleys, features, rows), and `terms` is room for `ORDERS`
    sums. A valley without two rows in each window keeps what it has in `found`.
    """
    for v in range(len(found)):
        first, inside, last = counts[v, 0], counts[v, 1], counts[v, 2]
        if min(first, inside, last) < 2:
            continue
        total, best, varying = first + inside + last, -math.inf, 0
        contrasts, peaks = (-0.5 / first, 1 / inside, -0.5 / last), (first + last) / total
        masses = -contrasts[0] * peaks, 1 / total, -contrasts[2] * peaks
        variance = contrasts[1] - (contrasts[0] + contrasts[2]) / 2
        for f in range(order.shape[1]):
            if columns[v, f, order[v, f, total - 1]] - columns[v, f, order[v, f, 0]] < 1e-5:
                continue
            below, evidence, varying = -1.0, 0.0, varying + 1
            for j in range(ORDERS):
                terms[j] = 0.0
            for place in range(total):
                w = np.uint64(part[v, np.uint64(order[v, f, place])])
                rank, below = below + masses[w], below + 2 * masses[w]
                before, now = contrasts[w], contrasts[w] * rank
                for j in range(1, ORDERS + 1):  # Legendre's polynomials of the ranks
                    terms[j - 1] += now
                    before, now = now, (2 * j + 1) / (j + 1) * rank * now - j / (j + 1) * before
            for j in range(ORDERS):
                evidence += terms[j] * terms[j] * (2 * j + 3) / variance - 1.5
                best = max(best, evidence)
        found[v] = best - 2.5 * math.log(max(varying, 1))
