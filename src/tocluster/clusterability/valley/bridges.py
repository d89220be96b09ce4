"""Tell a valley between groups from the shadow of a curve.

Seen from the side, a bent continuum piles up where it turns, and thins where it crosses the view.
Between groups, the rows in the valley are stragglers from either side, so across the view they are
a blend of the two peaks' rows. On a curve they are a bridge, in a place of their own.
"""

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster._core.axes import principal_axes
from tocluster._kernels.bridges import ORDERS, across_valley, unlike_a_blend
from tocluster.clusterability.valley import constants

_MOST_ROWS = 4000


def bridge(columns: FloatArray, scores: FloatArray, windows: FloatArray) -> float:
    """How sure it is that a dense bridge crosses the valley, from 0 to 1.

    `columns` are features by rows.
    """
    (low, low_width), _, (high, high_width) = windows.tolist()
    reach = (high - low) / 2 + 2 * max(low_width, high_width)
    near = (np.abs(scores - (low + high) / 2) < reach).nonzero()[0]
    near, d = np.ascontiguousarray(near[:: len(near) // _MOST_ROWS + 1]), len(columns)
    counts, part = np.zeros(3, np.int64), np.empty(len(near), np.int64)
    across = np.zeros((len(near) + 1, d))
    across = across[: across_valley(columns, scores, windows, near, counts, part, across)]
    first, inside, last = counts.tolist()
    if d < 2 or min(first, inside, last) < 2:
        return 0.0
    across -= np.add.reduce(across) / len(across)
    principal = principal_axes(across, min(3, d - 1))[1].T @ across.T
    seen = np.ascontiguousarray(principal if d == 2 else np.concatenate([principal, across.T]))
    evidence = unlike_a_blend(seen, seen.argsort(), part, counts, np.empty(ORDERS))
    evidence -= constants.TOLERANCE * inside + constants.CHANCE
    if evidence <= 0 or _is_a_neck(principal, scores[near[: len(across)]], windows):
        return 0.0
    return min(evidence / (constants.CERTAIN - constants.CHANCE), 1.0)


def _is_a_neck(across: FloatArray, along: FloatArray, windows: FloatArray) -> bool:
    """Whether both peaks bulge far beyond the valley's rows on every side, as no curve does."""
    if len(across) > 2:  # with more dimensions, too few rows lie by a neck to show it
        return False
    # Seen along the valley's rows, since a curve leaves each bend at one end.
    inside = np.abs(along - windows[1, 0]) < 0.6 * windows[1, 1]
    if np.count_nonzero(inside) < 4:
        return False
    ahead = along[inside] - along[inside].mean()
    across = across - np.outer(across[:, inside] @ ahead / (ahead @ ahead + 1e-300), along)
    low, middle, high = (across[:, np.abs(along - at) < width / 3] for at, width in windows)
    if min(low.shape[1], high.shape[1]) < constants.ROWS_BY_A_NECK or middle.shape[1] < 2:
        return False
    centre = np.median(middle, axis=1, keepdims=True)
    reach = constants.NECK * np.sqrt(np.mean((middle - centre) ** 2, axis=1))
    quartiles = (np.quantile(peak - centre, [0.2, 0.8], axis=1) for peak in (low, high))
    return all((np.minimum(-below, above) > reach).all() for below, above in quartiles)
