"""Put filled cells and blurred items back on their grids."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.seeds import stream
from tocluster.clusterability.ties import Levels, spread_columns
from tocluster.clusterability.valley import combs, constants
from tocluster.clusterability.valley.depth import Depths
from tocluster.clusterability.valley.filled import regridded
from tocluster.clusterability.valley.tally import Tally, tallies
from tocluster.table.schema import MOST_LEVELS, is_item

Moved = dict[int, dict[int, FloatArray]]
"""For some sets, the new values of some columns."""


def on_grids(
    columns: FloatArray,
    levels: Levels,
    distinct: IntArray,
    least: int,
    depths: Callable[[int], Depths],
) -> tuple[Moved, Moved]:
    """The filled and the blurred columns of (sets, features, rows), which have these `depths`."""
    n, filled = columns.shape[2], defaultdict[int, dict[int, FloatArray]](dict)
    suspects, rounded = distinct > 2, np.zeros(distinct.shape, np.bool_)
    tied = suspects & (distinct < n - 2)
    for sets, features, tally in tallies(columns, levels, distinct, tied):
        suspects[sets, features], rounded[sets, features], moved = _examine(tally)
        for c, points in moved.items():
            s, j = int(sets[c]), int(features[c])
            filled[s][j] = points[levels[s, j]]
    blurred = combs.uncentred(columns, (tied & (distinct > MOST_LEVELS)).all(axis=1))
    suspects[list(blurred)] = False
    spread, least = columns, min(least, constants.MOST_REPLICATES + 1)
    if rounded.any():
        spread = columns.copy()
        spread_columns(spread, levels, stream(0), rounded)
    plain = spread is columns and n <= constants.MOST_ROWS_COMBED and suspects.all()
    known = depths(least) if plain and columns.shape[1] > 1 else None
    return filled, blurred | combs.sharpened(columns, spread, suspects, least, known)


def _examine(tally: Tally) -> tuple[BoolArray, BoolArray, dict[int, FloatArray]]:
    """Which columns may be combs, which are merely rounded, and the filled ones' new levels."""
    counts, sizes, n = tally.counts, tally.sizes, tally.n
    item = is_item(sizes, n)
    # Plain answers, a step apart. Of three, the middle one may be a mean.
    odd = ~(item & (sizes > 3) & (tally.widest * (sizes - 1) < 1.001 * tally.span))
    if not odd.any():
        return odd, odd, {}
    irregular, ends = tally.irregular(), np.maximum(counts[:, 0], tally.from_top(0))
    censored = np.logical_or(*tally.piled_ends()) & (ends > n / 10)
    suspects = odd & np.where(item, irregular | combs.gathered(tally.values), ~censored)
    rounded = suspects & ~item & (counts.max(axis=1) > 3) & ~(tally.coarse() & irregular)
    moved = {c: points for c, points in regridded(tally).items() if odd[c]}
    for c, points in moved.items():
        # Several common values off the grid are more likely those of several sites.
        suspects[c] = np.count_nonzero(counts[c] > 2) > len(np.unique(points)) + 1
        rounded[c] = False
    return suspects, rounded, moved
