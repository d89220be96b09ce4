"""What the clusters are, in the units of the data."""

from dataclasses import dataclass

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.scaling import standardize


@dataclass(frozen=True, kw_only=True, eq=False)
class Profiles:
    """Arrays of clusters by features. There are no p-values: the features made the clusters."""

    means: FloatArray
    sds: FloatArray
    """NaN for a cluster of one."""
    standardized: FloatArray
    """The means, in SDs of all rows from the mean of all rows."""
    explained: FloatArray
    """For each feature, the share of its variance that lies between the clusters."""


def profiles(values: FloatArray, labels: IntArray, k: int) -> Profiles:
    scores = standardize(values)
    # The SD by way of the ranges, since squaring the values could overflow.
    unit = np.ptp(values, axis=0) / np.maximum(np.ptp(scores, axis=0), 1)
    means, centres, spreads = np.full((3, k, values.shape[1]), np.nan)
    sizes = np.bincount(labels[labels >= 0], minlength=k)
    for cluster in range(k):
        own = scores[labels == cluster]
        means[cluster], centres[cluster] = values[labels == cluster].mean(axis=0), own.mean(axis=0)
        if len(own) > 1:
            spreads[cluster] = (own - own[0]).std(axis=0, ddof=1)
    between = sizes @ (centres - sizes @ centres / sizes.sum()) ** 2
    total = between + (sizes - 1) @ np.nan_to_num(spreads) ** 2
    explained = np.divide(between, total, out=np.zeros_like(total), where=total > 1e-20)
    return Profiles(means=means, sds=spreads * unit, standardized=centres, explained=explained)
