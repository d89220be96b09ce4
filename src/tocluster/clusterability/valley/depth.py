"""From a view's scores to the chance that a flat density shows so deep a valley."""

from dataclasses import dataclass

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.lazy import lazy
from tocluster._kernels.valley import MOST_BINS, scan_views, split_views
from tocluster.clusterability.valley import constants

_VALUES_AT_ONCE = 1_000_000
NO_VALLEY = -9.0


@dataclass(frozen=True)
class Depths:
    """For each view, its valley by the split and by the scan."""

    sizes: IntArray
    """The rows in the view."""
    depths: FloatArray
    """(views, 2), in standard errors."""
    windows: FloatArray
    """(views, 2, 3, 2): the centre and half-width of a peak, the valley and a peak."""
    explained: FloatArray
    """The share of the variance that two-means explains."""

    @lazy
    def pvalues(self) -> FloatArray:
        """(views, 2): the chance of such a depth among as many uniform rows."""
        from scipy.special import ndtr

        usual = constants.MEAN + constants.SMALL / np.sqrt(self.sizes)[:, None]
        pvalues: FloatArray = ndtr((usual - self.depths) / constants.SD)
        return pvalues

    @property
    def flatness(self) -> FloatArray:
        """0 for a view shaped like a normal one, and 1 for one like a uniform one."""
        normal, uniform = 2 / np.pi + 0.85 / self.sizes, 0.75 + 0.3 / self.sizes
        between = (self.explained - normal) / np.maximum(uniform - normal, 0.05)
        flat = (between - constants.BELL_SHAPED) / (constants.FLAT - constants.BELL_SHAPED)
        squares: FloatArray = np.minimum(np.maximum(flat, 0), 1) ** 2
        return squares

    @lazy
    def off_centre(self) -> BoolArray:
        """(views, 2): whether the valley misses 0, where a view of neighbours has its boundary."""
        cuts, widths = self.windows[:, :, 1, 0], self.windows[:, :, 1, 1]
        return np.abs(cuts) > constants.OFF_CENTRE * widths

    def __add__(self, more: "Depths") -> "Depths":
        return Depths(
            np.concatenate([self.sizes, more.sizes]),
            np.concatenate([self.depths, more.depths]),
            np.concatenate([self.windows, more.windows]),
            np.concatenate([self.explained, more.explained]),
        )


def measure(scores: FloatArray, least: int) -> Depths:
    """Measure views by rows, whose infinite scores do not count."""
    (count, n), tuned = scores.shape, constants.WINDOWS
    if count > (step := max(1, _VALUES_AT_ONCE // n)):
        half = max(count // 2, step)
        return measure(scores[:half], least) + measure(scores[half:], least)
    progress.stop_if_cancelled()
    ordered = np.array(scores, order="C")
    ordered.sort()
    sizes = np.maximum(np.add.reduce(ordered < np.inf, axis=1, dtype=np.int64), 1)
    depths, windows = np.full((count, 2), NO_VALLEY), np.zeros((count, 2, 3, 2))
    explained, work = np.zeros(count), np.empty((5, max(n, MOST_BINS) + 16), np.int32)
    split_views(ordered, sizes, least, tuned, depths, windows, explained)
    scan_views(ordered, sizes, least, tuned.full_peak, work, depths, windows)
    return Depths(sizes, depths, windows, explained)


def discounted(pvalue: float, share: float) -> float:
    """A valley's p-value, with a `share` of its depth taken away."""
    from scipy.special import ndtr, ndtri

    if share in (0, 1):
        return 1.0 if share else pvalue
    return max(pvalue, float(ndtr(ndtri(pvalue) * (1 - share))))
