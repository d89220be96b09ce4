"""Tell a valley between groups from the shadow of a curve.

Seen from the side, a bent continuum piles up where it turns, and thins where it crosses the view.
Between groups, the rows in the valley are stragglers from either side, so across the view they are
a blend of the two peaks' rows. On a curve they are a bridge, in a place of their own.
"""

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.axes import principal_axes
from tocluster._kernels.bridges import MOST_ROWS, ORDERS, across_valleys, unlike_a_blend
from tocluster.clusterability.valley import constants


def bridges(
    stack: FloatArray, sets: IntArray, scores: FloatArray, windows: FloatArray
) -> FloatArray:
    """How sure it is that a dense bridge crosses each valley, from 0 to 1.

    The `stack` is (sets, features, rows). Each valley has its set, its scores and its windows.
    """
    (_, d, n), count = stack.shape, len(sets)
    if d < 2 or not count:
        return np.zeros(count)
    near, part = np.empty((2, count, min(n, MOST_ROWS)), np.int64)
    counts, across = np.zeros((count, 3), np.int64), np.zeros((count, d, near.shape[1]))
    sets = np.ascontiguousarray(sets)
    across_valleys(stack, sets, scores, windows, np.empty(d), near, part, counts, across)
    totals = np.add.reduce(counts, axis=1)
    across = across[:, :, : totals.max()]
    if across.shape[2] < 6:
        return np.zeros(count)
    principal = principal_axes(across.mT, min(3, d - 1))[1].mT @ across
    seen = principal.copy() if d == 2 else np.concatenate([principal, across], axis=1)
    np.copyto(seen, np.inf, where=np.arange(seen.shape[2]) >= totals[:, None, None])
    evidence = np.zeros(count)
    unlike_a_blend(seen, seen.argsort(), part, counts, np.empty(ORDERS), evidence)
    evidence -= constants.TOLERANCE * counts[:, 1] + constants.CHANCE
    # With more dimensions, too few rows lie by a neck to show it.
    for v in np.flatnonzero(evidence > 0).tolist() if d <= 3 else ():
        rows = slice(totals[v])
        evidence[v] *= not _is_a_neck(principal[v, :, rows], scores[v, near[v, rows]], windows[v])
    return (evidence / (constants.CERTAIN - constants.CHANCE)).clip(0, 1)


def _is_a_neck(across: FloatArray, along: FloatArray, windows: FloatArray) -> bool:
    """Whether both peaks bulge far beyond the valley's rows on every side, as no curve does."""
    # Seen along the valley's rows, since a curve leaves each bend at one end.
    inside = np.abs(along - windows[1, 0]) < 0.6 * windows[1, 1]
    if np.count_nonzero(inside) < 4:
        return False
    ahead = along[inside] - along[inside].mean()
    across = across - np.outer(across[:, inside] @ ahead / (ahead @ ahead + 1e-300), along)
    low, middle, high = (across[:, np.abs(along - at) < width / 3] for at, width in windows)
    if min(low.shape[1], high.shape[1]) < constants.ROWS_BY_A_NECK or middle.shape[1] < 2:
        return False
    ordered, count = np.sort(middle), middle.shape[1]
    centre = (ordered[:, [count // 2]] + ordered[:, [(count - 1) // 2]]) / 2
    reach = constants.NECK * np.linalg.norm(middle - centre, axis=1, keepdims=True) / count**0.5
    sides = (beyond for peak in (low, high) for beyond in (peak - centre, centre - peak))
    return all((side > reach).sum(axis=1).min() > (side.shape[1] + 1.5) / 5 for side in sides)
