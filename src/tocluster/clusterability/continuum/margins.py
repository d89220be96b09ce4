"""Margins of one peak, with any skew and tails: sinh-arcsinh (Jones and Pewsey 2009)."""

from dataclasses import dataclass
from functools import cache
from itertools import product
from statistics import NormalDist

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray
from tocluster.clusterability.continuum.constants import ANCHORS, SKEWS, SLICES, TAILS

_SHAPE_PARAMETERS = 2
# Slices are thinnest at the ends, where a few rows decide the tails.
_EDGES = np.sin(np.linspace(0, np.pi / 2, SLICES + 1)) ** 2
_ENDS = np.array([ANCHORS, [1 - share for share in ANCHORS]])
_AT_A_TIME = 50  # columns, for which all shapes together stay in the cache


@dataclass(frozen=True)
class Margins:
    """Columns made normal. A log-likelihood of `scores` plus `jacobian` is that of the values."""

    scores: FloatArray
    jacobian: float
    n_parameters: int


def normalised(scaled: FloatArray, weights: FloatArray) -> Margins:
    """Give each standardised column the shape that fits it best, where one earns its parameters."""
    parts = np.split(scaled.T, range(_AT_A_TIME, scaled.shape[1], _AT_A_TIME))
    shapes = np.hstack([_likeliest(columns, weights) for columns in parts])
    known, counted = np.nan_to_num(scaled.T), weights * ~np.isnan(scaled.T)
    scores, jacobians = _bent(known, counted, *shapes[:, :, None])
    gains = jacobians - _cost(scores, counted) + _cost(known, counted)
    shaped = gains > _SHAPE_PARAMETERS
    return Margins(
        np.where(shaped & ~np.isnan(scaled), scores.T, scaled),
        float(jacobians[shaped].sum()),
        _SHAPE_PARAMETERS * int(shaped.sum()),
    )


def _likeliest(columns: FloatArray, weights: FloatArray) -> FloatArray:
    """Each column's shape, (4, columns), judged on the mean of each slice of its sorted values."""
    progress.stop_if_cancelled()
    means, ends = np.empty((len(columns), SLICES)), np.empty((len(columns), *_ENDS.shape))
    for j, order in enumerate(columns.argsort(axis=1)):
        order = order[~np.isnan(columns[j, order])]
        values, own = np.append(0, columns[j, order]), np.append(0, weights[order])
        own /= own.sum() + 1e-300
        passed = own.cumsum()
        means[j] = np.diff(np.interp(_EDGES, passed, (own * values).cumsum())) / np.diff(_EDGES)
        ends[j] = values[np.minimum(passed.searchsorted(_ENDS), len(order))]
    anchor, first, last, skews, tails = _shapes()
    low, high = ends[:, 0, anchor.astype(np.int64)], ends[:, 1, anchor.astype(np.int64)]
    slopes = (last - first) / np.maximum(high - low, 0.01)
    shapes = np.array(np.broadcast_arrays(first - low * slopes, slopes, skews, tails))
    scores, jacobians = _bent(means[:, None], np.diff(_EDGES), *shapes[..., None])
    best = (jacobians - _cost(scores, np.diff(_EDGES))).argmax(axis=1)
    return np.asarray(shapes[:, np.arange(len(columns)), best])


@cache
def _shapes() -> FloatArray:
    """Each shape's anchor, its own quantiles there, its skew and its tails."""
    anchor, skews, tails = np.array(list(product(range(len(ANCHORS)), SKEWS, TAILS))).T
    normal = np.vectorize(NormalDist().inv_cdf)(_ENDS)[:, anchor.astype(np.int64)]
    return np.array([anchor, *np.sinh((np.arcsinh(normal) + skews) / tails), skews, tails])


def _bent(
    values: FloatArray,
    weights: FloatArray,
    offset: FloatArray,
    slope: FloatArray,
    skew: FloatArray,
    tail: FloatArray,
) -> tuple[FloatArray, FloatArray]:
    """The normal scores, and their log Jacobian summed along the last axis."""
    placed = offset + values * slope
    root = np.sqrt(1 + placed**2)
    grown = np.exp(np.copysign(np.log(np.abs(placed) + root), placed) * tail - skew)
    inverse = 1 / grown
    jacobians = np.log((grown + inverse) * (slope * tail / 2) / root)
    return (grown - inverse) / 2, np.vecdot(jacobians, weights)


def _cost(scores: FloatArray, weights: FloatArray) -> FloatArray:
    """Along the last axis: less the normal log-likelihood, up to a constant."""
    total = weights.sum(axis=-1) + 1e-300
    centred = scores - (np.vecdot(scores, weights) / total)[..., None]
    return np.asarray(total / 2 * np.log(np.vecdot(centred**2, weights) / total + 1e-300))
