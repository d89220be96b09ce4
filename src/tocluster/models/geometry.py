"""The layout in which Euclidean kernels want their data."""

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster._core.axes import rotated


def feature_major(stack: FloatArray) -> FloatArray:
    """The stack as (sets, features, rows), with all distances of a set kept up to one factor.

    Centring and rescaling keep squares from overflowing. Data far wider than they are long are
    rotated into as many features as they have rows.
    """
    features = np.array(stack.transpose(0, 2, 1), order="C")
    features -= features.mean(axis=2, keepdims=True)
    extent = np.maximum(features.max(axis=(1, 2)), -features.min(axis=(1, 2)))
    features /= np.where(extent > 0, extent, 1.0)[:, None, None]
    if features.shape[1] <= 2 * features.shape[2]:
        return features
    return np.ascontiguousarray(rotated(features.transpose(0, 2, 1)).transpose(0, 2, 1))
