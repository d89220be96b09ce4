"""Spread the rows that share a value over the stretch that they were rounded from."""

import numpy as np
from numpy.typing import NDArray

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.ahead import ahead
from tocluster._kernels.jit import exact_helper, exact_kernel
from tocluster._kernels.lanes import zeros

FEW_LEVELS = 7
"""With no more levels than this, a tall one is a popular answer and not a heap."""

_GOLDEN = 0.6180339887498949  # steps of this size fill the unit interval evenly


@ahead("f2 i2 h2")
@exact_kernel
def rank_levels(columns: FloatArray, order: IntArray, levels: NDArray[np.int32]) -> None:
    """Number each row of `columns`' distinct values, which `order` sorts, from 0."""
    n = columns.shape[1]
    for j in range(len(columns)):
        x, rising, level = columns[j], order[j], 0
        bulk = x[rising[n - 1 - n // 20]] - x[rising[n // 20]]
        noise, last = 1e-9 * max(bulk, 1e-6 * (x[rising[n - 1]] - x[rising[0]])), x[rising[0]]
        for i in rising:
            level += x[i] - last > noise + 1e-15 * abs(x[i])
            levels[j, i], last = level, x[i]


@ahead("f2 h2 i1 i2 f2")
@exact_kernel
def spread_levels(
    columns: FloatArray,
    levels: NDArray[np.int32],
    places: IntArray,
    turns: IntArray,
    draws: FloatArray,
) -> None:
    """Spread the `columns` at `places`, in place.

    Rows go in the order `turns`, and `draws` are uniform; both have a row for each place, or one.

    The k-th row of a level is spread halfway to the nearest level that holds about k rows too.
    That is the next level for plain rounding, and the next heap for the excess of a heap. The
    excess of the first or last level goes outwards, where a floor or ceiling took it from.
    """
    n = columns.shape[1]
    for c in range(len(places)):
        column, level, m = columns[places[c]], levels[places[c]], 0
        order, uniform = turns[c % len(turns)], draws[c % len(turns)]
        for i in range(n):
            m = max(m, level[i] + 1)
        value, count, seen, reach = zeros(m), zeros(m), zeros(m), zeros(m)
        for i in range(n):
            value[level[i]] = column[i]
            count[level[i]] += 1
        low, high, under = 0, 0, 0.0
        for at in range(m - 1):
            under += count[at]
            low, high = low + (under < 0.05 * n), high + (under < 0.95 * n)
        if low == high:
            low, high = 0, m - 1
        widest = 0.6 * (value[high] - value[low])  # two SDs, for a normal feature
        holds = zeros(m)  # the rows that a level's present reach is good for
        for i in order:
            at = level[i]
            if count[at] == 1:
                continue
            seen[at] += 1
            # Evenly, so that the seed matters little; but on no lattice, whose distances would tie.
            share = uniform[n] + at * 0.5**0.5 + seen[at] * _GOLDEN + 3 * uniform[i] / count[at]
            share -= np.floor(share)
            below = value[at] - value[at - 1] if at > 0 else value[1] - value[0]
            above = value[at + 1] - value[at] if at < m - 1 else below
            below, above = min(below, 2 * above), min(above, 2 * below)  # keep out of real gaps
            beside = max(count[at - 1] if at > 0 else 0.0, count[at + 1] if at < m - 1 else 0.0)
            if m > FEW_LEVELS and seen[at] > _about(beside):
                if seen[at] > holds[at]:
                    reach[at], holds[at] = widest, np.inf
                    for step in range(-1, 2, 2):
                        other = at + step
                        while 0 <= other < m and abs(value[other] - value[at]) < reach[at]:
                            if _about(count[other]) >= seen[at]:
                                reach[at] = abs(value[other] - value[at])
                                holds[at] = _about(count[other])
                            other += step
                if at == 0:
                    below, above = below + 2 * reach[at], -below
                elif at == m - 1:
                    below, above = -above, above + 2 * reach[at]
                else:
                    below, above = max(below, reach[at]), max(above, reach[at])
            column[i] = value[at] + (share * (below + above) - below) / 2


@exact_helper
def _about(count: float) -> float:
    """A count, plus what chance may have taken from it."""
    return float(count + 1 + count**0.5)
