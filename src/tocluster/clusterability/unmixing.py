"""The separation of two groups on a line, freed of the boundary that was drawn between them."""

import math

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster.models.mixture import Form, Rows, fit

_BINS, _TOLERANCE = 200, 1e-8
_TWO_NORMALS = Form("tied-diagonal", fixed_shares=True)


def unmixed_separation(lower: FloatArray, upper: FloatArray) -> float:
    """Cohen's d of two overlapping normal groups, of these sizes, fitted to the pooled values.

    A boundary gives each group's tail to the other, which a mixture undoes.
    """
    low, high = np.median(lower), np.median(upper)
    if high <= low:
        return 0.0
    # Without the limits, one stray row would decide the variance.
    pooled = ((np.concatenate([lower, upper]) - low) / (high - low)).clip(-2, 3)
    first, width = pooled.min(), np.ptp(pooled) / _BINS
    bins = np.minimum((pooled - first) / width, _BINS - 1).astype(np.int64)
    counts = np.bincount(bins, minlength=_BINS).astype(np.float64)
    above = np.bincount(bins[len(lower) :], minlength=_BINS) / np.maximum(counts, 1)
    rows = Rows.of(first + width * (np.arange(_BINS)[:, None] + 0.5), weights=counts)
    mixture = fit(rows, _TWO_NORMALS, np.array([1 - above, above]), tolerance=_TOLERANCE).mixture
    return float(np.ptp(mixture.means) / mixture.scales[0] / math.sqrt(mixture.shapes[0, 0]))
