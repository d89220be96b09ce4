"""Distances other than Euclid's: scipy's, Gower's, and a matrix that the user brings."""

import math
from typing import Any

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.errors import InputError, option
from tocluster._core.scaling import standardize
from tocluster.clusterability.published import pairs
from tocluster.clusterability.published.line import Line
from tocluster.clusterability.published.settings import BINARY, Settings

_FEWEST_FEATURES = {"cosine": 2, "correlation": 3, "jensenshannon": 2}
_UNDEFINED_FOR_ZEROS = ("braycurtis", "jensenshannon", "dice", "sokalsneath")


def geometric_line(values: FloatArray, settings: Settings) -> Line:
    """The distances between points in space."""
    if settings.metric == "seuclidean":
        return pairs.euclidean_line(standardize(values))
    if settings.metric == "mahalanobis":
        return pairs.euclidean_line(_whiten(values))
    if settings.metric == "euclidean":
        return pairs.euclidean_line(values)
    between = _scipy_distance(values, settings)
    if len(values) <= pairs.MOST_LISTED:
        return Line.of(pairs.listed(between, len(values)))
    return Line.of_bins(*pairs.histogram(between, len(values)))


def recorded_distances(values: FloatArray, settings: Settings) -> FloatArray:
    """The distances between rows of counts, shares or answers."""
    if settings.metric in BINARY and not np.isin(values, (0, 1)).all():
        raise _unfit(settings, "needs features that are all 0 or 1")
    if settings.metric in ("braycurtis", "jensenshannon") and values.min() < 0:
        raise _unfit(settings, "needs counts or shares, but some values are negative")
    if settings.metric in _UNDEFINED_FOR_ZEROS and not values.any(axis=1).all():
        raise _unfit(settings, "is undefined for rows that are all zeros: leave those out")
    return pairs.listed(_scipy_distance(values, settings), len(values))


def gower_distances(
    numbers: FloatArray, categories: IntArray, rng: np.random.Generator | None
) -> FloatArray:
    """The mean over features of |difference| / range, or of 1 for unequal categories (Gower 1971).

    A missing category (-1) is left out of its pairs. The number of unequal categories is a whole
    number; with `rng` it is spread over its rounding interval, as other tied values are.
    """
    from scipy.spatial.distance import cdist

    extent = np.ptp(numbers, axis=0)
    shares = numbers / np.where(extent > 0, extent, 1)

    def between(rows: slice, others: slice) -> FloatArray:
        total: FloatArray = cdist(shares[rows], shares[others], "cityblock")
        compared = np.full(total.shape, shares.shape[1])
        for codes in categories.T:
            known = (codes[rows, None] >= 0) & (codes[others] >= 0)
            total += known & (codes[rows, None] != codes[others])
            compared += known
        if rng is not None and categories.size:
            total += rng.random(total.shape) - 0.5
        total /= compared
        return total

    return pairs.listed(between, len(numbers))


def spread_distances(distances: FloatArray, rng: np.random.Generator) -> FloatArray:
    """Blur distances that keep falling on the same values, by the gaps between those values.

    Such values lie unevenly (0, 1, √2, √3 or 1/3, 2/5, 1/2), so that no rounding interval fits
    them. One normal blur covers them instead: wide enough to bridge nearly all of their gaps, and
    to flatten the highest heap (ratios of counts pile up on 1/3 and 1/2).
    """
    unit = np.abs(distances).max() or 1.0
    levels, counts = np.unique((distances / unit).round(12), return_counts=True)
    if len(levels) in (1, len(distances)):
        return distances
    gaps = np.diff(levels)
    wider = np.maximum(np.r_[0, gaps], np.r_[gaps, 0])
    gap = unit * np.quantile(wider, 0.98, weights=counts, method="inverted_cdf")
    heap = (counts.max() - 1) / len(distances)
    width = max(0.6 * gap, min(15 * heap, 0.35) * distances.std())
    blurred: FloatArray = distances + width * rng.standard_normal(len(distances))
    return blurred


def checked_matrix(values: FloatArray) -> FloatArray:
    """A square matrix of distances, from itself or from its condensed form as `pdist` gives it."""
    n = math.isqrt(2 * values.size) + 1
    if values.shape in ((n * (n - 1) // 2,), (n * (n - 1) // 2, 1)):
        from scipy.spatial.distance import squareform

        values = squareform(values.ravel())
    if values.ndim != 2 or values.shape[0] != values.shape[1]:
        fault = f"is square, but this one is {' x '.join(f'{size:,}' for size in values.shape)}"
    elif not np.isfinite(values).all():
        fault = "is complete, but this one has missing or infinite values"
    elif np.abs(values.diagonal()).max() > (slack := 1e-6 * np.abs(values).max()):
        fault = "has zeros on its diagonal, but this one has not: is it one of similarities?"
    elif values.min() < -slack:
        fault = "has no negative values, but this one has"
    elif np.abs(values - values.T).max() > 100 * slack:
        fault = "is symmetric, but this one's two triangles differ"
    elif slack == 0:
        fault = "has rows that differ, but this one is all zeros"
    else:
        return values
    raise InputError(f"A distance matrix {fault}{'.' * (fault[-1] != '?')}", option="distance")


def _scipy_distance(values: FloatArray, settings: Settings) -> pairs.Between:
    from scipy.spatial.distance import cdist

    if values.shape[1] < (fewest := _FEWEST_FEATURES.get(settings.metric, 1)):
        raise _unfit(settings, f"needs at least {fewest} features")
    metric: Any = settings.metric
    keywords = {"p": settings.power} if metric == "minkowski" else {}

    def between(rows: slice, others: slice) -> FloatArray:
        block: FloatArray = cdist(values[rows], values[others], metric, **keywords)
        if metric == "jensenshannon":  # scipy takes the root of a rounding error for equal shares
            block[np.isnan(block)] = 0
        if not np.isfinite(block).all():
            raise _unfit(settings, "is undefined for some of these rows")
        return block

    return between


def _whiten(values: FloatArray) -> FloatArray:
    scores, spread, _ = np.linalg.svd(standardize(values), full_matrices=False)
    rank = np.count_nonzero(spread > 1e-10 * spread[0])
    if rank >= len(values) - 1:
        raise InputError(
            "Mahalanobis distances are all equal unless there are more rows than features.",
            option="distance",
        )
    return np.ascontiguousarray(scores[:, :rank] * math.sqrt(len(values) - 1))


def _unfit(settings: Settings, why: str) -> InputError:
    return InputError(f"{option('distance', settings.distance)} {why}.", option="distance")
