"""Join a mixture's components, those with the shallowest valley between them first.

A skewed, flat or heavy-tailed group takes several components to describe. Hennig (2010) merges them
by the dip test; this counts rows in windows, which also keeps a small group beside a large one.
"""

from collections.abc import Iterator

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster.models.discriminant import Discriminant

# Bins along the line from one centre (0) to another (1); a window is three neighbouring bins.
_BINS, _BIN_WIDTH = 13, 0.125
_SLACK = 0.96  # of a peak's root count: in a large sample, a ripple is no valley


def valley_depths(
    values: FloatArray, labels: IntArray, k: int, fewest: float
) -> tuple[FloatArray, FloatArray]:
    """For each pair of clusters, the valley between them and their squared distance.

    The depth is the number of standard errors by which the emptiest window falls short of a
    fuller one on each side. It is minus infinity beside a cluster of under `fewest` rows.
    """
    lines = Discriminant(values, labels, k)
    places = lines.left_out_places()
    bins = np.clip((places - 0.5) / _BIN_WIDTH + _BINS / 2 + 1, 0, _BINS + 1).astype(np.int64)
    cells = (labels * k + np.arange(k)[:, None]) * (_BINS + 2) + bins
    own = np.bincount(cells.ravel(), minlength=k * k * (_BINS + 2)).reshape(k, k, -1)[..., 1:-1]
    counts = own + own.transpose(1, 0, 2)[..., ::-1]
    roots = np.sqrt(2 * (counts[..., :-2] + counts[..., 1:-1] + counts[..., 2:]) + 0.75)
    peaks = _SLACK * np.maximum.accumulate(roots, axis=2)
    depths = (np.minimum(peaks, peaks.transpose(1, 0, 2)[..., ::-1]) - roots).max(axis=2)
    small = np.bincount(labels, minlength=k) < fewest
    depths[small] = depths[:, small] = -np.inf
    np.fill_diagonal(depths, np.inf)
    return depths, lines.apart


def merges(
    values: FloatArray, components: IntArray, count: int, fewest: float
) -> Iterator[tuple[IntArray, float]]:
    """Each component's cluster and the shallowest valley, from `count` clusters down to two."""
    cluster_of = np.arange(count)
    for k in range(count, 1, -1):
        depths, apart = valley_depths(values, cluster_of[components], k, fewest)
        one, other = sorted(divmod(int(np.lexsort((apart.ravel(), depths.ravel()))[0]), k))
        yield cluster_of, float(depths[one, other])
        cluster_of = np.where(cluster_of == other, one, cluster_of - (cluster_of > other))
