"""Kinds of features, each made from an underlying normal variable."""

from collections.abc import Callable

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster.table.schema import MOST_LEVELS, Column, Kind

LOG_SD = 0.5
"""Skewed features are lognormal with this SD of the logarithm: a skewness of 1.75."""
TAIL_DF = 5
"""Heavy-tailed groups are multivariate t with these degrees of freedom."""
MEAN_COUNT = 3
"""Without groups, a count is Poisson with this mean."""
WITH_CATEGORIES = ("likert", "nominal")


def _skewed(z: FloatArray, categories: int) -> FloatArray:
    return np.asarray(np.exp(np.minimum(LOG_SD * z, 200)))


def _likert(z: FloatArray, categories: int) -> FloatArray:
    """Answers from 1 to `categories`, of equal width; the scale spans ±2.5 within-group SDs."""
    return np.asarray(np.clip(np.floor((z / 5 + 0.5) * categories) + 1, 1, categories))


def _binary(z: FloatArray, categories: int) -> FloatArray:
    return (z > 0).astype(np.float64)


def _nominal(z: FloatArray, categories: int) -> FloatArray:
    """Categories that are equally common at the population's mean."""
    from scipy.special import ndtr

    return np.asarray(np.minimum(np.floor(ndtr(z) * categories), categories - 1))


def _count(z: FloatArray, categories: int) -> FloatArray:
    from scipy.special import ndtri, pdtrc

    return np.searchsorted(-ndtri(pdtrc(np.arange(100), MEAN_COUNT)), z).astype(np.float64)


TRANSFORMS: dict[str, Callable[[FloatArray, int], FloatArray]] = {
    "skewed": _skewed,
    "likert": _likert,
    "binary": _binary,
    "nominal": _nominal,
    "count": _count,
}
"""Each takes distances from the population's mean, in within-group SDs."""

DISTRIBUTIONS = ("normal", "heavy-tailed", *TRANSFORMS)


def columns_by_kind(names: np.ndarray, categories: IntArray) -> dict[tuple[str, int], IntArray]:
    """The features of each distribution and number of categories (0 where it has no choice)."""
    counts = np.where(np.isin(names, WITH_CATEGORIES), categories, 0)
    kinds = dict.fromkeys(zip(names.tolist(), counts.tolist(), strict=True))
    return {(name, m): np.flatnonzero((names == name) & (counts == m)) for name, m in kinds}


def column_of(name: str, distribution: str, categories: int) -> Column:
    """The column that such a feature is in a file."""
    if distribution == "count":
        return Column(name, "count")
    if distribution == "binary":
        return Column(name, "binary", levels=("0", "1"), codes=(0.0, 1.0))
    if distribution == "nominal":
        levels, codes = (f"category {i + 1}" for i in range(categories)), range(categories)
    elif distribution == "likert" and categories <= MOST_LEVELS:
        codes = range(1, categories + 1)
        levels = (str(code) for code in codes)
    else:
        return Column(name, "continuous")
    several: Kind = "nominal" if distribution == "nominal" else "ordinal"
    kind = "binary" if categories == 2 else several
    return Column(name, kind, levels=tuple(levels), codes=tuple(map(float, codes)))
