"""Which of the boundaries between given cells run through a valley."""

from dataclasses import dataclass

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster.clusterability.valley import bridges, constants
from tocluster.clusterability.valley.depth import measure
from tocluster.clusterability.valley.views import boundaries
from tocluster.models.discriminant import Discriminant


@dataclass(frozen=True)
class Joined:
    """Cells joined into groups, wherever no valley lies between them."""

    group_of: IntArray
    kept: list[float]
    """The p-value of each valley between the groups."""
    missed: float
    """The least p-value of a boundary within a group."""


class Boundaries:
    """The busiest boundaries that link the cells, each measured as the valley test would."""

    def __init__(self, values: FloatArray, cell: IntArray, k: int, least: int) -> None:
        self._values, self._least, self._sizes = values, least, np.bincount(cell, minlength=k)
        self._pairs, _, self._scores = boundaries(
            Discriminant(values, cell, k, searching=True), values, cell
        )
        depths = measure(self._scores, max(least // 2, 2))
        pvalues = np.where(depths.off_centre, 1.0, depths.pvalues / constants.SHARES)
        self._windows = depths.windows[np.arange(k - 1), pvalues.argmin(axis=1)]
        self.pvalues: FloatArray = np.clip(pvalues.min(axis=1), 1e-300, 1)
        """Of each link, before any bridge is looked for."""

    def joined(self, level: float, tolerance: float | None) -> Joined:
        """Join the cells across every boundary that is no valley at `level`."""
        group, pvalues = np.arange(len(self._sizes)), self.pvalues.copy()
        for link in np.flatnonzero(
            (pvalues < level * constants.CLOSE) & (tolerance is not None)
        ).tolist():
            bridge = bridges.bridge(
                self._values, self._scores[link], self._windows[link], tolerance
            )
            pvalues[link] = bridges.discounted(pvalues[link], bridge)
        kept, missed = [], 1.0
        for link in np.argsort(-pvalues).tolist():
            one, other = (group == group[cell] for cell in self._pairs[link])
            large = min(self._sizes @ one, self._sizes @ other) >= self._least
            if large and pvalues[link] <= level:
                kept.append(float(pvalues[link]))
            else:
                group[one], missed = group[other][0], float(pvalues[link]) if large else missed
        return Joined(np.unique(group, return_inverse=True)[1], kept, missed)
