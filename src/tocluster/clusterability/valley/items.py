"""One ordinal item's own shape, which counts only where its valley is deep."""

from itertools import accumulate, pairwise

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.ties import FEW_LEVELS
from tocluster.clusterability.valley import constants
from tocluster.clusterability.valley.tally import Tally

_LONG_GAP = 2.5


def item_valleys(tally: Tally) -> list[tuple[float, float]]:
    """Each column's `item_valley`, which takes a long gap or a count well under two others."""
    counts, found = tally.counts, [(1.0, value) for value in tally.values[:, 0].tolist()]
    left, right = (np.maximum.accumulate(each, axis=1) for each in (counts, counts[:, ::-1]))
    dipping = (counts < constants.DEEP * np.minimum(left, right[:, ::-1])).any(axis=1)
    for c in (dipping | (tally.widest > _LONG_GAP * tally.narrowest)).nonzero()[0].tolist():
        found[c] = item_valley(*tally.column(c))
    return found


def item_valley(counts: IntArray, levels: FloatArray) -> tuple[float, float]:
    """The p-value for a category under `DEEP` of both peaks, and a cut just below that category."""
    from scipy.special import bdtr

    tally, values = counts.tolist(), levels.tolist()
    gaps, long = [high - low for low, high in pairwise(values)], len(tally) > FEW_LEVELS
    if len(tally) < 3:
        return 1.0, values[0]
    # Codes may skip a number, as -2, -1, 1, 2 do. A longer gap is a run of empty categories.
    widest = gaps.index(max(gaps))
    if 0 < widest < len(gaps) - 1 and gaps[widest] > _LONG_GAP * sorted(gaps)[-2]:
        tally[widest + 1 : widest + 1] = 0, 0
        values[widest + 1 : widest + 1] = (values[widest] + gaps[widest] * i / 3 for i in (1, 2))
    heights, lows = tally, tally[1:-1]
    if long:
        # A lone spike is a heap, a floor or a ceiling, and a lone hole an answer that is avoided.
        lows, padded = list(map(max, pairwise(lows))), [0, *tally, 0]
        heights = [min(own, 2 * max(padded[i], padded[i + 2])) for i, own in enumerate(tally)]
    left, right = accumulate(heights, max), list(accumulate(heights[::-1], max))[::-1]
    found, share = (1.0, values[0]), constants.DEEP / (1 + constants.DEEP)
    for i, (low, peak) in enumerate(zip(lows, map(min, left, right[-len(lows) :]), strict=False)):
        if low < constants.DEEP * peak:
            found = min(
                found, (float(bdtr(low, peak + low, share)), (values[i] + values[i + 1]) / 2)
            )
    return found
