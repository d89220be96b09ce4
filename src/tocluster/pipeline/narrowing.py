"""Few enough dimensions for a covariance matrix to be estimated."""

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster.pipeline.reducers.pca import pca


def most_dimensions(rows: int) -> int:
    """One for every five rows, from 8 to 50."""
    return min(max(rows // 5, 8), 50)


def narrowed(values: FloatArray, direction: FloatArray, rng: np.random.Generator) -> FloatArray:
    """The values, or if they are too wide, the valley test's direction and principal components.

    The components alone would miss a few telling features among many.
    """
    dimensions = most_dimensions(len(values))
    if values.shape[1] <= dimensions:
        return values
    if len(direction) != values.shape[1]:  # a reducer came between
        return np.asarray(pca(values[None], dimensions, rng).values[0])
    spread = values.std(axis=0)
    axis = np.divide(direction, spread, out=np.zeros_like(spread), where=spread > 0)
    axis /= np.linalg.norm(axis) or 1.0
    along = values @ axis
    rest = pca((values - np.outer(along, axis))[None], dimensions - 1, rng).values[0]
    return np.column_stack([along, rest])
