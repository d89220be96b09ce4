"""Put cells that were filled in, with a mean or a prediction, back on their column's grid.

One such cell between two answers would otherwise be a category that hardly anyone chose.
"""

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster.clusterability.valley import constants
from tocluster.clusterability.valley.tally import Tally

_ROUNDING = 0.011  # of a step: thirds that were saved to three decimals are still on their grid
_COMMONEST = 4
_FIRST, _SECOND = np.triu_indices(_COMMONEST, 1)


def regridded(tally: Tally) -> dict[int, FloatArray]:
    """For the columns with levels that lie off a grid, the nearest point of it for each level."""
    counts, values, n, moved = tally.counts, tally.values, tally.n, {}
    if (three := (tally.sizes == 3) & (counts[:, 1] < (1 - constants.ON_GRID) * n)).any():
        # The mean of a two-valued column, when near one half, lies on a grid of three points.
        off_centre = (counts[:, :3] * (values[:, :3] - values[:, 1:2])).sum(axis=1)
        three &= np.abs(off_centre) < constants.AT_THE_MEAN * tally.span * n
        for c in three.nonzero()[0].tolist():
            moved[c] = values[c, [0, 0 if counts[c, 0] >= counts[c, 2] else 2, 2]]
    tied = counts > 2
    uneven = ~three & (tally.widest >= (1 + _ROUNDING) * tally.narrowest) & (tied.sum(axis=1) > 1)
    uneven &= (counts * tied).sum(axis=1) >= constants.ON_GRID * n
    if columns := uneven.nonzero()[0].tolist():
        moved |= {columns[c]: points for c, points in _on_a_grid(tally[uneven]).items()}
    return moved


def _grids(tally: Tally) -> tuple[FloatArray, FloatArray]:
    """Origins and steps, (columns, grids), or NaN: the filled value may be one of the commonest."""
    each = np.arange(len(tally.sizes))[:, None]
    top = (-tally.counts).argsort(kind="stable")[:, :_COMMONEST]
    common = np.where(tally.counts[each, top] > 2, tally.values[each, top], np.nan)
    middle = np.sort(tally.gaps)[each, np.subtract.outer(tally.sizes, [2, 1]) // 2]
    usual = middle.sum(axis=1, keepdims=True) / 2
    steps = np.concatenate([np.abs(common[:, _FIRST] - common[:, _SECOND]), usual], axis=1)
    return common[:, [*_FIRST, 0]], steps


def _on_a_grid(tally: Tally) -> dict[int, FloatArray]:
    """Of the grids whose points are in use, the one that holds the most rows decides."""
    (origins, steps), n = _grids(tally), tally.n
    places = (tally.values[:, None] - origins[..., None]) / np.maximum(steps, 1e-100)[..., None]
    on = np.abs(places - np.rint(places)) < _ROUNDING
    held = np.einsum("cgl,cl->cg", on, tally.counts)
    tried = held >= constants.ON_GRID * n
    moving = (held < n) | (tally.narrowest[:, None] < 2 * _ROUNDING * steps)
    columns, grids = (tried & (tried & moving).any(axis=1, keepdims=True)).nonzero()
    if not len(columns):
        return {}
    order = np.lexsort((-held[columns, grids], columns))
    pairs = columns[order], grids[order]
    counts, places, on, held = tally.counts[pairs[0]], places[pairs], on[pairs], held[pairs]

    points, running, each = np.rint(places), (counts * on).cumsum(axis=1), np.arange(len(held))
    last = np.diff(points, append=np.nan) != 0  # of the levels nearest to a point
    rows = np.diff(np.maximum.accumulate(running * last, axis=1), prepend=0)
    lowest, low, high, highest = (
        points[each, (running >= least[:, None]).argmax(axis=1), None]
        for least in (np.ones(1), 0.01 * held, 0.99 * held, held)  # the tails may skip points
    )
    occupied = ((rows > 2) & (points >= low) & (points <= high)).sum(axis=1)
    in_use = (occupied > constants.OCCUPIED * (high - low + 1)[:, 0]).nonzero()[0]
    inside, used = ~on & (places > lowest) & (places < highest), (rows > 0).sum(axis=1)
    # Many values between just two piles are a measurement with a floor and a ceiling.
    measurement = (used == 2) & (inside.sum(axis=1) > 0.25 * n)
    filled = ~measurement & (used < tally.sizes[pairs[0]])
    filled &= 2 * (counts * inside).sum(axis=1) >= n - held
    deciding, moved = in_use[np.diff(pairs[0][in_use], prepend=-1) > 0], {}
    for i in deciding[filled[deciding]].tolist():
        c, grid, taken = int(pairs[0][i]), pairs[1][i], points[i, rows[i] > 0]
        nearest = np.searchsorted((taken[1:] + taken[:-1]) / 2, places[i, : tally.sizes[c]])
        moved[c] = origins[c, grid] + steps[c, grid] * taken[nearest]
    return moved
