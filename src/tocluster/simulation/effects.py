"""From per-feature effect sizes to the separation of two groups."""

import math

import numpy as np
from numpy.typing import ArrayLike

from tocluster._core.arrays import FloatArray
from tocluster._core.seeds import stream
from tocluster.simulation import inputs

PRESETS = {"optimistic": 0.75, "published": 1.5, "modest": 3.0, "small": 6.0, "tiny": 12.0}
"""Rates λ of exponentially distributed effects (Dalmaijer, arXiv 2309.00866); the mean d is 1/λ."""


def separation(effects: ArrayLike) -> float:
    """The distance Δ between two groups' centres, in within-group standard deviations.

    Equation 1 of Dalmaijer, Nord and Astle (2020). It ignores correlations, which decide how much
    of that distance is of use: see `Population.mahalanobis`.

    Parameters
    ----------
    effects
        Cohen's d of each feature.

    Examples
    --------
    >>> round(separation([0.3] * 20 + [0.5] * 12 + [0.8] * 4), 2)
    2.71
    """
    return math.hypot(*as_effects(effects).ravel())


def as_effects(effects: ArrayLike) -> FloatArray:
    allowed = "Cohen's d, as a number or one for each feature"
    return inputs.array("effects", effects, dimensions=(0, 1), allowed=allowed)


def exponential(rate: float, count: int, seed: int) -> FloatArray:
    """A typical draw of `count` exponential effects, in random order.

    These are the distribution's quantiles, scaled to its mean square of 2/λ². So Δ = √(2p)/λ
    exactly, and a plan does not rest on one lucky draw.
    """
    quantiles = -np.log((np.arange(count) + 0.5) / count)
    scale = np.sqrt(2 / np.mean(quantiles**2)) / rate
    return np.asarray(stream(seed, 1).permutation(quantiles * scale))
