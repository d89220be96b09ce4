"""A quick look that spares the comparison where the rows are plainly one normal cloud."""

from collections.abc import Iterator

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster._core.axes import principal_axes
from tocluster._core.scaling import standardize
from tocluster._kernels.wilks import partition_gains
from tocluster.clusterability.continuum import constants as tuned
from tocluster.clusterability.continuum.comparing import standing
from tocluster.models.kmeans import kmeans_cells

_KS = list(range(2, tuned.MOST_PROFILES + 1))


def promising(numbers: FloatArray, *, items: bool) -> bool:
    """Whether any k-means partition of these complete rows comes near what classes would need."""
    of_two = tuned.SCREEN_TWO_OF_ITEMS if items else tuned.SCREEN_TWO
    of_more = tuned.SCREEN_MORE + tuned.LEAD / len(numbers)
    return any(two > of_two or more > of_more for two, more in _gains(numbers))


def just_two(numbers: FloatArray) -> bool:
    """Whether no partition into more parts gains plainly more than the best into two."""
    two, more = np.max([(-np.inf, -np.inf), *_gains(numbers)], axis=0)
    return bool(more < two + tuned.LEAD / len(numbers))


def _gains(numbers: FloatArray) -> Iterator[tuple[float, float]]:
    """For each row, the gain of a partition into two and that of the best into more.

    First along the leading principal axes, and then along the first few of them at one scale.
    """
    scaled, n = standardize(numbers), len(numbers)
    variances, axes = principal_axes(scaled, min(tuned.SCREENED_AXES, n // 6))
    variances = variances[variances > 1e-9]
    if not len(variances):
        return
    scores = scaled @ axes[:, : len(variances)]
    # The order of the rows must not decide the answer.
    scores = scores[scores[:, 0].argsort()[:: -(-n // tuned.SCREENED_ROWS)]]
    scores -= scores.mean(axis=0)
    if len(scores) < n:
        variances, axes = principal_axes(scores, len(variances))
        scores = scores @ axes
    white = scores / np.sqrt(variances + 1e-100)
    few = min(standing(variances, *scaled.shape), tuned.MOST_AXES)
    for space, ks in ((scores, _KS), (white[:, :few], _KS[: tuned.MOST_ON_AXES - 1])):
        gains = np.empty(len(ks))
        partition_gains(white, kmeans_cells(np.ascontiguousarray(space.T)[None], ks, 1)[0], gains)
        yield gains[0], gains[1:].max()
