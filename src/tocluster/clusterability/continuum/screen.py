"""A quick look that spares the comparison where the rows are plainly one normal cloud.

It takes a stack of complete data sets, (sets, rows, features).
"""

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray
from tocluster._core.axes import principal_axes
from tocluster._core.scaling import standardize
from tocluster._core.stacks import some
from tocluster._kernels.wilks import partition_gains
from tocluster.clusterability.continuum import constants as tuned
from tocluster.clusterability.continuum.comparing import standing
from tocluster.models.kmeans import kmeans_cells


def promising(stack: FloatArray, *, items: bool) -> BoolArray:
    """Whether any k-means partition of each set comes near what classes would need."""
    of_two = tuned.SCREEN_TWO_OF_ITEMS if items else tuned.SCREEN_TWO
    enough = np.array([of_two, tuned.SCREEN_MORE + tuned.LEAD / stack.shape[1]])
    return np.asarray((_gains(stack, enough) > enough).any(axis=1))


def just_two(stack: FloatArray) -> BoolArray:
    """Whether no partition into more parts gains plainly more than the best into two."""
    two, more = _gains(stack, np.full(2, np.inf)).T
    return np.asarray(more < two + tuned.LEAD / stack.shape[1])


def _gains(stack: FloatArray, enough: FloatArray) -> FloatArray:
    """(sets, 2): for each row, the gain of a partition into two and that of the best into more."""
    scaled, gains = standardize(stack), np.full((len(stack), 2), -np.inf)
    variances, axes = principal_axes(scaled, min(tuned.SCREENED_AXES, stack.shape[1] // 6))
    scores, ranks = scaled @ axes, np.count_nonzero(variances > 1e-9, axis=1)
    for rank in {*ranks.tolist()} - {0}:
        sets = np.flatnonzero(ranks == rank)
        own = some(scores, sets)[..., :rank], variances[sets, :rank]
        gains[sets] = _along(*own, stack.shape[2], enough)
    return gains


def _along(
    scores: FloatArray, variances: FloatArray, features: int, enough: FloatArray
) -> FloatArray:
    """Along these axes; and unless a gain is `enough`, along the first few of them at one scale."""
    sets, n, rank = scores.shape
    # The order of the rows must not decide the answer.
    order = scores[..., 0].argsort()[:, :: -(-n // tuned.SCREENED_ROWS)]
    scores = scores.reshape(-1, rank).take(order + n * np.arange(sets)[:, None], axis=0)
    if order.shape[1] < n:
        scores -= scores.mean(axis=1, keepdims=True)
        variances, axes = principal_axes(scores, rank)
        scores = scores @ axes
    scores = np.ascontiguousarray(scores.mT)
    white = scores / np.sqrt(variances + 1e-100)[..., None]
    gains = _of_partitions(scores, white, tuned.MOST_PROFILES)
    few = standing(variances, n, features).clip(max=tuned.MOST_AXES) * (gains <= enough).all(axis=1)
    for count in {*few.tolist()} - {0}:
        own = some(white, alike := np.flatnonzero(few == count))
        more = _of_partitions(np.ascontiguousarray(own[:, :count]), own, tuned.MOST_ON_AXES)
        gains[alike] = np.maximum(gains[alike], more)
    return gains


def _of_partitions(space: FloatArray, white: FloatArray, most: int) -> FloatArray:
    """The two gains in `white`, of k-means in `space`. Both are (sets, axes, rows)."""
    gains = np.empty((len(space), most - 1))
    partition_gains(white, kmeans_cells(space, list(range(2, most + 1)), 1), gains)
    return np.maximum.reduceat(gains, [0, 1], axis=1)
