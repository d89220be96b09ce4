"""Margins of one peak, with any skew and tails: sinh-arcsinh (Jones and Pewsey 2009)."""

from dataclasses import dataclass
from functools import cache
from itertools import product
from statistics import NormalDist

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray, IntArray
from tocluster.clusterability.continuum.constants import ANCHORS, SKEWS, SLICES, TAILS

_SHAPE_PARAMETERS = 2
# Slices are thinnest at the ends, where a few rows decide the tails.
_EDGES = np.sin(np.linspace(0, np.pi / 2, SLICES + 1)) ** 2
_WIDTHS = np.diff(_EDGES)
_ENDS = np.array([ANCHORS, [1 - share for share in ANCHORS]])
_AT_A_TIME = 50  # columns, for which all shapes together stay in the cache


@dataclass(frozen=True)
class Margins:
    """Columns made normal. A set's log-likelihood is that of its scores plus its Jacobian."""

    scores: FloatArray
    """(sets, rows, columns)."""
    jacobians: FloatArray
    n_parameters: IntArray


def normalised(scaled: FloatArray, weights: FloatArray) -> Margins:
    """Give each standardised column of a stack its best shape, where one earns its parameters."""
    sets, n, p = scaled.shape
    columns = scaled.mT.reshape(-1, n)
    parts = np.split(columns, range(_AT_A_TIME, len(columns), _AT_A_TIME))
    shapes, seen = np.hstack([_likeliest(part, weights) for part in parts]), ~np.isnan(columns)
    known, counted = columns if seen.all() else np.where(seen, columns, 0), weights * seen
    scores, jacobians = _bent(known, counted, *shapes[:, :, None])
    shaped = jacobians - _cost(scores, counted) + _cost(known, counted) > _SHAPE_PARAMETERS
    return Margins(
        np.where(shaped[:, None] & seen, scores, columns).reshape(sets, p, n).mT,
        np.where(shaped, jacobians, 0).reshape(sets, p).sum(axis=1),
        _SHAPE_PARAMETERS * shaped.reshape(sets, p).sum(axis=1),
    )


def _likeliest(columns: FloatArray, weights: FloatArray) -> FloatArray:
    """Each column's shape, (4, columns), judged on the mean of each slice of its sorted values."""
    progress.stop_if_cancelled()
    values, own = np.zeros((2, len(columns), columns.shape[1] + 1))
    values[:, 1:], own[:, 1:] = np.sort(columns), weights[columns.argsort()]
    missing = np.isnan(values)
    values[missing] = own[missing] = 0
    own /= own.sum(axis=1, keepdims=True) + 1e-300
    passed, sums, each = own.cumsum(axis=1), (own * values).cumsum(axis=1), np.arange(len(own))
    starts = 2.0 * each[:, None]  # each column has a stretch of one line, so that one call serves
    means = np.diff(np.interp(starts + _EDGES, (starts + passed).ravel(), sums.ravel())) / _WIDTHS
    places = np.count_nonzero(passed[:, None, None, :-1] < _ENDS[..., None], axis=3)
    ends = values[each[:, None, None], places]
    anchor, first, last, skews, tails = _shapes()
    low, high = ends[:, 0, anchor.astype(np.int64)], ends[:, 1, anchor.astype(np.int64)]
    slopes = (last - first) / np.maximum(high - low, 0.01)
    shapes = np.array(np.broadcast_arrays(first - low * slopes, slopes, skews, tails))
    scores, jacobians = _bent(means[:, None], _WIDTHS, *shapes[..., None])
    best = (jacobians - _cost(scores, _WIDTHS)).argmax(axis=1)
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
