"""Put cells that were filled in, with a mean or a prediction, back on their column's grid.

One such cell between two answers would otherwise be a category that hardly anyone chose.
"""

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster.clusterability.valley import constants

_ROUNDING = 0.011  # of a step: thirds that were saved to three decimals are still on their grid


def regridded(counts: IntArray, levels: FloatArray) -> FloatArray | None:
    """The nearest point of the grid for each of a column's levels; None if none lies off one."""
    if len(counts) < 3:
        return None
    n, span, gaps = counts.sum(), levels[-1] - levels[0], np.diff(levels)
    # The mean of a two-valued column, when near one half, lies on a grid of three points.
    at_the_mean = abs(counts @ (levels - levels[1])) < constants.AT_THE_MEAN * span * n
    if len(counts) == 3 and at_the_mean and counts[1] < (1 - constants.ON_GRID) * n:
        return levels[[0, 0 if counts[0] >= counts[2] else 2, 2]]
    tied = counts[counts > 2]
    if (
        gaps.max() < (1 + _ROUNDING) * gaps.min()
        or len(tied) < 2
        or tied.sum() < constants.ON_GRID * n
    ):
        return None

    # The filled value may itself be one of the commonest, so several grids are tried.
    common = levels[np.argsort(-counts, kind="stable")[: min(len(tied), 4)]]
    first, second = np.triu_indices(len(common), 1)
    origins = np.append(common[first], common[0])
    steps = np.append(np.abs(common[first] - common[second]), np.median(gaps))
    places = (levels - origins[:, None]) / np.maximum(steps, 1e-100)[:, None]
    points = np.round(places)
    on = np.abs(places - points) < _ROUNDING
    for grid in np.argsort(-(on @ counts), kind="stable").tolist():
        held = counts[on[grid]].cumsum()
        if held[-1] < constants.ON_GRID * n:
            break
        used, at = np.unique(points[grid, on[grid]], return_inverse=True)
        low, high = at[held.searchsorted(held[-1] * np.array([0.01, 0.99]))]  # tails skip points
        occupied = np.count_nonzero(np.bincount(at, counts[on[grid]])[low : high + 1] > 2)
        if occupied <= constants.OCCUPIED * (used[high] - used[low] + 1):
            continue
        inside = ~on[grid] & (places[grid] > used[0]) & (places[grid] < used[-1])
        # Many values between just two piles are a measurement with a floor and a ceiling.
        measurement = len(used) == 2 and np.count_nonzero(inside) > 0.25 * n
        if measurement or len(used) == len(levels) or 2 * counts[inside].sum() < n - held[-1]:
            return None
        nearest = np.searchsorted((used[1:] + used[:-1]) / 2, places[grid])
        moved: FloatArray = origins[grid] + steps[grid] * used[nearest]
        return moved
    return None
