"""Few enough dimensions for a covariance matrix to be estimated."""

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster._core.axes import principal_axes


def most_dimensions(rows: int) -> int:
    """One for every five rows, from 8 to 50."""
    return min(max(rows // 5, 8), 50)


def narrowing(values: FloatArray, direction: FloatArray) -> FloatArray | None:
    """For values that are too wide, axes along the valley test's direction and their components.

    The principal components alone would miss a few telling features among many.
    """
    dimensions = most_dimensions(len(values))
    if values.shape[1] <= dimensions:
        return None
    centred = values - values.mean(axis=0)
    if len(direction) != values.shape[1]:  # a reducer came between
        return principal_axes(centred, dimensions)[1]
    spread = centred.std(axis=0)
    axis = np.divide(direction, spread, out=np.zeros_like(spread), where=spread > 0)
    axis /= np.linalg.norm(axis) or 1.0
    centred -= np.outer(centred @ axis, axis)
    return np.column_stack([axis, principal_axes(centred, dimensions - 1)[1]])
