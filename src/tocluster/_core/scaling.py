"""Putting features on one scale."""

import numpy as np

from tocluster._core.arrays import FloatArray


def standardize(values: FloatArray) -> FloatArray:
    """Each column at mean 0 and sample SD 1, in one table or a stack; a constant one becomes 0."""
    with np.errstate(over="ignore", invalid="ignore", under="ignore"):
        centred, spread = _centre(values)
        if not ((spread > 1e-140) & (spread < 1e140)).all():
            # Squares left the range of floats. A power of two rescales without rounding.
            _, exponent = np.frexp(np.abs(values).max(axis=-2, keepdims=True))
            centred, spread = _centre(np.ldexp(values, -exponent))
            spread[spread == 0] = 1
    centred /= spread
    return centred


def _centre(values: FloatArray) -> tuple[FloatArray, FloatArray]:
    # Taking the first row away first makes a constant column exactly 0, which its mean may not.
    centred = np.subtract(values, values[..., :1, :], dtype=np.float64, order="C")
    n_rows = centred.shape[-2]
    centred -= np.einsum("...ij->...j", centred)[..., None, :] / n_rows
    squares = np.einsum("...ij,...ij->...j", centred, centred)[..., None, :]
    return centred, np.sqrt(squares / max(n_rows - 1, 1))
