"""Kinds of features, each made from an underlying normal variable."""

from collections.abc import Callable

import numpy as np

from tocluster._core.arrays import FloatArray

LOG_SD = 0.5
"""Skewed features are lognormal with this SD of the logarithm: a skewness of 1.75."""
TAIL_DF = 5
"""Heavy-tailed groups are multivariate t with these degrees of freedom."""


def _skewed(z: FloatArray, levels: int) -> FloatArray:
    return np.asarray(np.exp(np.minimum(LOG_SD * z, 200)))


def _likert(z: FloatArray, levels: int) -> FloatArray:
    """Answers from 1 to `levels`, of equal width; the scale spans ±2.5 within-group SDs."""
    return np.asarray(np.clip(np.floor((z / 5 + 0.5) * levels) + 1, 1, levels))


def _binary(z: FloatArray, levels: int) -> FloatArray:
    return (z > 0).astype(np.float64)


TRANSFORMS: dict[str, Callable[[FloatArray, int], FloatArray]] = {
    "skewed": _skewed,
    "likert": _likert,
    "binary": _binary,
}
"""Each takes distances from the population's mean, in within-group SDs."""

DISTRIBUTIONS = ("normal", "heavy-tailed", *TRANSFORMS)
