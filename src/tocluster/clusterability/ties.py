"""Undo how values were recorded, so that discreteness alone is never taken for groups."""

from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tocluster._core import progress
from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._kernels.ties import rank_levels, spread_levels

Levels = NDArray[np.int32]

_CELLS_AT_ONCE = 1_000_000


def spread_ties(values: FloatArray, rng: np.random.Generator) -> FloatArray:
    """A copy of `values`, a table or a stack, with tied values spread over their rounding interval.

    The excess of a heap is spread as far as the next heap, and that of a floor or ceiling beyond
    it. Values without a tie stay as they are. Shuffling the rows, or changing a column's unit or
    origin, does the same to the result. Each set of a stack is spread as it would be alone.
    """
    stack = values if values.ndim == 3 else values[None]
    levels = find_levels(stack)
    if levels.max(axis=2).min() == stack.shape[1] - 1:
        return np.array(values, dtype=np.float64)
    order = row_keys(levels).argsort()
    rows = np.arange(len(stack))[:, None], order
    columns = np.array(stack[rows].swapaxes(1, 2), dtype=np.float64, order="C")
    spread_columns(columns, levels_of_rows(levels, order), rng)
    spread = np.empty(stack.shape)
    spread[rows] = columns.swapaxes(1, 2)
    return spread.reshape(values.shape)


def spread_columns(
    columns: FloatArray,
    levels: Levels,
    rng: np.random.Generator,
    chosen: BoolArray | bool = True,
    *,
    alike: bool = True,
) -> None:
    """Spread the ties of the `chosen` columns, (sets, features, rows), in place.

    With `alike`, each set takes the random numbers that it would take alone; without, its own.
    """
    (sets, _, n), highest = columns.shape, levels.max(axis=2)
    tied = chosen & (highest > 0) & (highest < n - 1)
    nth = tied.cumsum(axis=1)[tied]
    places = np.flatnonzero(tied)[nth.argsort(kind="stable")]
    flat, rows = columns.reshape(-1, n), np.arange(n)[None].repeat(1 if alike else sets, axis=0)
    for start, end in pairwise(np.bincount(nth).cumsum().tolist()):
        progress.stop_if_cancelled()
        turns = rng.permuted(rows[: end - start], axis=1)
        draws = rng.random((len(turns), n + 1))
        spread_levels(flat, levels.reshape(-1, n), places[start:end], turns, draws)


def find_levels(values: FloatArray) -> Levels:
    """Of (..., rows, features), as (..., features, rows): 0 for the lowest value, 1 for the next.

    Values that differ only by floating-point noise, like 0.3 and 0.1 + 0.2, share a level.
    """
    *sets, n, p = values.shape
    levels = np.empty((*sets, p, n), np.int32)
    step = p if values.size > n * p else max(1, _CELLS_AT_ONCE // n)  # only small sets are stacked
    for first in range(0, p, step):
        progress.stop_if_cancelled()
        part = values[..., first : first + step].swapaxes(-1, -2)
        columns = np.multiply(part, 0.5, order="C").reshape(-1, n)  # no overflow
        rank_levels(columns, columns.argsort(), levels.reshape(-1, n)[first : first + len(columns)])
    return levels


def levels_of_rows(levels: Levels, rows: IntArray) -> Levels:
    """Each set's `rows` of (sets, features, rows)."""
    sets, p, n = levels.shape
    side_by_side = levels.swapaxes(0, 1).reshape(p, -1)
    taken = side_by_side.take(rows + np.arange(0, sets * n, n)[:, None], axis=1)
    return np.ascontiguousarray(taken.swapaxes(0, 1))


def row_keys(levels: Levels) -> IntArray:
    """A hash of each row's levels: sorting by it gives one order, however the rows came."""
    keys: IntArray = np.einsum("j,...ji->...i", _multipliers(levels.shape[-2]), levels)
    return keys


@lru_cache(16)
def _multipliers(count: int) -> IntArray:
    return np.random.PCG64(0).random_raw(count).view(np.int64) | 1
