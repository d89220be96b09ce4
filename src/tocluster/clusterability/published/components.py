"""The first principal component, dense or sparse."""

import math

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray
from tocluster._core.axes import principal_axes


def first_axis(centred: FloatArray) -> FloatArray:
    """The unit direction of most variance, with its largest loading positive."""
    axis = principal_axes(centred, 1)[1][:, 0]
    return _unit(axis * np.sign(axis[np.abs(axis).argmax()]))


def sparse_axis(centred: FloatArray, penalty: float | None = None) -> FloatArray:
    """The first sparse component's loadings, by soft thresholding (Shen and Huang 2008).

    `penalty` is in standard deviations of a typical feature. By default it is √(2 log p), which
    a feature of pure noise rarely passes. It is held to 90% of the largest loading, so that at
    least one feature is left; the default is held to half.
    """
    n, p = centred.shape
    typical = math.sqrt(np.median(np.einsum("ij,ij->j", centred, centred)) / (n - 1))
    axis = first_axis(centred)
    largest = float(np.abs(_unit(centred @ axis) @ centred).max())
    if penalty is None:
        threshold = min(typical * math.sqrt(2 * math.log(p)), 0.5 * largest)
    else:
        threshold = min(typical * penalty, 0.9 * largest)
    for _ in range(500):
        progress.stop_if_cancelled()
        loadings, before = _unit(centred @ axis) @ centred, axis
        axis = _unit(np.sign(loadings) * np.maximum(np.abs(loadings) - threshold, 0))
        if np.abs(axis - before).max() < 1e-7:
            break
    return axis


def _unit(vector: FloatArray) -> FloatArray:
    scaled = vector / (np.abs(vector).max() or 1.0)
    unit: FloatArray = scaled / (np.linalg.norm(scaled) or 1.0)
    return unit
