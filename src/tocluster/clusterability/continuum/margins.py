"""Margins of one peak, with any skew and tails: sinh-arcsinh (Jones and Pewsey 2009)."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray
from tocluster.clusterability.continuum.constants import ANCHORS, SKEWS, TAILS

_SHAPE_PARAMETERS = 2


@dataclass(frozen=True)
class Margins:
    """Columns made normal. A log-likelihood of `scores` plus `jacobian` is that of the values."""

    scores: FloatArray
    jacobian: float
    n_parameters: int


def normalised(scaled: FloatArray, weights: FloatArray) -> Margins:
    """Give each standardised column the shape that fits it best, where one earns its parameters."""
    from scipy.special import ndtri

    seen = ~np.isnan(scaled)
    known, totals = np.nan_to_num(scaled), weights @ seen

    def cost(scores: FloatArray) -> FloatArray:
        centred = (scores - weights @ (scores * seen) / totals) * seen
        return np.asarray(totals / 2 * np.log(weights @ centred**2 / totals + 1e-300))

    quantile = np.quantile if seen.all() else np.nanquantile
    anchored = [(share, *quantile(scaled, [share, 1 - share], axis=0)) for share in ANCHORS]
    best, scores, jacobians = _SHAPE_PARAMETERS - cost(known), known.copy(), np.zeros(len(totals))
    shaped = np.zeros(len(totals), np.bool_)
    for (share, low, high), skew, tail in product(anchored, SKEWS, TAILS):
        progress.stop_if_cancelled()
        first, last = np.sinh((np.arcsinh(ndtri([share, 1 - share])) + skew) / tail)
        width = np.maximum(high - low, 0.01)
        placed = first + (known - low) * ((last - first) / width)
        root = np.sqrt(1 + placed**2)
        grown = np.exp(tail * np.arcsinh(placed) - skew)
        slope = (grown + 1 / grown) / 2 * tail / root * ((last - first) / width)
        tried, jacobian = (grown - 1 / grown) / 2, weights @ (np.log(slope) * seen)
        better = (fit := jacobian - cost(tried)) > best
        best[better], jacobians[better], shaped[better] = fit[better], jacobian[better], True
        scores[:, better] = tried[:, better]
    count = _SHAPE_PARAMETERS * int(shaped.sum())
    return Margins(np.where(seen, scores, np.nan), float(jacobians.sum()), count)
