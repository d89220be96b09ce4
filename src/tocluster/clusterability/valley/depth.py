"""From a view's scores to the chance that a flat density shows so deep a valley."""

from dataclasses import dataclass

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import BoolArray, FloatArray
from tocluster._kernels.valley import find_valleys
from tocluster.clusterability.valley import constants

_VALUES_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Depths:
    """For each view, its valley by the split and by the scan."""

    pvalues: FloatArray
    """(views, 2)."""
    windows: FloatArray
    """(views, 2, 3, 2): the centre and half-width of a peak, the valley and a peak."""
    explained: FloatArray
    """The share of the variance that two-means explains."""
    flatness: FloatArray
    """By that share: 0 for a view shaped like a normal one, 1 for one like a uniform one."""

    @property
    def off_centre(self) -> BoolArray:
        """(views, 2): whether the valley misses 0, where a view of neighbours has its boundary."""
        cuts, widths = self.windows[:, :, 1, 0], self.windows[:, :, 1, 1]
        return np.abs(cuts) > constants.OFF_CENTRE * widths

    def __add__(self, more: "Depths") -> "Depths":
        pairs = zip(vars(self).values(), vars(more).values(), strict=True)
        return Depths(*map(np.concatenate, pairs))


def measure(scores: FloatArray, least: int) -> Depths:
    """Measure views by rows, whose infinite scores do not count."""
    from scipy.special import ndtr

    count, n = scores.shape
    sizes = np.isfinite(scores).sum(axis=1, dtype=np.int64)
    depths, windows = np.full((count, 2), -9.0), np.zeros((count, 2, 3, 2))
    explained, step = np.zeros(count), max(1, _VALUES_AT_ONCE // n)
    for first in range(0, count, step):
        progress.stop_if_cancelled()
        some = slice(first, first + step)
        ordered = np.ascontiguousarray(np.sort(scores[some], axis=1))
        find_valleys(
            ordered,
            sizes[some],
            least,
            constants.WINDOWS,
            depths[some],
            windows[some],
            explained[some],
        )
    sizes = np.maximum(sizes, 1)
    pvalues = ndtr(
        (constants.MEAN + constants.SMALL / np.sqrt(sizes)[:, None] - depths) / constants.SD
    )
    normal, uniform = 2 / np.pi + 0.85 / sizes, 0.75 + 0.3 / sizes
    between = (explained - normal) / np.maximum(uniform - normal, 0.05)
    return Depths(
        pvalues,
        windows,
        explained,
        np.clip((between - constants.BELL_SHAPED) / (constants.FLAT - constants.BELL_SHAPED), 0, 1)
        ** 2,
    )
