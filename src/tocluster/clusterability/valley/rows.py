"""Which rows and columns carry information of their own."""

from dataclasses import dataclass

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.scaling import standardize
from tocluster._core.seeds import sample_rows
from tocluster.clusterability.ties import Levels, find_levels, row_keys
from tocluster.clusterability.valley.items import MOST_CATEGORIES

MOST_ROWS = 50_000
"""Past this, a random sample of the rows is tested."""

_MOST_COLUMNS_COMPARED = 300
_MOST_TWINS_EXAMINED = 10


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
        if _are_copies(values, levels, order[first], times):
            order = order[first]
        elif len(first) > 12:  # a whole table, pasted in several times
            order = order[:: np.gcd.reduce(times)]
    copies = len(values) - len(order)
    order = order[sample_rows(len(order), MOST_ROWS, rng)]
    kept = find_levels(values[order]) if len(order) < len(values) else levels[:, order]
    return Rows(order, np.ascontiguousarray(kept), copies, keys)


def _are_copies(values: FloatArray, levels: Levels, distinct: IntArray, times: IntArray) -> bool:
    """Whether the `distinct` rows repeat, `times` each, for a reason other than coarse values."""
    if len(levels) == 1:
        if len(distinct) < 20:
            return False
        # On a grid, the gaps on either side of a tied value are equal. Off it, they seldom are.
        rising = np.argsort(values[distinct, 0])
        gaps = np.diff(values[distinct[rising], 0] / 2)
        uneven = np.abs(np.diff(np.log(gaps))) > 0.25
        return bool(np.average(uneven, weights=times[rising][1:-1] - 0.99) > 0.7)
    some = levels[:_MOST_COLUMNS_COMPARED, distinct]
    shares = (np.bincount(column) / len(distinct) for column in some)
    if len(distinct) * np.prod([share @ share for share in shares]) > 0.1:
        return False  # even independent features would give twins
    if len(some) > 3:  # the finest column may be a total, which no row can change alone
        some = np.delete(some, some.max(axis=1).argmax(), axis=0)
    # Where rows are equal by chance, other rows are a single step away.
    commonest = np.argsort(-times, kind="stable")[:_MOST_TWINS_EXAMINED]
    near = [(np.abs(some - some[:, [row]]).sum(axis=0) == 1).any() for row in commonest]
    return bool(np.average(near, weights=times[commonest] - 1) < 0.5)


def free_columns(values: FloatArray, counts: IntArray) -> BoolArray:
    """The columns that vary and are not worked out from others; `counts` are their levels.

    Of a total and its items the total goes, as it has the most levels. Of a measurement and the
    bands that it was cut into, the bands go.
    """
    (n, p), free = values.shape, counts > 1
    if not 1 < p <= min(_MOST_COLUMNS_COMPARED, n // 2):
        return free
    scaled = standardize(values)
    left = scaled.T @ scaled / (n - 1)
    finer = np.abs(left) * (counts > counts[:, None])
    for j in np.argsort(counts, kind="stable"):
        if counts[j] <= min(MOST_CATEGORIES, n // 10) and finer[j].max() > 0.5:
            steps = np.diff(scaled[np.argsort(values[:, finer[j].argmax()]), j])
            free[j] &= np.count_nonzero(np.abs(steps) > 1e-6) >= counts[j]
        free[j] &= left[j, j] > 1e-10
        if free[j]:
            left -= np.outer(left[j], left[j] / left[j, j])
    return free
