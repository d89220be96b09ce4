"""Undo how values were recorded, so that discreteness alone is never taken for groups."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from tocluster._core import progress
from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.ties import rank_levels, spread_column

Levels = NDArray[np.int32]

_CELLS_AT_ONCE = 1_000_000


def spread_ties(values: FloatArray, rng: np.random.Generator) -> FloatArray:
    """A copy of `values` (n x p) with tied values spread over their rounding interval.

    The excess of a heap is spread as far as the next heap, and that of a floor or ceiling beyond
    it. Values without a tie stay as they are. Shuffling the rows, or changing a column's unit or
    origin, does the same to the result.
    """
    levels = find_levels(values)
    if levels.max(axis=1).min() == len(values) - 1:
        return np.array(values, dtype=np.float64)
    order = np.argsort(row_keys(levels))
    columns = np.array(values[order].T, dtype=np.float64, order="C")
    spread_columns(columns, np.ascontiguousarray(levels[:, order]), rng)
    spread = np.empty(values.shape)
    spread[order] = columns.T
    return spread


def spread_columns(columns: FloatArray, levels: Levels, rng: np.random.Generator) -> None:
    """Spread the ties of features by rows in place, given their `find_levels`."""
    n, highest = columns.shape[1], levels.max(axis=1)
    for j in np.flatnonzero((highest > 0) & (highest < n - 1)):
        progress.stop_if_cancelled()
        spread_column(columns[j], levels[j], rng.permutation(n), rng.random(n + 1))


def find_levels(values: FloatArray) -> Levels:
    """Features by rows: 0 for a feature's lowest value, 1 for its next, and so on.

    Values that differ only by floating-point noise, like 0.3 and 0.1 + 0.2, share a level.
    """
    n, p = values.shape
    levels = np.zeros((p, n), np.int32)
    step = max(1, _CELLS_AT_ONCE // n)
    for first in range(0, p, step):
        progress.stop_if_cancelled()
        columns = np.multiply(values[:, first : first + step].T, 0.5, order="C")  # no overflow
        rank_levels(columns, columns.argsort(), levels[first : first + step])
    return levels


def row_keys(levels: Levels) -> IntArray:
    """A hash of each row's levels: sorting by it gives one order, however the rows came."""
    keys: IntArray = np.einsum("j,ji->i", _multipliers(len(levels)), levels)
    return keys


@lru_cache(16)
def _multipliers(count: int) -> IntArray:
    return np.random.PCG64(0).random_raw(count).view(np.int64) | 1
