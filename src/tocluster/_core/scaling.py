"""Putting features on one scale."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from tocluster._core.arrays import FloatArray


def standardize(values: FloatArray, order: Literal["C", "K"] = "C") -> FloatArray:
    """Each column at mean 0 and sample SD 1, in one table or a stack; a constant one becomes 0.

    The `order` "K" keeps features together in memory where they were, which is quicker.
    """
    with np.errstate(over="ignore", invalid="ignore", under="ignore"):
        centred, spread = _centre(values, order)
        if not ((spread > 1e-140) & (spread < 1e140)).all():
            # Squares left the range of floats. A power of two rescales without rounding.
            _, exponent = np.frexp(np.abs(values).max(axis=-2, keepdims=True))
            centred, spread = _centre(np.ldexp(values, -exponent), order)
            spread[spread == 0] = 1
    centred /= spread
    return centred


def _centre(values: FloatArray, order: Literal["C", "K"]) -> tuple[FloatArray, FloatArray]:
    # Taking the first row away first makes a constant column exactly 0, which its mean may not.
    centred = np.subtract(values, values[..., :1, :], dtype=np.float64, order=order)
    n_rows = centred.shape[-2]
    centred -= np.einsum("...ij->...j", centred)[..., None, :] / n_rows
    squares = np.einsum("...ij,...ij->...j", centred, centred)[..., None, :]
    return centred, np.sqrt(squares / max(n_rows - 1, 1))


@dataclass(frozen=True, eq=False)
class Scaling:
    """What `standardize` does to one table, kept for other rows. NaN is passed over."""

    centre: FloatArray
    spread: FloatArray

    @classmethod
    def of(cls, values: FloatArray) -> "Scaling":
        """Of a table. Of a stack, both are (sets, 1, features)."""
        gaps, shape = np.isnan(values), (len(values), 1, -1) if values.ndim > 2 else (-1,)
        counts = np.maximum(values.shape[-2] - gaps.sum(axis=-2), 1).reshape(shape)
        low, high = (end.reduce(values, -2).reshape(shape) for end in (np.fmin, np.fmax))
        half = high / 2 - low / 2  # which cannot overflow
        low, unit = np.where(np.isnan(low), 0, low), np.where(half > 0, half, 1.0)
        scaled = values / unit
        scaled -= low / unit
        np.putmask(scaled, gaps, 0)
        mean = np.einsum("...ij->...j", scaled).reshape(shape) / counts
        scaled -= mean
        np.putmask(scaled, gaps, 0)
        squares = np.einsum("...ij,...ij->...j", scaled, scaled).reshape(shape)
        sd = np.sqrt(squares / np.maximum(counts - 1, 1))
        return cls(low + mean * unit, np.where(half > 0, sd * unit, 1.0))

    @classmethod
    def none(cls, features: int) -> "Scaling":
        return cls(np.zeros(features), np.ones(features))

    def __getitem__(self, index: int) -> "Scaling":
        """That of one set of a stack."""
        return Scaling(self.centre[index, 0], self.spread[index, 0])

    def apply(self, values: FloatArray) -> FloatArray:
        scaled = values - self.centre
        scaled /= self.spread
        return scaled

    def undo(self, scaled: FloatArray) -> FloatArray:
        return scaled * self.spread + self.centre
