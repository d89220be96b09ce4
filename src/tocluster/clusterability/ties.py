"""Undo how values were recorded, so that discreteness alone is never taken for groups."""

import numpy as np

from tocluster._core.arrays import FloatArray


def spread_ties(values: FloatArray, rng: np.random.Generator) -> FloatArray:
    """A copy of `values` (n x p) with tied values spread over their rounding interval."""
    spread = np.array(values, dtype=np.float64)
    for column in spread.T:
        levels, index, counts = np.unique(column, return_inverse=True, return_counts=True)
        if 1 < len(levels) < len(column):
            gaps = np.diff(levels)
            width = np.minimum(np.r_[gaps[0], gaps], np.r_[gaps, gaps[-1]]) * (counts > 1)
            column += width[index] * (rng.random(len(column)) - 0.5)
    return spread
