"""Kinds of features, each made from an underlying normal variable."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray

LOG_SD = 0.5
"""Skewed features are lognormal with this SD of the logarithm: a skewness of 1.75."""
TAIL_DF = 5
"""Heavy-tailed groups are multivariate t with these degrees of freedom."""


def _skewed(z: FloatArray, categories: int) -> FloatArray:
    return np.asarray(np.exp(np.minimum(LOG_SD * z, 200)))


def _likert(z: FloatArray, categories: int) -> FloatArray:
    """Answers from 1 to `categories`, of equal width; the scale spans ±2.5 within-group SDs."""
    return np.asarray(np.clip(np.floor((z / 5 + 0.5) * categories) + 1, 1, categories))


def _binary(z: FloatArray, categories: int) -> FloatArray:
    return (z > 0).astype(np.float64)


TRANSFORMS: dict[str, Callable[[FloatArray, int], FloatArray]] = {
    "skewed": _skewed,
    "likert": _likert,
    "binary": _binary,
}
"""Each takes distances from the population's mean, in within-group SDs."""

DISTRIBUTIONS = ("normal", "heavy-tailed", *TRANSFORMS)


def columns_by_kind(distribution: Any, categories: Any, p: int) -> dict[tuple[str, int], IntArray]:
    """The features of each distribution and number of categories (0 unless it is Likert)."""
    names = np.broadcast_to(distribution, p)
    counts = np.where(names == "likert", categories or 0, 0)
    kinds = dict.fromkeys(zip(names.tolist(), counts.tolist(), strict=True))
    return {(name, m): np.flatnonzero((names == name) & (counts == m)) for name, m in kinds}
