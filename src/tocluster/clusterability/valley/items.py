"""One ordinal item's own shape, which counts only where its valley is deep."""

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.ties import FEW_LEVELS
from tocluster.clusterability.valley.recording_constants import DEEP


def item_valley(counts: IntArray, levels: FloatArray) -> tuple[float, float]:
    """The p-value for a category under `DEEP` of both peaks, and a cut just below that category."""
    from scipy.special import bdtr

    if len(counts) < 3:
        return 1.0, float(levels[0])
    gaps, long = np.diff(levels), len(counts) > FEW_LEVELS
    widest = int(gaps.argmax())
    # Codes may skip a number, as -2, -1, 1, 2 do. A longer gap is a run of empty categories.
    if 0 < widest < len(gaps) - 1 and gaps[widest] > 2.5 * np.partition(gaps, -2)[-2]:
        counts = np.insert(counts, widest + 1, [0, 0])
        levels = np.insert(levels, widest + 1, levels[widest] + gaps[widest] * np.array([1, 2]) / 3)
    heights, lows = counts, counts[1:-1]
    if long:
        # A lone spike is a heap, a floor or a ceiling, and a lone hole an answer that is avoided.
        lows = np.maximum(lows[:-1], lows[1:])
        beside = np.maximum(np.append(0, counts[:-1]), np.append(counts[1:], 0))
        heights = np.minimum(counts, 2 * beside)
    left, right = np.maximum.accumulate(heights), np.maximum.accumulate(heights[::-1])[::-1]
    peaks = np.minimum(left[: len(lows)], right[-len(lows) :])
    pvalues = bdtr(lows, peaks + lows, DEEP / (1 + DEEP))
    deepest = int(pvalues.argmin())
    return float(pvalues[deepest]), float(levels[deepest] + levels[deepest + 1]) / 2
