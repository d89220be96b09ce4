"""Principal axes, and the scores of rows on them."""

import numpy as np

from tocluster._core.arrays import FloatArray

_LARGEST_DENSE = 600  # past this many rows and features, iterating finds a few axes sooner
_FEW = 12


def principal_axes(centred: FloatArray, most: int) -> tuple[FloatArray, FloatArray]:
    """The variances (..., axes) and unit axes (..., features, axes) of centred rows, largest first.

    Variances divide by the number of rows. The sign of an axis never hangs on rounding error, and
    one on which all features load alike points upwards.
    """
    n, p = centred.shape[-2:]
    if p <= n:
        squares, axes = _leading(centred, most)
    else:
        squares, vectors = _leading(np.swapaxes(centred, -1, -2), most)
        axes = np.swapaxes(centred, -1, -2) @ vectors
        axes /= np.linalg.norm(axes, axis=-2, keepdims=True) + 1e-300
    leaning = np.sqrt(np.arange(p) + np.pi) @ axes
    return squares / n, axes * np.where(leaning < 0, -1.0, 1.0)[..., None, :]


def rotated(centred: FloatArray) -> FloatArray:
    """Wide rows in as many dimensions as there are rows, with every distance kept."""
    squares, vectors = _leading(np.swapaxes(centred, -1, -2), centred.shape[-2])
    return vectors * np.sqrt(squares)[..., None, :]


def _leading(tall: FloatArray, most: int) -> tuple[FloatArray, FloatArray]:
    """The largest squared singular values, and their right singular vectors in columns."""
    large = most <= _FEW and tall.shape[-1] > _LARGEST_DENSE
    if large and tall.ndim > 2:
        squares, vectors = map(np.array, zip(*(_leading(one, most) for one in tall), strict=True))
        return squares, vectors
    if large and tall.any():
        from scipy.sparse.linalg import svds

        start = np.random.default_rng(0).standard_normal(tall.shape[1])
        _, roots, rows = svds(tall, k=most, tol=1e-6, v0=start)
        return roots[::-1] ** 2, rows[::-1].T
    squares, vectors = np.linalg.eigh(np.swapaxes(tall, -1, -2) @ tall)
    return np.maximum(squares[..., ::-1][..., :most], 0), vectors[..., ::-1][..., :most]
