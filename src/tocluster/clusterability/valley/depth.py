"""From a view's scores to the chance that a flat density shows so deep a valley."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tocluster._core import progress
from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.stacks import Sets, stacked
from tocluster._kernels.lanes import LANES
from tocluster._kernels.valley import scan_views, split_views
from tocluster.clusterability.valley import constants
from tocluster.simulation.replicates import side_by_side

_VALUES_AT_ONCE = 1_000_000
NO_VALLEY = -9.0


@dataclass(frozen=True)
class Depths:
    """For each view, its valley by the split and by the scan. Any axes of sets come first."""

    sizes: IntArray
    """(views,): the rows in the view."""
    depths: FloatArray
    """(views, 2), in standard errors."""
    windows: FloatArray
    """(views, 2, 3, 2): the centre and half-width of a peak, the valley and a peak."""
    explained: FloatArray
    """(views,): the share of the variance that two-means explains."""
    pvalues: FloatArray
    """(views, 2): the chance of such a depth among as many uniform rows."""

    @property
    def flatness(self) -> FloatArray:
        """0 for a view shaped like a normal one, and 1 for one like a uniform one."""
        normal, uniform = 2 / np.pi + 0.85 / self.sizes, 0.75 + 0.3 / self.sizes
        between = (self.explained - normal) / np.maximum(uniform - normal, 0.05)
        flat = (between - constants.BELL_SHAPED) / (constants.FLAT - constants.BELL_SHAPED)
        squares: FloatArray = np.minimum(np.maximum(flat, 0), 1) ** 2
        return squares

    @property
    def off_centre(self) -> BoolArray:
        """(views, 2): whether the valley misses 0, where a view of neighbours has its boundary."""
        cuts, widths = self.windows[..., 1, 0], self.windows[..., 1, 1]
        return np.abs(cuts) > constants.OFF_CENTRE * widths

    def __getitem__(self, sets: int | Sets) -> "Depths":
        return Depths(*(part[sets] for part in vars(self).values()))

    def __add__(self, more: "Depths") -> "Depths":
        """With more views of the same sets."""
        pairs = zip(vars(self).values(), vars(more).values(), strict=True)
        return Depths(*(np.concatenate(pair, self.sizes.ndim - 1) for pair in pairs))

    @staticmethod
    def stacked(each: Sequence["Depths"]) -> "Depths":
        return Depths(*map(stacked, zip(*(vars(one).values() for one in each), strict=True)))


def measure(scores: FloatArray, least: int) -> Depths:
    """Measure (..., views, rows), whose infinite scores do not count."""
    from scipy.special import ndtr

    (*shape, n), tuned = scores.shape, constants.WINDOWS
    views, step = scores.reshape(-1, n), max(1, _VALUES_AT_ONCE // n)
    count = len(views)
    sizes, depths = np.empty(count, np.int64), np.full((count, 2), NO_VALLEY)
    windows, explained = np.zeros((count, 2, 3, 2)), np.zeros(count)

    def measure_from(first: int) -> None:
        progress.stop_if_cancelled()
        part = slice(first, first + step)
        ordered = np.empty((len(sizes[part]), n + LANES))
        ordered[:, :n], ordered[:, n:] = views[part], np.inf
        ordered[:, :n].sort()
        given, found = (ordered, sizes[part], least), (depths[part], windows[part])
        split_views(*given, tuned, *found, explained[part])
        scan_views(*given, tuned.full_peak, *found)

    list(side_by_side(measure_from, range(0, count, step)))
    usual = constants.MEAN + constants.SMALL / np.sqrt(sizes)[:, None]
    parts: list[Any] = [sizes, depths, windows, explained, ndtr((usual - depths) / constants.SD)]
    return Depths(*(part.reshape(*shape, *part.shape[1:]) for part in parts))


def discounted(pvalues: ArrayLike, shares: ArrayLike) -> FloatArray:
    """Valleys' p-values, each with a share of its depth taken away."""
    from scipy.special import ndtr, ndtri

    pvalues, left = np.asarray(pvalues), 1 - np.asarray(shares)
    if (left == 1).all():
        return pvalues
    lessened = np.maximum(pvalues, ndtr(np.clip(ndtri(pvalues), -40, 40) * left))
    return np.where(left == 1, pvalues, np.where(left > 0, lessened, 1.0))
