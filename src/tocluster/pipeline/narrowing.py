"""Few enough dimensions for a covariance matrix to be estimated."""

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster._core.axes import principal_axes
from tocluster.clusterability.valley import Valley

_CELLS_AT_ONCE = 1_000_000


def most_dimensions(rows: int) -> int:
    """One for every five rows, from 8 to 50."""
    return min(max(rows // 5, 8), 50)


def narrowing(values: FloatArray, valley: Valley) -> FloatArray | None:
    """For values that are too wide, the axes that the valley test found, then principal ones.

    The principal components alone would miss a few telling features among many.
    """
    dimensions = most_dimensions(len(values))
    if values.shape[1] <= dimensions:
        return None
    centred = values - values.mean(axis=0)
    if len(valley.direction) != values.shape[1]:  # a reducer came between
        return principal_axes(centred, dimensions)[1]
    spread = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(values))[:, None]
    found = np.column_stack([valley.direction, *(() if valley.axes is None else valley.axes.T)])
    found = np.divide(found, spread, out=np.zeros_like(found), where=spread > 0)
    found, lengths = np.linalg.qr(found[:, : dimensions - 1])
    found = found[:, np.abs(lengths.diagonal()) > 1e-6 * np.abs(lengths).max()]
    for rows in np.array_split(centred, 1 + centred.size // _CELLS_AT_ONCE):
        rows -= rows @ found @ found.T
    return np.hstack([found, principal_axes(centred, dimensions - found.shape[1])[1]])
