"""Which rows and columns carry information of their own."""

from dataclasses import dataclass

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster.clusterability.ties import Levels, find_levels, row_keys
from tocluster.data.scaling import standardize

MOST_ROWS = 50_000
"""Past this, a random sample of the rows is tested."""

_MOST_COLUMNS_COMPARED = 300


@dataclass(frozen=True)
class Rows:
    """The rows to test, in an order that does not depend on how they came."""

    positions: IntArray
    levels: Levels
    copies: int
    """How many rows were left out as copies of others."""
    keys: IntArray
    """Of all rows; equal for equal rows."""


def rows_to_test(values: FloatArray, rng: np.random.Generator) -> Rows:
    """All rows but copies that chance does not explain, or a sample of them."""
    levels = find_levels(values)
    keys = row_keys(levels)
    order = np.argsort(keys)
    first = np.flatnonzero(np.append(True, keys[order[1:]] != keys[order[:-1]]))
    if len(first) < len(order) - 2:  # a twin or two do no harm
        times = np.diff(first, append=len(order))
        if _twins_are_unlikely(values, levels, order[first], times):
            order = order[first]
        elif len(first) > 12:  # a whole table, pasted in several times
            order = order[:: np.gcd.reduce(times)]
    copies = len(values) - len(order)
    if len(order) > MOST_ROWS:
        order = order[np.sort(rng.choice(len(order), MOST_ROWS, replace=False))]
    kept = find_levels(values[order]) if len(order) < len(values) else levels[:, order]
    return Rows(order, np.ascontiguousarray(kept), copies, keys)


def _twins_are_unlikely(
    values: FloatArray, levels: Levels, distinct: IntArray, times: IntArray
) -> bool:
    """Whether the values are recorded so finely that two rows would seldom be the same."""
    if len(levels) > 1:
        shares = (np.bincount(column[distinct]) / len(distinct) for column in levels[:64])
        return bool(len(distinct) * np.prod([share @ share for share in shares]) < 0.1)
    if len(distinct) < 20:
        return False
    # On a grid, the gaps on either side of a tied value are equal. Off it, they seldom are.
    rising = np.argsort(values[distinct, 0])
    gaps = np.diff(values[distinct[rising], 0] / 2)
    uneven = np.abs(np.diff(np.log(gaps))) > 0.25
    return bool(np.average(uneven, weights=times[rising][1:-1] - 0.99) > 0.7)


def free_columns(values: FloatArray, counts: IntArray) -> BoolArray:
    """The columns that vary and are no exact sum of others; `counts` are their numbers of levels.

    Of a total and its items, the total goes, as it has the most levels.
    """
    (n, p), free = values.shape, counts > 1
    if 1 < p <= min(_MOST_COLUMNS_COMPARED, n // 2):
        scaled = standardize(values)
        left = scaled.T @ scaled / (n - 1)
        for j in np.argsort(counts, kind="stable"):
            free[j] &= left[j, j] > 1e-10
            if free[j]:
                left -= np.outer(left[j], left[j] / left[j, j])
    return free
