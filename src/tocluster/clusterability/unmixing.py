"""The separation of two groups on a line, freed of the boundary that was drawn between them."""

import math

import numpy as np

from tocluster._core.arrays import FloatArray

_MOST_STEPS, _TOLERANCE, _BINS = 300, 1e-4, 200


def unmixed_separation(lower: FloatArray, upper: FloatArray) -> float:
    """Cohen's d of two overlapping normal groups, of these sizes, fitted to the pooled values.

    A boundary gives each group's tail to the other, which a mixture undoes.
    """
    low, high = np.median(lower), np.median(upper)
    if high <= low:
        return 0.0
    # Without the limits, one stray row would decide the variance.
    pooled = ((np.concatenate([lower, upper]) - low) / (high - low)).clip(-2, 3)
    counts, edges = np.histogram(pooled, _BINS)
    places, weights = (edges[1:] + edges[:-1]) / 2, counts / counts.sum()
    places -= weights @ places
    total, odds = weights @ places**2, math.log(len(upper) / len(lower))
    second, separation = (edges[1:] > 0.5).astype(np.float64), math.inf
    for _ in range(_MOST_STEPS):
        share, moment = min(max(weights @ second, 1e-12), 1 - 1e-12), weights @ (second * places)
        above, below = moment / share, -moment / (1 - share)
        within = max(total + above * below, 1e-12)
        previous, separation = separation, abs(above - below) / math.sqrt(within)
        if abs(separation - previous) < _TOLERANCE:
            break
        slope = (above - below) / within
        second = 0.5 + 0.5 * np.tanh((odds + slope * (places - (above + below) / 2)) / 2)
    return float(separation)
