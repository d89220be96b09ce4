"""Whether some clusters lack more of their values than others."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray, indicator

_LEVEL = 0.01
_NOTABLE = 0.05  # the least difference in shares that is worth a remark


@dataclass(frozen=True)
class UnevenGaps:
    features: tuple[str, ...]
    """Those whose missing cells are unevenly spread; none if that shows only over all features."""
    shares: tuple[float, ...]
    """Of each cluster's cells, in those features or in all, how many are missing."""


def uneven_gaps(
    values: FloatArray, names: Sequence[str], labels: IntArray, k: int
) -> UnevenGaps | None:
    """A permutation test's chi-square, for each feature and for a row's share of missing cells."""
    from scipy.special import chdtrc

    absent = np.isnan(values[labels >= 0])
    if not len(lacking := np.flatnonzero(absent.any(axis=0))):
        return None
    members = indicator(labels[labels >= 0], k)
    gaps = np.column_stack([absent[:, lacking], absent.mean(axis=1)])
    sizes = members.sum(axis=1)
    shares = members @ gaps / sizes[:, None]
    # One missing cell in a small cluster proves nothing: a continuity correction.
    excess = np.abs(shares - gaps.mean(axis=0)) - 0.5 * gaps.max(axis=0) / sizes[:, None]
    statistic = sizes @ np.maximum(excess, 0) ** 2 / np.maximum(gaps.var(axis=0), 1e-300)
    uneven = chdtrc(k - 1, statistic) < _LEVEL / gaps.shape[1]
    uneven &= (np.ptp(shares, axis=0) >= _NOTABLE) & (gaps.sum(axis=0) >= 5)
    if not uneven.any():
        return None
    which = np.flatnonzero(uneven[:-1])
    shown = shares[:, which].mean(axis=1) if len(which) else shares[:, -1]
    return UnevenGaps(tuple(names[j] for j in lacking[which]), tuple(shown.tolist()))
